/** The parsing thread. Nothing else in the daemon loads `languages/`. */

import { join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { SourceReader } from '../../../languages/index.js';
import { GitTree } from './git-tree.js';
import type { Answering, Asking, NamesAnswer, NamesRequest } from './thread.js';

const reader = new SourceReader((file) => join(workerData.grammars, file));

async function read(request: NamesRequest): Promise<NamesAnswer> {
  const tree = new GitTree(request);
  try {
    return await reader.factsOf(tree, request.changes);
  } finally {
    tree.close();
  }
}

parentPort?.on('message', async ({ id, request }: Asking) => {
  const answering: Answering = { id, answer: await read(request).catch(() => undefined) };
  parentPort?.postMessage(answering);
});

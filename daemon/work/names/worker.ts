/** The parsing thread. Nothing else in the daemon loads `languages/`. */

import { join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { SourceReader } from '../../../languages/index.js';
import { GitTree } from './git-tree.js';
import { ObjectReader } from './object-reader.js';
import type { Answering, Asking, NamesAnswer, NamesRequest } from './thread.js';

const reader = new SourceReader((file) => join(workerData.grammars, file));

/** Branches are read one after another, so the process of each waits this long for the next. */
const KEPT_FOR = 100;
const spare = new Map<string, { objects: ObjectReader; timer: NodeJS.Timeout }>();

function take(key: string): ObjectReader | undefined {
  const { objects, timer } = spare.get(key) ?? {};
  clearTimeout(timer);
  spare.delete(key);
  return objects;
}

async function read(request: NamesRequest): Promise<NamesAnswer> {
  const key = JSON.stringify(request.environment);
  const objects = take(key) ?? new ObjectReader(request.root, request.environment);
  const history = new ObjectReader(request.root, request.environment);
  try {
    const facts = await reader.factsOf(new GitTree(request, objects, history), request.changes);
    take(key)?.close();
    spare.set(key, { objects, timer: setTimeout(() => take(key)?.close(), KEPT_FOR) });
    return facts;
  } catch (error) {
    objects.close();
    throw error;
  } finally {
    history.close();
  }
}

parentPort?.on('message', async ({ id, request }: Asking) => {
  const answering: Answering = { id, answer: await read(request).catch(() => undefined) };
  parentPort?.postMessage(answering);
});

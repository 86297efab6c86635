/** Jujutsu leaves work in commits that no branch names, and only it knows which of them still count. */

import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { SECOND } from '../../shared/timing.js';
import { look } from '../platform/stamp.js';
import type { Checkout } from './locate.js';

export interface JjHead {
  /** Its short change id, which stays the same when the commit is rewritten. */
  name: string;
  commit: string;
  time: number;
}

const LOG = [
  // With these two, jj neither takes a snapshot nor merges operations, and so writes nothing.
  '--ignore-working-copy',
  '--at-op=@',
  '--no-pager',
  '--color=never',
  'log',
  '--no-graph',
  '--limit=20',
  '--revisions=heads((mutable() ~ empty()) ~ ::working_copies())',
  '--template=separate(" ", change_id.short(8), commit_id, committer.timestamp().format("%s")) ++ "\\n"',
];

/** A directory that changes with each of jj's operations. */
export function jjOperations({ root }: Checkout): string {
  return join(root, '.jj', 'repo', 'op_heads', 'heads');
}

/** The work that no workspace is on. Undefined in a jj repository where jj cannot be asked. */
export async function readJjHeads(checkout: Checkout): Promise<JjHead[] | undefined> {
  if (!look(jjOperations(checkout))) return [];
  const options = { cwd: checkout.root, timeout: 10 * SECOND, windowsHide: true };
  const result = await promisify(execFile)('jj', LOG, options).catch(() => undefined);
  const lines = result?.stdout.split('\n').filter(Boolean);
  return lines?.map((line) => {
    const [name = '', commit = '', seconds] = line.split(' ');
    return { name, commit, time: Number(seconds) * SECOND };
  });
}

/** Questions to the user's own index. */

import { join } from 'node:path';
import { SECOND } from '../../shared/timing.js';
import { look } from '../platform/stamp.js';
import type { TreeChange } from './commits.js';
import { readConfig } from './config.js';
import type { Checkout } from './locate.js';
import { type Entries, entryOf, isSameEntry } from './objects.js';
import { gitText, indexOf, narrowedTo } from './run.js';
import { readStatus } from './status.js';

const DEBUG_RECORD =
  /(\d{6}) (\w+) 0\t([^\0]*)\0.*\n {2}mtime: (\d+):(\d+)\n.*\n.*\n {2}size: (\d+)/g;

/**
 * The index's entry for each of `paths` that has not been written since git recorded it. With
 * filters off, git cannot tell this by content, and calls a file modified whenever it is unsure.
 */
export async function unchangedSinceIndexed(checkout: Checkout, paths: string[]): Promise<Entries> {
  const unchanged: Entries = new Map();
  if (paths.length === 0) return unchanged;
  const wanted = new Set(paths);
  const listing = await listFiles(checkout, ['--stage', '--debug', ...narrowedTo(paths)]);
  for (const record of listing.matchAll(DEBUG_RECORD)) {
    const [, mode, blob, path = '', seconds, nanoseconds, size] = record;
    const entry = entryOf(mode, blob);
    const stats = wanted.has(path) ? look(join(checkout.root, path)) : undefined;
    if (!entry || !stats || stats.size % 2 ** 32 !== Number(size)) continue;
    const recorded = Number(seconds) * SECOND + Number(nanoseconds) / 1e6;
    if (Math.abs(stats.mtimeMs - recorded) < 0.01) unchanged.set(path, entry);
  }
  return unchanged;
}

/** The tracked files that have one of `names`, in any directory. */
export async function trackedNamed(checkout: Checkout, names: string[]): Promise<string[]> {
  const pathspecs = names.map((name) => `:(glob)**/${name}`);
  return (await listFiles(checkout, ['--', ...pathspecs])).split('\0').filter(Boolean);
}

export type Staged = Map<string, TreeChange & { isUnmerged: boolean }>;

/** What a commit made now would change. */
export async function stagedChanges(checkout: Checkout, indexFile?: string): Promise<Staged> {
  const { dirty } = await readStatus(checkout, [], indexFile);
  const staged: Staged = new Map();
  for (const [path, { head: before, index: after, state }] of dirty) {
    const isUnmerged = state === 'unmerged';
    if (isUnmerged || !isSameEntry(before, after)) staged.set(path, { before, after, isUnmerged });
  }
  return staged;
}

async function listFiles(checkout: Checkout, args: string[]): Promise<string> {
  // git would otherwise expand a sparse index, and write trees to do so.
  const sparse = (await readConfig(checkout)).sparseIndex ? ['--sparse'] : [];
  return gitText(checkout, ['ls-files', '-z', ...sparse, ...args], { index: indexOf(checkout) });
}

/**
 * `git reset --soft origin/main` moves a branch and leaves its files, so the next commit takes
 * back whatever landed in between. git merges that without a word.
 */

import { SECOND } from '../../../shared/timing.js';
import { mergeBases } from '../../git/base.js';
import { diffTrees } from '../../git/commits.js';
import type { ReflogEntry } from '../../git/reflog.js';
import type { Readers } from '../readers.js';
import type { BranchWork, UnlandedFile } from '../work.js';
import type { Mishap } from './mishap.js';
import { MOST_EVENTS } from './mishap.js';

export interface Reset {
  at: number;
  /** The files that only the reset's target had changed, each with its blob from before. */
  passed: Map<string, string | undefined>;
}

/** The latest resets of a branch onto commits that it did not have, back to its last revert. */
export async function readResets(readers: Readers, reflog: ReflogEntry[]): Promise<Reset[]> {
  const resets: Reset[] = [];
  let seen = 0;
  for (const [index, { action, commit, time }] of reflog.entries()) {
    if (action === 'revert' || seen === MOST_EVENTS) break;
    const left = reflog[index + 1]?.commit;
    if (action !== 'reset' || left === undefined) continue;
    seen++;
    const [fork] = await mergeBases(readers.store, left, commit);
    if (fork === undefined || fork === commit) continue;
    const [theirs, own] = await Promise.all([
      diffTrees(readers.store, fork, commit),
      diffTrees(readers.store, fork, left),
    ]);
    const untouched = [...theirs].filter(([path]) => !own.has(path));
    const passed = new Map(untouched.map(([path, { before }]) => [path, before?.blob]));
    resets.push({ at: time, passed });
  }
  return resets;
}

/** The files that `work` puts back as they were before one of `resets`, and that nobody edited. */
export function undoneBy({ files }: BranchWork, resets: Reset[]): Mishap[] {
  const undone = resets.flatMap(({ at, passed }) => {
    const isAsBefore = ([path, blob]: [string, string | undefined]): boolean => {
      const { change } = files.get(path) ?? {};
      const newName = change?.renamedTo?.path;
      return change !== undefined && change.digest === blob && (!newName || passed.has(newName));
    };
    const stale = [...passed].filter(isAsBefore).map(([path]) => path);
    // A hard reset writes the files, and whoever then puts one back means to. A deletion has no
    // time of its own, so it counts where every file is as before. The reflog has whole seconds.
    const isUnwritten = (file: UnlandedFile | undefined): boolean =>
      file !== undefined && file.modifiedAt < at + SECOND;
    const wasSoft =
      stale.length === passed.size || stale.some((path) => isUnwritten(files.get(path)));
    return wasSoft ? stale : [];
  });
  return Array.from(new Set(undone), (path) => ({ path, grade: { kind: 'undoes' } }));
}

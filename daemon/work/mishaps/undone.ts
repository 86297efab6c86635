/**
 * `git reset --soft origin/main` moves a branch and leaves its files, so the next commit takes
 * back whatever landed in between. git merges that without a word.
 */

import { uniqueBy } from '../../../shared/collections.js';
import { touching } from '../../../shared/lines/hunks.js';
import type { Grade } from '../../../shared/overlap-kinds.js';
import { shortId } from '../../../shared/text.js';
import { SECOND } from '../../../shared/timing.js';
import { allVersions } from '../../../shared/work.js';
import { mergeBases } from '../../git/base.js';
import { type Commit, diffTrees, readCommits, type TreeChanges } from '../../git/commits.js';
import type { ReflogEntry } from '../../git/reflog.js';
import type { Readers } from '../readers.js';
import type { BranchWork } from '../work.js';
import { stillDropped } from './dropped-lines.js';
import { type Drop, dropsOfOldFiles, editsBetween, type Step } from './drops.js';
import { type Mishap, MOST_EVENTS } from './mishap.js';

export interface Reset {
  at: number;
  /** What the reset's target and the branch had changed since they forked. */
  theirs: TreeChanges;
  own: TreeChanges;
  /** The files that only the reset's target had changed, each with its blob from before. */
  passed: Map<string, string | undefined>;
  /** What would be taken back by lines, which also finds it in a file that has other changes. */
  drops: Drop[];
  /** Those that both had changed. git showed no conflict in them, so the branch's version drops all of theirs. */
  overwritten: Overwritten[];
}

interface Overwritten {
  mishap: Mishap;
  blob: string;
}

/** Without a file that the branch once had as it has landed, as around a squash merge. */
async function overwrittenBy(
  { store, blobs }: Readers,
  { theirs, own }: Pick<Reset, 'theirs' | 'own'>,
  { before, taken, fork }: Omit<Step, 'after'>,
): Promise<Overwritten[]> {
  const shared = [...own].filter(([path]) => theirs.has(path));
  const commits = shared.length > 0 ? await readCommits(store, [`${fork}..${before}`]) : [];
  const read = shared.map(async ([path, { after: mine }]): Promise<Overwritten[]> => {
    const { before: old, after: landed } = theirs.get(path) ?? {};
    const isLanded = ({ changes }: Commit): boolean =>
      changes.get(path)?.after?.blob === landed?.blob;
    if (!mine || !old || !landed || commits.some(isLanded)) return [];
    const [undoing = [], made = []] = await editsBetween(blobs, [
      [landed.blob, old.blob],
      [landed.blob, mine.blob],
    ]);
    const lines = touching(made, undoing).map((edit) => edit.lines);
    const grade: Grade = {
      kind: 'undoes',
      reason: 'dropped-in-merge',
      lines: [lines, []],
      commit: shortId(taken),
    };
    return lines.length > 0 ? [{ mishap: { path, grade }, blob: mine.blob }] : [];
  });
  return (await Promise.all(read)).flat();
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
    const step = { before: left, taken: commit, fork };
    const drops = await dropsOfOldFiles(readers, step, 'reset');
    const overwritten = await overwrittenBy(readers, { theirs, own }, step);
    resets.push({ at: time, theirs, own, passed, drops, overwritten });
  }
  return resets;
}

/** What `work` puts back as it was before one of `resets`, and nobody edited. */
export function undoneBy(root: string, work: BranchWork, resets: Reset[]): Mishap[] {
  const { files } = work;
  return resets.flatMap(({ at, theirs, own, passed, drops, overwritten }) => {
    const isAsBefore = ([path, blob]: [string, string | undefined]): boolean => {
      const { change } = files.get(path) ?? {};
      return allVersions(change).some(
        ({ digest, renamedTo }) => digest === blob && (!renamedTo || theirs.has(renamedTo.path)),
      );
    };
    const whole = [...passed]
      .filter(isAsBefore)
      .map(([path]): Mishap => ({ path, grade: { kind: 'undoes' } }));
    const asTheyWere = overwritten.flatMap(({ mishap, blob }) =>
      isAsBefore([mishap.path, blob]) ? mishap : [],
    );
    const undone = uniqueBy(
      [...whole, ...stillDropped(root, work, drops), ...asTheyWere],
      ({ path }) => path,
    );
    const stale = new Set(undone.map(({ path }) => path));
    // A hard reset writes the files, and whoever then puts one back means to. A deletion has no
    // time of its own, so it counts where every file is as before. The reflog has whole seconds.
    const isUnwritten = (path: string): boolean =>
      (files.get(path)?.modifiedAt ?? Number.POSITIVE_INFINITY) < at + SECOND;
    const hasKeptOwn = own.size === 0 || [...own.keys()].some((path) => files.has(path));
    const isAllAsBefore = hasKeptOwn && [...passed.keys()].every((path) => stale.has(path));
    const wasSoft = isAllAsBefore || [...stale].some(isUnwritten);
    return wasSoft ? undone : [];
  });
}

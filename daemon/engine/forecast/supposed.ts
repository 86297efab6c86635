/** A worktree's work as it would be, for the forecast to judge in place of the work as it is. */

import type { TreeChanges } from '../../git/commits.js';
import type { Tree } from '../../model/tree.js';
import { hasDuplicateKeyIn } from '../../work/duplicate-keys.js';
import { type History, readHistory, withOwnHistory } from '../../work/history.js';
import { readWork } from '../../work/read-work.js';
import type { Readers } from '../../work/readers.js';
import { snapshotOf } from '../../work/snapshot.js';
import { type BranchWork, pathsInWork, withId, withoutPaths } from '../../work/work.js';

export interface Supposed {
  tree: Tree;
  work: BranchWork;
}

interface Supposition {
  /** These are committed, and there is nothing else. */
  committed?: TreeChanges | undefined;
  /** It is aimed at the default integration branch, wherever it has forked. */
  isAimedAtDefault?: boolean | undefined;
}

async function aimedAtDefault({ worktree }: Tree, history: History): Promise<History> {
  const { readers, scanner } = worktree;
  const { targets } = scanner.historyWatch;
  if (!targets || history.target === undefined) return history;
  const { head, branch, clone } = history;
  const position = { head, branch, clone, targets: { ...targets, all: targets.all.slice(0, 1) } };
  return withOwnHistory(readers, await readHistory(readers, position));
}

/** The commit that mends a lockfile is not stopped for what HEAD has. */
async function stillDuplicate(
  readers: Readers,
  staged: TreeChanges,
  paths: string[] = [],
): Promise<string[]> {
  const found: string[] = [];
  for (const path of paths) {
    const blob = staged.get(path)?.after?.blob;
    if (!blob || (await hasDuplicateKeyIn(readers, blob))) found.push(path);
  }
  return found;
}

/** Undefined where that is how it is, and in mid-merge, when there is no base to read it against. */
export async function suppose(
  tree: Tree,
  { committed, isAimedAtDefault }: Supposition,
): Promise<Supposed | undefined> {
  const { readers, privacy, scanner, work } = tree.worktree;
  const actual = scanner.historyWatch.history;
  if (!work || work.isMidOperation || !actual) return undefined;
  const history = isAimedAtDefault ? await aimedAtDefault(tree, actual) : actual;
  if (history === actual && !committed) return undefined;

  const snapshots = committed
    ? [snapshotOf(history.head, committed)]
    : [...work.snapshots, snapshotOf(history.head)];
  const { unresolved, duplicateKeys } = work.withHidden ?? work;
  const read = await readWork(readers, history, snapshots);
  const keptKeys = committed
    ? await stillDuplicate(readers, committed, duplicateKeys)
    : duplicateKeys;
  const whole = withId({ ...read, unresolved, duplicateKeys: keptKeys });
  return { tree, work: withoutPaths(whole, await privacy.hidden(pathsInWork(whole))) };
}

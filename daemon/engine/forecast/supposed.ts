/** A worktree's work as it would be, for the forecast to judge in place of the work as it is. */

import type { TreeChanges } from '../../git/commits.js';
import type { Tree } from '../../model/tree.js';
import { type History, readHistory, withOwnHistory } from '../../work/history.js';
import { readWork } from '../../work/read-work.js';
import { type Snapshot, snapshotOf } from '../../work/snapshot.js';
import { type BranchWork, pathsInWork, withId, withoutPaths } from '../../work/work.js';

export interface Supposed {
  tree: Tree;
  work: BranchWork;
}

async function supposing(tree: Tree, history: History, snapshots: Snapshot[]): Promise<Supposed> {
  const { readers, privacy, work: actual } = tree.worktree;
  const { unresolved, duplicateKeys } = actual?.withHidden ?? actual ?? {};
  const read = await readWork(readers, history, snapshots);
  const whole = withId({ ...read, unresolved, duplicateKeys });
  return { tree, work: withoutPaths(whole, await privacy.hidden(pathsInWork(whole))) };
}

function historyOf({ worktree }: Tree): History | undefined {
  return worktree.work?.isMidOperation ? undefined : worktree.scanner.historyWatch.history;
}

/** The branch once `staged` is committed, and nothing else. */
export async function asCommitted(tree: Tree, staged: TreeChanges): Promise<Supposed | undefined> {
  const history = historyOf(tree);
  return history && supposing(tree, history, [snapshotOf(history.head, staged)]);
}

/** The work aimed at the default integration branch. Undefined where it is so already. */
export async function asAimedAtDefault(tree: Tree): Promise<Supposed | undefined> {
  const { readers, scanner, work } = tree.worktree;
  const { targets } = scanner.historyWatch;
  const actual = historyOf(tree);
  if (!work || !targets || actual?.target === undefined) return undefined;
  const { head, branch, clone } = actual;
  const onlyDefault = { ...targets, all: targets.all.slice(0, 1) };
  const history = await readHistory(readers, { head, branch, clone, targets: onlyDefault });
  const snapshots = [...work.snapshots, snapshotOf(head)];
  return supposing(tree, await withOwnHistory(readers, history), snapshots);
}

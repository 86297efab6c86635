/** A squash merge of a branch that a reviewer has changed lacks the older copy's commits, and some of its hunks. */

import { mergeBases } from '../git/base.js';
import { hasCommit, readCommits } from '../git/commits.js';
import type { ObjectStore } from '../git/store.js';
import type { Branches } from './branches.js';
import type { History } from './history.js';
import { lastLanded } from './mishaps/finished.js';
import type { Readers } from './readers.js';
import { readAllChanges } from './tree-diff.js';
import type { BranchWork } from './work.js';

/** What has become of a pushed copy that has all of a local branch's commits. */
export type Closing = 'landed' | 'deleted';

async function contains(store: ObjectStore, tip: string, commit: string): Promise<boolean> {
  if (tip === commit) return true;
  return (await hasCommit(store, tip)) && (await mergeBases(store, tip, commit)).includes(commit);
}

export async function readClosing(
  readers: Readers,
  { head, branch, clone, base, committed, integrationChanges }: Omit<History, 'closing'>,
): Promise<Closing | undefined> {
  const pushed = readers.pushedHeads?.in(readers.checkout, clone.refs).get(branch ?? '');
  // A remote's branch that ends there is the same work, whatever its name.
  if (!pushed || !head || committed.size === 0 || clone.remote.tips.includes(head))
    return undefined;
  const { entries } = await integrationChanges.diff();
  const meetsTarget = [...committed.keys()].some((path) => entries.has(path));
  if (!meetsTarget || !(await contains(readers.store, pushed.commit, head))) return undefined;
  const all = await readAllChanges(readers, base.tree, pushed.commit);
  if (all.size > 0 && (await integrationChanges.haveAll(all, true))) return 'landed';
  if (!pushed.isDeleted) return undefined;
  // Where an earlier commit has landed as it is, the rest came after the merge.
  const commits = await readCommits(readers.store, ['--topo-order', `${base.tree}..${head}`]);
  return (await lastLanded(readers, integrationChanges, commits)) ? undefined : 'deleted';
}

/**
 * The commit that is all of a teammate's work, if no remote has their branch or one that ends there.
 * The clone can have it only from a fetch, and the remote has then deleted it since.
 */
export function headOffRemotes(
  { branch, lineage }: Pick<BranchWork, 'branch' | 'lineage'>,
  { pushed, clone }: Branches,
): string | undefined {
  if (!branch || !lineage?.clean) return undefined;
  const { head } = lineage;
  const isOnRemote = pushed.some(({ name }) => name === branch) || clone.remote.tips.includes(head);
  return isOnRemote || clone.config.narrowRemote !== undefined ? undefined : head;
}

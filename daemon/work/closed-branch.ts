/** A squash merge of a branch that a reviewer has changed has none of the local copy's commits or hunks. */

import { diffTrees } from '../git/commits.js';
import type { Refs } from '../git/refs.js';
import type { ObjectStore } from '../git/store.js';
import type { Targets } from './targets.js';
import type { BranchWork } from './work.js';

/** Whether the remote has deleted the branch that `work` was pushed to, and its target has since changed all of its files. */
export async function wasClosed(
  store: ObjectStore,
  { refs, targets }: { refs: Refs; targets: Targets },
  { branch, target, baseCommit, files }: BranchWork,
): Promise<boolean> {
  const upstream = refs.get(`refs/heads/${branch}`)?.upstream ?? '';
  const isDeleted =
    /^refs\/remotes\/[^/]+\/(.+)/.exec(upstream)?.[1] === branch && !refs.has(upstream);
  const [tip] = (targets.all.find((one) => one.branch === target) ?? targets.all[0])?.refs ?? [];
  if (!isDeleted || !tip || !baseCommit) return false;
  const landed = await diffTrees(store, baseCommit, tip.commit);
  return [...files.keys()].every((path) => landed.has(path));
}

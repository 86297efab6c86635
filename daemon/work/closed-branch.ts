/**
 * A squash merge of a branch that a reviewer has changed has none of the older copy's commits or hunks.
 * The branch counts as closed once the remote has deleted it, and its target has changed its files.
 */

import { workWith } from '../../shared/work.js';
import { diffTrees, hasCommit } from '../git/commits.js';
import type { Refs } from '../git/refs.js';
import type { ObjectStore } from '../git/store.js';
import type { AgainstIntegration } from './against-integration.js';
import type { Branches } from './branches.js';
import type { Targets } from './targets.js';
import type { BranchWork } from './work.js';

/** git's `[gone]`, for a local branch that was pushed under its own name. */
export function isUpstreamGone(refs: Refs, branch: string | null): boolean {
  const upstream = refs.get(`refs/heads/${branch}`)?.upstream ?? '';
  return /^refs\/remotes\/[^/]+\/(.+)/.exec(upstream)?.[1] === branch && !refs.has(upstream);
}

/** A local branch can have commits that were never pushed, so all of its files have to be changed. */
export async function wasClosed(
  store: ObjectStore,
  { refs, targets }: { refs: Refs; targets: Targets },
  { branch, target, baseCommit, files }: BranchWork,
): Promise<boolean> {
  const [tip] = (targets.all.find((one) => one.branch === target) ?? targets.all[0])?.refs ?? [];
  if (!isUpstreamGone(refs, branch) || !tip || !baseCommit) return false;
  const landed = await diffTrees(store, baseCommit, tip.commit);
  return [...files.keys()].every((path) => landed.has(path));
}

/** The commit that is all of a teammate's work, if no remote has their branch or one that ends there. */
export function headOffRemotes(
  { branch, lineage }: Pick<BranchWork, 'branch' | 'lineage'>,
  { pushed, clone }: Branches,
): string | undefined {
  if (!branch || !lineage?.clean) return undefined;
  const { head } = lineage;
  const isOnRemote = pushed.some(({ name }) => name === branch) || clone.remote.tips.includes(head);
  return isOnRemote || clone.config.narrowRemote !== undefined ? undefined : head;
}

/** The clone can have a teammate's `head` only from a fetch, so all of it was pushed, and one changed file is enough. */
export async function unlessClosed(
  store: ObjectStore,
  head: string | undefined,
  against: AgainstIntegration,
): Promise<AgainstIntegration> {
  const { whole, unlanded, landed } = against;
  const mayHaveLanded = [...whole.files.keys()].some((path) => landed.outline.files.has(path));
  const isClosed = head !== undefined && mayHaveLanded && (await hasCommit(store, head));
  return isClosed ? { ...against, unlanded: workWith(unlanded, []) } : against;
}

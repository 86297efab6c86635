/** A squash merge of a branch that a reviewer has changed lacks the older copy's commits, and some of its hunks. */

import { mapValues } from '../../shared/collections.js';
import { workWith } from '../../shared/work.js';
import { mergeBases } from '../git/base.js';
import { hasCommit } from '../git/commits.js';
import type { ObjectStore } from '../git/store.js';
import type { AgainstIntegration } from './against-integration.js';
import type { Branches } from './branches.js';
import type { History } from './history.js';
import type { Readers } from './readers.js';
import { readAllChanges } from './tree-diff.js';
import type { BranchWork } from './work.js';

type Files = ReadonlyMap<string, unknown>;

/** For a branch that the remote has deleted, which it may also do with one that is not merged. */
function looksMerged(files: Files, landed: number, changedByTarget: Files): boolean {
  return landed > 0 || [...files.keys()].every((path) => changedByTarget.has(path));
}

async function contains(store: ObjectStore, tip: string, commit: string): Promise<boolean> {
  if (tip === commit) return true;
  return (await hasCommit(store, tip)) && (await mergeBases(store, tip, commit)).includes(commit);
}

/** Whether all of a local branch was pushed, and that copy has landed whole, or was deleted and looks merged. */
export async function isClosed(
  readers: Readers,
  { head, branch, clone, base, committed, integrationChanges }: Omit<History, 'isClosed'>,
): Promise<boolean> {
  const pushed = readers.pushedHeads?.in(readers.checkout, clone.refs).get(branch ?? '');
  // A remote's branch that ends there is the same work, whatever its name.
  if (!pushed || !head || committed.size === 0 || clone.remote.tips.includes(head)) return false;
  const { entries } = await integrationChanges.diff();
  const meetsTarget = [...committed.keys()].some((path) => entries.has(path));
  if (!meetsTarget || !(await contains(readers.store, pushed.commit, head))) return false;
  if (!pushed.isDeleted)
    return integrationChanges.haveAll(
      await readAllChanges(readers, base.tree, pushed.commit),
      true,
    );
  const changes = await readAllChanges(readers, base.tree, head);
  const proposals = mapValues(changes, (change) => ({ change, committed: true }));
  return looksMerged(changes, (await integrationChanges.landed(proposals)).size, entries);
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

/** The clone can have a teammate's `head` only from a fetch, so the remote has deleted it since. */
export async function unlessClosed(
  store: ObjectStore,
  head: string | undefined,
  against: AgainstIntegration,
): Promise<AgainstIntegration> {
  const { whole, unlanded, landed } = against;
  const landedFiles = whole.files.size - unlanded.files.size;
  if (!head || !looksMerged(whole.files, landedFiles, landed.outline.files)) return against;
  return (await hasCommit(store, head))
    ? { ...against, unlanded: workWith(unlanded, []) }
    : against;
}

/** A teammate's machine can be off, or not have fetched, long after their pull request was amended and merged. */

import { workWith } from '../../../shared/work.js';
import { hasCommit } from '../../git/commits.js';
import type { ObjectStore } from '../../git/store.js';
import type { Piece } from '../../model/findings/piece.js';
import type { AgainstIntegration } from '../../work/against-integration.js';
import type { Branches } from '../../work/branches.js';

/** The commit that is all of a teammate's work, if no remote has their branch or one that ends there. */
export function headOffRemotes(
  { teammate, branch, target, lineage }: Piece,
  { pushed, clone }: Branches,
): string | undefined {
  if (!teammate || !branch || branch === target || !lineage?.clean) return undefined;
  const { head } = lineage;
  const isOnRemote = pushed.some(({ name }) => name === branch) || clone.remote.tips.includes(head);
  return isOnRemote || clone.config.narrowRemote !== undefined ? undefined : head;
}

/** The clone can have `head` only from a fetch, so the remote has deleted it since. */
export async function unlessDeleted(
  store: ObjectStore,
  head: string | undefined,
  against: AgainstIntegration,
): Promise<AgainstIntegration> {
  const { whole, unlanded, landed } = against;
  const mayHaveLanded = [...whole.files.keys()].some((path) => landed.outline.files.has(path));
  const isOver = head !== undefined && mayHaveLanded && (await hasCommit(store, head));
  return isOver ? { ...against, unlanded: workWith(unlanded, []) } : against;
}

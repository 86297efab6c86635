/** A squash merge of a branch that a reviewer has changed has none of the local copy's commits or hunks. */

import { mergeBases } from '../git/base.js';
import { diffTrees } from '../git/commits.js';
import type { Ref, Refs } from '../git/refs.js';
import type { ObjectStore } from '../git/store.js';

/** Whether the remote has deleted the branch that `ref` was pushed to, and `tip` has since changed all of its files. */
export async function wasClosed(
  store: ObjectStore,
  refs: Refs,
  { name, upstream, commit }: Ref,
  tip: string | undefined,
): Promise<boolean> {
  const wasPushed = upstream.replace(/^refs\/remotes\/[^/]+\//, 'refs/heads/') === name;
  if (!wasPushed || refs.has(upstream) || tip === undefined) return false;
  const [base] = await mergeBases(store, commit, tip);
  if (base === undefined) return false;
  const landed = await diffTrees(store, base, tip);
  return [...(await diffTrees(store, base, commit)).keys()].every((path) => landed.has(path));
}

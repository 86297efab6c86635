import type { Checkout } from './checkout.js';
import { readConfig } from './config.js';
import { emptyTree } from './objects.js';
import type { Integration } from './refs.js';
import { gitLines } from './run.js';

export interface Base {
  /** Undefined before the first commit. */
  commit: string | undefined;
  /** What files are compared with: `commit`, or the empty tree. */
  tree: string;
  /** The commit that work lands in. */
  tip: string | undefined;
  /** False where the base is only HEAD, for want of a merge base. Lines would then mislead. */
  shared: boolean;
}

export async function findBase(
  checkout: Checkout,
  { head, branch }: { head: string | undefined; branch: string | null },
  integration: Integration | undefined,
): Promise<Base> {
  if (head === undefined) {
    const tree = emptyTree((await readConfig(checkout)).objectFormat);
    return { commit: undefined, tree, tip: undefined, shared: true };
  }
  const tips = tipsOf(integration, branch);
  const [commit, tip] = await Promise.all([
    mergeBase(checkout, head, tips),
    newest(checkout, tips),
  ]);
  if (commit === undefined) return { commit: head, tree: head, tip: head, shared: false };
  return { commit, tree: commit, tip, shared: true };
}

/** Work that is merged into the local copy has landed for other branches, but not for that copy. */
function tipsOf(integration: Integration | undefined, branch: string | null): string[] {
  const all = integration?.refs ?? [];
  const others = all.filter(({ name }) => name !== `refs/heads/${branch}`);
  return [...new Set((others.length > 0 ? others : all).map(({ commit }) => commit))];
}

export async function mergeBase(
  checkout: Checkout,
  head: string,
  tips: string[],
): Promise<string | undefined> {
  if (tips.length === 0) return undefined;
  if (tips.includes(head)) return head;
  return (await gitLines(checkout, ['merge-base', head, ...tips], { answers: [1] }))[0];
}

/** The first of `tips` that no other one contains. */
export async function newest(checkout: Checkout, tips: string[]): Promise<string | undefined> {
  if (tips.length < 2) return tips[0];
  const independent = await gitLines(checkout, ['merge-base', '--independent', ...tips]);
  return tips.find((tip) => independent.includes(tip));
}

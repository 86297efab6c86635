import { join } from 'node:path';
import { stampFiles } from '../platform/stamp.js';
import { emptyTree } from './objects.js';
import type { CloneState } from './ref-reader.js';
import type { Integration } from './refs.js';
import { gitLines } from './run.js';
import type { ObjectStore } from './store.js';

export interface Base {
  /** Undefined before the first commit. */
  commit: string | undefined;
  /** What files are compared with: `commit`, or the empty tree. */
  tree: string;
  /** The commit that work lands in. */
  tip: string | undefined;
  /** How many merge bases there are. With none, the base is only HEAD, and lines would mislead. */
  mergeBases: number;
}

/** `tips` are the copies of the integration branch that count. `fork` is the merge base, if that is known. */
export async function findBase(
  store: ObjectStore,
  clone: CloneState,
  tips: string[],
  { head, fork }: { head: string | undefined; fork: string | undefined },
): Promise<Base> {
  const tree = emptyTree(await store.open());
  if (head === undefined) return { commit: undefined, tree, tip: undefined, mergeBases: 1 };
  const [bases, [tip]] = await Promise.all([
    fork ? [fork] : mergeBases(store, head, ...tips),
    independent(store, clone, tips),
  ]);
  const [commit = head] = bases;
  return { commit, tree: commit, tip: bases.length > 0 ? tip : head, mergeBases: bases.length };
}

/** Work that is merged into the local copy has landed for other branches, but not for that copy. */
export function tipsOf(integration: Integration | undefined, branch: string | null): string[] {
  const all = integration?.refs ?? [];
  const others = all.filter(({ name }) => name !== `refs/heads/${branch}`);
  return [...new Set((others.length > 0 ? others : all).map(({ commit }) => commit))];
}

export async function mergeBases(store: ObjectStore, ...commits: string[]): Promise<string[]> {
  const [head = '', ...tips] = commits;
  if (tips.length === 0) return [];
  if (tips.includes(head)) return [head];
  // A deeper fetch gives the same commits other ancestors.
  const depth = stampFiles([join(store.checkout.commonDir, 'shallow')]);
  return store.cache.load(`bases ${depth} ${commits}`, () =>
    gitLines(store, ['merge-base', '--all', ...commits], { answers: [1] }),
  );
}

/** Those of `tips` that no other one contains. */
export async function independent(
  store: ObjectStore,
  { objectsId }: CloneState,
  tips: string[],
): Promise<string[]> {
  if (tips.length < 2) return tips;
  const found = await store.cache.load(`independent ${objectsId} ${tips.toSorted()}`, () =>
    gitLines(store, ['merge-base', '--independent', ...tips]),
  );
  return tips.filter((tip) => found.includes(tip));
}

/** Whether `commit` was made on the branch at `tip`, and did not come to it by a merge. */
export async function isFirstParent(
  store: ObjectStore,
  commit: string,
  tip: string,
): Promise<boolean> {
  const later = await gitLines(store, [
    'rev-list',
    '--first-parent',
    '--parents',
    tip,
    `^${commit}`,
    '--',
  ]);
  return (later.at(-1)?.split(' ')[1] ?? tip) === commit;
}

/** The oldest of `head` and its first parents that `tips` lack. */
export async function firstBeyond(
  store: ObjectStore,
  head: string,
  tips: string[],
): Promise<string | undefined> {
  const excluded = tips.map((id) => `^${id}`);
  return (await gitLines(store, ['rev-list', '--first-parent', head, ...excluded, '--'])).at(-1);
}

/** A branch's commits, as far as they matter to what it has not landed. */

import { LIMITS } from '../../shared/limits.js';
import type { Lineage } from '../../shared/presence.js';
import { shortId } from '../../shared/text.js';
import { type Base, findBase, tipsOf } from '../git/base.js';
import { diffTrees, readCommits, type TreeChanges } from '../git/commits.js';
import type { CloneState } from '../git/ref-reader.js';
import { reflogId, replacedOn } from '../git/reflog.js';
import { onEachRemote } from '../git/refs.js';
import type { ObjectStore } from '../git/store.js';
import { type Closing, readClosing } from './closed-branch.js';
import { IntegrationChanges } from './integration-changes.js';
import { possibleTargets, type Start } from './possible-targets.js';
import type { Readers } from './readers.js';
import type { Targets } from './targets.js';
import { readUnpushed, type Unpushed } from './unpushed.js';

export interface Position {
  head: string | undefined;
  branch: string | null;
}

/** With the refs that it is read against. */
interface PositionInClone extends Start {
  clone: CloneState;
  targets: Targets;
}

interface Commits {
  /** From the base to HEAD. */
  committed: TreeChanges;
  /** The unlanded ones, children first. */
  commits: string[];
  /** For each path, the oldest of them that touched it and the time of the newest. */
  commitsOf: ReadonlyMap<string, { first: string; lastAt: number }>;
}

export interface History extends Position, Commits {
  clone: CloneState;
  /** The integration branch that it is aimed at, unless that is the default one. */
  target: string | undefined;
  /** The work forked where several integration branches were the same, and nothing says which it is for. */
  isTargetGuessed: boolean;
  base: Base;
  /** Commits that were made on the branch, and that an amend, a rebase or a reset took off it. */
  replaced: string[];
  /** The integration branch as last fetched. */
  fetched: string | undefined;
  integrationChanges: IntegrationChanges;
  closing: Closing | undefined;
  /** Only for a branch of the user's own, which is published. */
  unpushed?: Unpushed;
}

export async function readHistory(readers: Readers, from: PositionInClone): Promise<History> {
  const { store, cache } = readers;
  const { head, branch, clone, targets, linear } = from;
  const [integration, ...alsoPossible] = await possibleTargets(readers, clone, targets, from);
  const target = integration === targets.all[0] ? undefined : integration?.branch;
  const tips = tipsOf(integration, branch);
  const ofHead = `${clone.objectsId} ${head}`;
  const base = await cache.load(`base ${ofHead} ${tips}`, () =>
    findBase(store, clone, tips, { head, fork: linear?.fork }),
  );
  const read = (): Promise<Commits> => readOwnCommits(store, base, from);
  const commits = await cache.load(`commits ${ofHead} ${base.commit}`, read);
  const fetched = integration?.refs.find(({ name }) => !name.startsWith('refs/heads/'))?.commit;
  const integrationChanges = new IntegrationChanges(readers, clone.objectsId, base);
  const isTargetGuessed = alsoPossible.length > 0;
  const ofBase = { target, isTargetGuessed, base, fetched, integrationChanges };
  const history = { head, branch, clone, ...commits, ...ofBase, replaced: [] };
  const isWork = branch !== null && branch !== integration?.branch;
  return { ...history, closing: isWork ? await readClosing(readers, history) : undefined };
}

/** With what only this clone knows of a branch of its own. */
export async function withOwnHistory(readers: Readers, history: History): Promise<History> {
  const { head, branch, commits, clone } = history;
  const readReplaced = async (): Promise<string[]> => {
    if (head === undefined || branch === null) return [];
    const pushed = onEachRemote(clone.refs, branch).map(({ commit }) => commit);
    const isOnRemote = (commit: string): boolean => pushed.includes(commit);
    if (commits.length === 0 && pushed.every((commit) => commit === history.fetched)) return [];
    const key = `replaced ${head} ${reflogId(readers.checkout, `refs/heads/${branch}`)}`;
    const replaced = await readers.cache.load(key, () => replacedOn(readers.store, branch, head));
    // With no commit left, they were moved to another branch or given up, unless a pushed one is being redone.
    return commits.length > 0 ? replaced : replaced.filter(isOnRemote);
  };
  const [replaced, unpushed] = await Promise.all([readReplaced(), readUnpushed(readers, history)]);
  return { ...history, replaced, unpushed };
}

/** `clean`: the work is all committed. Without a merge base, its commits cannot be told from others. */
export function lineageOf(history: History, clean: boolean): Lineage | undefined {
  const { head, base, commits, replaced, fetched } = history;
  if (head === undefined || base.mergeBases === 0) return undefined;
  const recent = (ids: string[]): string[] => ids.slice(0, LIMITS.commitsPerHolder).map(shortId);
  return { head, commits: recent(commits), replaced: recent(replaced), fetched, clean };
}

async function readOwnCommits(
  store: ObjectStore,
  base: Base,
  { head, linear }: Start,
): Promise<Commits> {
  const commitsOf = new Map<string, { first: string; lastAt: number }>();
  if (head === undefined || head === base.commit)
    return { commitsOf, commits: [], committed: new Map() };
  const commits =
    linear?.commits ?? (await readCommits(store, ['--topo-order', `${base.commit}..${head}`]));
  for (const { id, time, changes } of commits) {
    for (const path of changes.keys()) {
      commitsOf.set(path, { first: id, lastAt: commitsOf.get(path)?.lastAt ?? time });
    }
  }
  const committed = await diffTrees(store, base.tree, head, commits);
  return { commitsOf, committed, commits: commits.map(({ id }) => id) };
}

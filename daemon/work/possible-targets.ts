/** Which of a clone's integration branches a piece of work is aimed at. */

import { shortHash } from '../../shared/node/ids.js';
import { isMainBesideDevelop, ruleForBranch } from '../../shared/policy.js';
import { firstBeyond, isFirstParent, mergeBases, tipsOf } from '../git/base.js';
import type { CloneState } from '../git/ref-reader.js';
import { type ReflogEntry, readReflog, startOf, wasMadeOn } from '../git/reflog.js';
import { type Integration, type Refs, refsContaining } from '../git/refs.js';
import type { ObjectStore } from '../git/store.js';
import type { Linear } from './linear-branches.js';
import type { Readers } from './readers.js';
import type { Targets } from './targets.js';

/** A commit, and the local or pushed branch that has it. */
export interface Start {
  head: string | undefined;
  branch: string | null;
  pushedAs?: string | undefined;
  /** Where it is known already. */
  linear?: Linear | undefined;
}

const HOTFIX = /(?:^|\/)hot-?fix/i;

/** Features merge such a main and fork where it equals develop, and are no more aimed at it for that. */
function takesOnlyHotfixes({ all: [first], policy }: Targets, { branch }: Integration): boolean {
  return (
    isMainBesideDevelop(branch, first?.branch ?? '') && !ruleForBranch(policy.integration, branch)
  );
}

/** `backport/4.11-login` names `release/4.11`, and `fix-4.110` does not. */
function namesVersionOf(target: string, branch: string): boolean {
  const version = /\d+(?:[.-](?:\d+|x))+/.exec(target)?.[0];
  return (
    version !== undefined &&
    branch.match(/\d+(?:\.(?:\d+|x))+/g)?.includes(version.replaceAll('-', '.')) === true
  );
}

/** The reflogs of a branch and of those that it is stacked on, and the one of `all` that the lowest was started from. */
async function pastOf(
  store: ObjectStore,
  refs: Refs,
  all: Integration[],
  branch: string | null,
): Promise<{ reflog: ReflogEntry[]; start?: Integration }> {
  const reflog: ReflogEntry[] = [];
  const stack = new Set(branch ? [branch] : []);
  for (const name of stack) {
    reflog.push(...(await readReflog(store, `refs/heads/${name}`)));
    const from = (await startOf(store, name)) ?? '';
    const start = all.find((target) => `/${from}`.endsWith(`/${target.branch}`));
    if (start) return { reflog, start };
    if (refs.has(`refs/heads/${from}`)) stack.add(from);
  }
  return { reflog };
}

/** What git says of one commit and the integration branches. */
class Ancestry {
  constructor(
    private readonly readers: Readers,
    private readonly objectsId: string,
    private readonly head: string,
  ) {}

  isMadeOn(target: Integration, commit: string): Promise<boolean> {
    const { store, cache } = this.readers;
    const [tip = ''] = tipsOf(target, null);
    const key = `line ${this.objectsId} ${commit} ${tip}`;
    return cache.load(key, () => isFirstParent(store, commit, tip));
  }

  /** The work's first commit that `target` lacks. */
  leavesAt(target: Integration | undefined): Promise<string | undefined> {
    const { store, cache } = this.readers;
    const tips = tipsOf(target, null);
    const key = `beyond ${this.objectsId} ${this.head} ${tips}`;
    return cache.load(key, () => firstBeyond(store, this.head, tips));
  }

  /** Whether the work leaves `target` by a commit of one of `others`, as after a rebase onto that. */
  async leavesFor(
    target: Integration | undefined,
    others: Integration[],
    reflog: ReflogEntry[] = [],
  ): Promise<boolean> {
    const first = await this.leavesAt(target);
    if (first === undefined || wasMadeOn(reflog, first)) return false;
    return (await Promise.all(others.map((other) => this.isMadeOn(other, first)))).includes(true);
  }

  /** Those of `all` that have the commits at which the work forked. */
  async having(all: Integration[], forks: string[]): Promise<Integration[]> {
    const { checkout, cache } = this.readers;
    const refs = all.flatMap((target) => target.refs);
    const names = refs.map(({ name }) => name);
    const id = shortHash(`${names} ${refs.map(({ commit }) => commit)}`);
    const having = await cache.load(`having ${this.objectsId} ${id} ${forks}`, () =>
      refsContaining(checkout, forks, names),
    );
    return all.filter((target) => target.refs.some(({ name }) => having.includes(name)));
  }
}

/** git-flow's main counts only for a hotfix, and for work that was put on it. */
async function candidatesFor(
  ancestry: Ancestry,
  targets: Targets,
  name: string,
  chosen: Integration[],
): Promise<Integration[]> {
  const candidates: Integration[] = [];
  for (const one of targets.all) {
    const isOpen = !takesOnlyHotfixes(targets, one) || HOTFIX.test(name) || chosen.includes(one);
    if (isOpen || (await ancestry.leavesFor(targets.all[0], [one]))) candidates.push(one);
  }
  return candidates;
}

/** Of several that all have `fork`. */
async function likeliestFirst(
  ancestry: Ancestry,
  targets: Targets,
  possible: Integration[],
  { name, fork }: { name: string; fork: string },
): Promise<Integration[]> {
  const ofHotfixes = possible.filter((target) => takesOnlyHotfixes(targets, target));
  const isMainOrDevelop = possible.length === 2 && possible[0] === targets.all[0];
  if (isMainOrDevelop && ofHotfixes.length > 0) return ofHotfixes;
  const named = possible.filter((target) => namesVersionOf(target.branch, name));
  // A feature of develop is one still, once develop has been merged into main.
  const isOnLine = await Promise.all(possible.map((target) => ancestry.isMadeOn(target, fork)));
  const onLine = possible.filter((_, place) => isOnLine[place]);
  return [...new Set([...named, ...ofHotfixes, ...onLine, ...possible])];
}

/**
 * The one from which the work forked last. That does not change when the work is merged into another, as for testing,
 * nor when a branch that follows one merges another. Where several have that commit, the one that it follows or was
 * started from. If that does not settle it, all of them, the likeliest first.
 */
export async function possibleTargets(
  readers: Readers,
  clone: CloneState,
  targets: Targets,
  { head, branch, pushedAs, linear }: Start,
): Promise<Integration[]> {
  const itself = targets.all.find((target) => target.branch === branch);
  if (itself) return [itself];
  if (targets.all.length < 2 || head === undefined) return targets.all.slice(0, 1);
  const { store } = readers;
  const ancestry = new Ancestry(readers, clone.objectsId, head);
  const name = pushedAs ?? branch ?? '';
  const upstream = clone.refs.get(`refs/heads/${branch}`)?.upstream;
  const followed = targets.all.find((target) => target.refs.some((ref) => ref.name === upstream));
  const { reflog, start } = await pastOf(store, clone.refs, targets.all, branch);
  const chosen = [followed, start].filter((target) => target !== undefined);
  const all = await candidatesFor(ancestry, targets, name, chosen);

  const tips = new Set(all.flatMap(({ refs }) => refs.map(({ commit }) => commit)));
  const forks = linear ? [linear.fork] : await mergeBases(store, head, ...tips);
  const [fork] = forks;
  if (fork === undefined) return all.slice(0, 1);
  const possible = await ancestry.having(all, forks);
  for (const target of chosen) {
    const others = all.filter((other) => other !== target);
    if (possible.includes(target) || !(await ancestry.leavesFor(target, others, reflog)))
      return [target];
  }
  if (possible.length < 2) return [...possible, ...all].slice(0, 1);
  return likeliestFirst(ancestry, targets, possible, { name, fork });
}

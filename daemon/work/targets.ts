/** A clone's integration branches, and which of them a piece of work is aimed at. */

import { LIMITS } from '../../shared/limits.js';
import { shortHash } from '../../shared/node/ids.js';
import { isMainBesideDevelop, ruleForBranch } from '../../shared/policy.js';
import type { ReadPolicy } from '../../shared/policy-file.js';
import { firstBeyond, isFirstParent, mergeBases, tipsOf } from '../git/base.js';
import type { CloneState } from '../git/ref-reader.js';
import {
  onceHad,
  type ReflogEntry,
  readReflog,
  reflogId,
  startOf,
  wasMadeOn,
} from '../git/reflog.js';
import {
  findIntegration,
  type Integration,
  integrationOf,
  type Refs,
  refsContaining,
  sharedBranchNames,
} from '../git/refs.js';
import { readPolicy } from '../git/root-files.js';
import type { ObjectStore } from '../git/store.js';
import type { Linear } from './linear-branches.js';
import type { Readers } from './readers.js';

export interface Targets extends ReadPolicy {
  /** The default branch first. None where that is not known. */
  all: Integration[];
}

/** A commit, and the local or pushed branch that has it. */
export interface Start {
  head: string | undefined;
  branch: string | null;
  pushedAs?: string | undefined;
  /** Where it is known already. */
  linear?: Linear | undefined;
}

export function targetsUnder(read: ReadPolicy, refs: Refs, main: Integration | undefined): Targets {
  if (!main) return { ...read, all: [] };
  const others = sharedBranchNames(refs)
    .filter((name) => name !== main.branch)
    .filter(
      (name) =>
        isMainBesideDevelop(name, main.branch) || ruleForBranch(read.policy.integration, name),
    )
    .slice(0, LIMITS.integrationBranches);
  return { ...read, all: [main, ...others.flatMap((name) => findIntegration(refs, name) ?? [])] };
}

/** A local copy with no commits of its own adds nothing, but for those that a force-push has since removed. */
async function withoutOutdatedCopy(
  { checkout, cache }: Readers,
  { branch, refs }: Integration,
): Promise<Integration> {
  const local = refs.find(({ name }) => name === `refs/heads/${branch}`);
  const others = refs.filter((ref) => ref !== local);
  const remote = others.find(({ name }) => name === local?.upstream) ?? others[0];
  if (!local || !remote || others.some(({ commit }) => commit === local.commit))
    return { branch, refs };
  const key = `once had ${local.commit} ${remote.commit} ${reflogId(checkout, remote.name)}`;
  const isOutdated = await cache.load(key, () => onceHad(checkout, remote.name, local.commit));
  return { branch, refs: isOutdated ? others : refs };
}

/** The policy is the default branch's as fetched, so that no branch changes the rules for itself. */
export async function readTargets(
  readers: Readers,
  clone: CloneState,
  base?: string,
): Promise<Targets> {
  const main = integrationOf(clone.refs, base);
  const commit = main?.refs[0]?.commit;
  const read = await readers.cache.load(`policy ${clone.objectsId} ${commit}`, () =>
    readPolicy(readers, clone, commit),
  );
  const { all } = targetsUnder(read, clone.refs, main);
  return { ...read, all: await Promise.all(all.map((one) => withoutOutdatedCopy(readers, one))) };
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

/**
 * The one from which the work forked last. That does not change when the work is merged into another, as for testing,
 * nor when a branch that follows one merges another. Where several have that commit, the one that it follows or was
 * started from. If that does not settle it, all of them, the likeliest first.
 */
export async function possibleTargets(
  { store, cache, checkout }: Readers,
  clone: CloneState,
  targets: Targets,
  { head, branch, pushedAs, linear }: Start,
): Promise<Integration[]> {
  const itself = targets.all.find((target) => target.branch === branch);
  if (itself) return [itself];
  if (targets.all.length < 2 || head === undefined) return targets.all.slice(0, 1);
  const upstream = clone.refs.get(`refs/heads/${branch}`)?.upstream;
  const followed = targets.all.find((target) => target.refs.some(({ name }) => name === upstream));
  const { reflog, start } = await pastOf(store, clone.refs, targets.all, branch);
  const isMadeOn = (target: Integration, commit: string): Promise<boolean> => {
    const [tip = ''] = tipsOf(target, null);
    const key = `line ${clone.objectsId} ${commit} ${tip}`;
    return cache.load(key, () => isFirstParent(store, commit, tip));
  };
  const leavesAt = (target: Integration | undefined): Promise<string | undefined> => {
    const ownTips = tipsOf(target, null);
    const key = `beyond ${clone.objectsId} ${head} ${ownTips}`;
    return cache.load(key, () => firstBeyond(store, head, ownTips));
  };
  // As after a rebase onto it.
  const growsFrom = async (target: Integration): Promise<boolean> => {
    const first = await leavesAt(targets.all[0]);
    return first !== undefined && isMadeOn(target, first);
  };

  const isHotfix = HOTFIX.test(pushedAs ?? branch ?? '');
  const all: Integration[] = [];
  for (const one of targets.all) {
    const isCandidate =
      !takesOnlyHotfixes(targets, one) || isHotfix || [followed, start].includes(one);
    if (isCandidate || (await growsFrom(one))) all.push(one);
  }
  const refs = all.flatMap((target) => target.refs);
  const tips = [...new Set(refs.map(({ commit }) => commit))];
  const names = refs.map(({ name }) => name);
  const id = `${clone.objectsId} ${shortHash(`${names} ${refs.map(({ commit }) => commit)}`)}`;
  const forks = linear ? [linear.fork] : await mergeBases(store, head, ...tips);
  if (forks.length === 0) return all.slice(0, 1);
  const having = await cache.load(`having ${id} ${forks}`, () =>
    refsContaining(checkout, forks, names),
  );
  const possible = all.filter((target) => target.refs.some(({ name }) => having.includes(name)));
  const standsOn = async (target: Integration): Promise<boolean> => {
    if (possible.includes(target)) return true;
    const first = await leavesAt(target);
    if (first === undefined || wasMadeOn(reflog, first)) return true;
    const others = all.filter((other) => other !== target);
    return !(await Promise.all(others.map((other) => isMadeOn(other, first)))).includes(true);
  };

  if (followed && (await standsOn(followed))) return [followed];
  if (start && (await standsOn(start))) return [start];
  if (possible.length < 2) return [...possible, ...all].slice(0, 1);

  const ofHotfixes = possible.filter((target) => takesOnlyHotfixes(targets, target));
  const isMainOrDevelop = possible.length === 2 && possible[0] === targets.all[0];
  if (isMainOrDevelop && ofHotfixes.length > 0) return ofHotfixes;

  const named = possible.filter((target) =>
    namesVersionOf(target.branch, pushedAs ?? branch ?? ''),
  );
  const [fork = ''] = forks;
  // A feature of develop is one still, once develop has been merged into main.
  const onLine = await Promise.all(possible.map((target) => isMadeOn(target, fork)));
  return [
    ...new Set([
      ...named,
      ...ofHotfixes,
      ...possible.filter((_, place) => onLine[place]),
      ...possible,
    ]),
  ];
}

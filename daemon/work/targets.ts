/** A clone's integration branches, and which of them a piece of work is aimed at. */

import { LIMITS } from '../../shared/limits.js';
import { shortHash } from '../../shared/node/ids.js';
import { ruleForBranch } from '../../shared/policy.js';
import type { ReadPolicy } from '../../shared/policy-file.js';
import { isFirstParent, leavesAt, mergeBases, tipsOf } from '../git/base.js';
import { readPolicy } from '../git/policy.js';
import type { CloneState } from '../git/ref-reader.js';
import { onceHad, reflogId, startOf } from '../git/reflog.js';
import {
  findIntegration,
  type Integration,
  integrationOf,
  type Refs,
  refsContaining,
  sharedBranchNames,
} from '../git/refs.js';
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
    .filter((name) => name !== main.branch && ruleForBranch(read.policy.integration, name))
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
    readPolicy(readers.store, clone, commit),
  );
  const { all } = targetsUnder(read, clone.refs, main);
  return { ...read, all: await Promise.all(all.map((one) => withoutOutdatedCopy(readers, one))) };
}

/** `backport/4.11-login` names `release/4.11`, and `fix-4.110` does not. */
function namesVersionOf(target: string, branch: string): boolean {
  const version = /\d+(?:[.-](?:\d+|x))+/.exec(target)?.[0];
  return (
    version !== undefined &&
    branch.match(/\d+(?:\.(?:\d+|x))+/g)?.includes(version.replaceAll('-', '.')) === true
  );
}

/**
 * The one from which the work forked last, which a merge of another does not change for a branch that follows one.
 * Where several have that commit, the one that it follows or was started from. If that does not settle it, all of them, the likeliest first.
 */
export async function possibleTargets(
  { store, cache, checkout }: Readers,
  clone: CloneState,
  { all }: Targets,
  { head, branch, pushedAs, linear }: Start,
): Promise<Integration[]> {
  const itself = all.find((target) => target.branch === branch);
  if (itself) return [itself];
  if (all.length < 2 || head === undefined) return all.slice(0, 1);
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
  const upstream = clone.refs.get(`refs/heads/${branch}`)?.upstream;
  const followed = all.find((target) => target.refs.some(({ name }) => name === upstream));
  if (followed) {
    const isOwnLine = (): Promise<boolean> => leavesAt(store, head, tipsOf(followed, null), tips);
    const key = `leaves ${id} ${head} ${upstream}`;
    if (possible.includes(followed) || (await cache.load(key, isOwnLine))) return [followed];
  }
  if (possible.length < 2) return [...possible, ...all].slice(0, 1);

  const start = branch && (await startOf(store, branch));
  const known = possible.find((target) => `/${start}`.endsWith(`/${target.branch}`));
  if (known) return [known];
  const named = possible.filter((target) =>
    namesVersionOf(target.branch, pushedAs ?? branch ?? ''),
  );
  // A feature of develop is one still, once develop has been merged into main.
  const [fork = ''] = forks;
  const isOnLine = (target: Integration): Promise<boolean> => {
    const [tip = ''] = tipsOf(target, null);
    return cache.load(`line ${id} ${fork} ${tip}`, () => isFirstParent(store, fork, tip));
  };
  const onLine = await Promise.all(possible.map(isOnLine));
  return [...new Set([...named, ...possible.filter((_, place) => onLine[place]), ...possible])];
}

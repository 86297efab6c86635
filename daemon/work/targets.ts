/** A clone's integration branches. */

import { LIMITS } from '../../shared/limits.js';
import { isMainBesideDevelop, ruleForBranch } from '../../shared/policy.js';
import type { ReadPolicy } from '../../shared/policy-file.js';
import type { CloneState } from '../git/ref-reader.js';
import { onceHad, reflogId } from '../git/reflog.js';
import {
  findIntegration,
  type Integration,
  integrationOf,
  type Refs,
  sharedBranchNames,
} from '../git/refs.js';
import { readPolicy } from '../git/root-files.js';
import type { Readers } from './readers.js';

export interface Targets extends ReadPolicy {
  /** The default branch first. None where that is not known. */
  all: Integration[];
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

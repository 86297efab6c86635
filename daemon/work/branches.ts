/** A clone's branches, as far as they are unlanded work or what work lands in. */

import { groupBy, uniqueBy } from '../../shared/collections.js';
import { ruleForBranch } from '../../shared/policy.js';
import { TIMING } from '../../shared/timing.js';
import { independent } from '../git/base.js';
import type { CloneState } from '../git/ref-reader.js';
import { readReflog, wasOnlyFetched } from '../git/reflog.js';
import { type Integration, onEachRemote, type Ref } from '../git/refs.js';
import { isGitAtLeast } from '../git/run.js';
import { type IntegrationGraph, readIntegrationGraph } from './integration-graph.js';
import type { Readers } from './readers.js';
import { readTargets, type Targets } from './targets.js';

export interface Branch {
  /** `origin/login` for a remote's branch, wherever it was fetched to, and else `login`. */
  id: string;
  name: string;
  commit: string;
  author: string;
  committedAt: number;
  isLocal: boolean;
}

/** An integration branch. */
export interface Tips {
  /** What other branches land in: its newest copy. */
  tip: Branch | undefined;
  /** What the local copy lands in. */
  remoteTip: Branch | undefined;
  /** Another remote's copy, which has commits that this one lacks and may be what work lands in. */
  rival: Branch | undefined;
}

export interface Branches {
  clone: CloneState;
  targets: Targets;
  /** By the name of each of the targets. */
  tips: ReadonlyMap<string, Tips>;
  graph: IntegrationGraph;
  /** Unmerged, and recent or some local branch's upstream. The newest first. */
  pushed: (Branch & { isRecent: boolean })[];
  local: Branch[];
  /** From a local branch's name to the id of the remote branch that it pushes to or follows. */
  upstreams: ReadonlyMap<string, string>;
  /** Whether the installed git follows renames in a merge, under the clone's settings. */
  followsRenames: boolean;
}

const REMOTE = /^refs\/(?:remotes|prefetch\/remotes|prefetch)\/([^/]+\/(.+))$/;
const LOCAL = /^refs\/heads\/((.+))$/;

function branchesOf(refs: Ref[], pattern: RegExp): Branch[] {
  const isLocal = pattern === LOCAL;
  return refs.flatMap(({ name: ref, target, commit, author, committedAt }) => {
    const [, id, name] = pattern.exec(ref) ?? [];
    return id && name && !target ? [{ id, name, commit, author, committedAt, isLocal }] : [];
  });
}

function copiesOf({ refs }: Integration): Branch[] {
  return [...branchesOf(refs, REMOTE), ...branchesOf(refs, LOCAL)];
}

function newestFirst(a: Branch, b: Branch): number {
  return b.committedAt - a.committedAt || a.id.localeCompare(b.id);
}

function upstreamsOf(refs: Ref[], remote: Branch[]): Map<string, string> {
  const byName = groupBy(remote, ({ name }) => name);
  const upstreams = new Map<string, string>();
  for (const ref of refs) {
    const name = LOCAL.exec(ref.name)?.[1];
    const namesakes = byName.get(name ?? '')?.map(({ id }) => id) ?? [];
    const followed = REMOTE.exec(ref.upstream)?.[1];
    // A branch that was started from origin/main follows that, and is pushed under its own name.
    const id = followed && namesakes.includes(followed) ? followed : (namesakes[0] ?? followed);
    if (name && id) upstreams.set(name, id);
  }
  return upstreams;
}

/** From 2.34 until 2.50, git follows them whatever `merge.renames` says. */
async function followsRenames({ store }: Readers, { config }: CloneState): Promise<boolean> {
  if (config.merge.renames) return true;
  return (await isGitAtLeast(store, '2.34.0')) && !(await isGitAtLeast(store, '2.50.0'));
}

export async function readBranches(
  readers: Readers,
  now: number,
  base?: string,
): Promise<Branches> {
  const clone = await readers.refs.read(readers.checkout);
  const refs = [...clone.refs.values()];
  const targets = await readTargets(readers, clone, base);
  const copies = targets.all.flatMap((target) => copiesOf(target));
  /** Of the copies of one branch, those that no other contains. */
  const newestOf = async (some: Branch[]): Promise<Branch[]> => {
    const commits = [...new Set(some.map(({ commit }) => commit))];
    const newest = await independent(readers.store, clone, commits);
    return some.filter(({ commit }) => newest.includes(commit));
  };
  const rivalOf = async (tip: Branch, { branch }: Integration): Promise<Branch | undefined> => {
    const others = branchesOf(onEachRemote(clone.refs, tip.name), REMOTE);
    const newest = await newestOf([tip, ...others.filter(({ id }) => id !== tip.id)]);
    // A remote that was chosen by name is in doubt only where it is behind, as a teammate's fork is.
    if (branch === tip.id && newest.includes(tip)) return undefined;
    return newest.find(({ commit }) => commit !== tip.commit);
  };
  const tipsOf = async (target: Integration): Promise<[string, Tips]> => {
    const [tip] = await newestOf(copiesOf(target));
    const [remoteTip] = await newestOf(branchesOf(target.refs, REMOTE));
    return [
      target.branch,
      { tip, remoteTip, rival: remoteTip && (await rivalOf(remoteTip, target)) },
    ];
  };
  const [graph, tips] = await Promise.all([
    readIntegrationGraph(readers, clone, copies),
    Promise.all(targets.all.map(tipsOf)),
  ]);
  const remote = branchesOf(refs, REMOTE);
  const upstreams = upstreamsOf(refs, remote);
  const followed = new Set(upstreams.values());
  const isRecent = ({ committedAt }: Branch): boolean => now - committedAt <= TIMING.pushedKept;
  const { integration, skip } = targets.policy;
  const isWork = ({ id, name, isLocal }: Branch): boolean => {
    if (copies.some((copy) => copy.name === name)) return false;
    if (isLocal) return true;
    return !ruleForBranch(integration, name) && (followed.has(id) || !ruleForBranch(skip, name));
  };
  const isUnmerged = (branch: Branch): boolean => !graph.has(branch.commit) && isWork(branch);
  const candidates = remote.filter((branch) => isRecent(branch) || followed.has(branch.id));
  const pushed = uniqueBy(candidates.sort(newestFirst), ({ id }) => id)
    .filter(isUnmerged)
    .map((branch) => ({ ...branch, isRecent: isRecent(branch) }));
  /** One that was only checked out to be read, and whose author has gone on. */
  const isOutdatedCopy = async ({ name, commit }: Branch): Promise<boolean> =>
    pushed.some((branch) => branch.id === upstreams.get(name) && branch.commit !== commit) &&
    wasOnlyFetched(await readReflog(readers.store, `refs/heads/${name}`), name);
  const unmerged = branchesOf(refs, LOCAL).filter(isRecent).filter(isUnmerged).sort(newestFirst);
  const areOutdated = await Promise.all(unmerged.map(isOutdatedCopy));
  const local = unmerged.filter((_, place) => !areOutdated[place]);
  const found = { clone, targets, tips: new Map(tips), graph, pushed, local, upstreams };
  return { ...found, followsRenames: await followsRenames(readers, clone) };
}

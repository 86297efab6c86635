/** Branches, and which of them work is merged into. */

import { SECOND } from '../../shared/timing.js';
import type { Checkout } from './locate.js';
import { keepLastFetched } from './prefetched.js';
import { gitLines, runGit } from './run.js';

export interface Ref {
  /** In full: `refs/heads/main`. */
  name: string;
  commit: string;
  /** What a symbolic ref points to. */
  target: string;

  /** The ref that a local branch follows. */
  upstream: string;
  /** Of its commit. */
  committedAt: number;
  author: string;
}

export type Refs = ReadonlyMap<string, Ref>;

export interface Integration {
  branch: string;
  /** The copies of the branch that exist: on `upstream`, on `origin`, prefetched, and last the local one. */
  refs: Ref[];
}

const USUAL_BRANCHES = ['main', 'master', 'trunk', 'develop'];
const FORMER_DEFAULTS = ['master', 'trunk'];
const USUAL_REMOTES = ['upstream', 'origin'];

const FORMAT = '%(refname) %(objectname) %(symref) %(upstream) %(committerdate:unix) %(authorname)';
export const REF_ROOTS = ['refs/heads', 'refs/remotes', 'refs/prefetch'];

export async function readRefs(checkout: Checkout): Promise<Refs> {
  const args = ['for-each-ref', `--format=${FORMAT}`, ...REF_ROOTS];
  const refs = new Map<string, Ref>();
  for (const line of await gitLines(checkout, args)) {
    const [name = '', commit = '', target = '', upstream = '', time, ...author] = line.split(' ');
    const about = { committedAt: Number(time) * SECOND, author: author.join(' ') };
    refs.set(name, { name, commit, target, upstream, ...about });
  }
  keepLastFetched(checkout, refs);
  for (const remote of remotesOf(refs)) await followRename(checkout, refs, remote);
  return refs;
}

/**
 * A fetch leaves `origin/HEAD` on the old name when the server renames its default branch to
 * `main`, and a remote that was added later has no HEAD. The old branch then stands still, and
 * `main` contains it.
 */
async function followRename(at: Checkout, refs: Map<string, Ref>, remote: string): Promise<void> {
  const prefix = `refs/remotes/${remote}/`;
  const head = `${prefix}HEAD`;
  const main = refs.get(`${prefix}main`);
  const formers = FORMER_DEFAULTS.flatMap((branch) => refs.get(prefix + branch) ?? []);
  const former = formers.find(({ name }) => name === (refs.get(head)?.target ?? name));
  if (!former || !main) return;
  const args = ['merge-base', '--is-ancestor', former.commit, main.commit];
  if ((await runGit(at, args, { answers: [1] })).code !== 0) return;
  refs.set(head, { ...main, name: head, target: main.name });
}

export function byRemotePriority(a: string, b: string): number {
  const rank = (name: string): number => [...USUAL_REMOTES, name].indexOf(name);
  return rank(a) - rank(b);
}

export function findIntegration(refs: Refs, chosen: string | undefined): Integration | undefined {
  const remotes = remotesOf(refs);
  for (const branch of branchChoices(refs, remotes, chosen)) {
    const copies = copiesOf(branch, remotes).flatMap((name) => refs.get(name) ?? []);
    if (copies.length > 0) return { branch, refs: copies };
  }
  return undefined;
}

/** The chosen branch or, while this clone lacks it, the usual one. */
export function integrationOf(refs: Refs, chosen: string | undefined): Integration | undefined {
  return findIntegration(refs, chosen) ?? findIntegration(refs, undefined);
}

/** The refs whose making, moving or removal can change what `findIntegration` finds, or `own` branches. */
export function refNamesBehind(refs: Refs, chosen: string | undefined, own: string[]): string[] {
  const remotes = [...new Set([...USUAL_REMOTES, ...remotesOf(refs)])];
  const choices = branchChoices(refs, remotesOf(refs), chosen);
  const found = choices.indexOf(findIntegration(refs, chosen)?.branch ?? '');
  const branches = ['HEAD', ...own, ...(found < 0 ? choices : choices.slice(0, found + 1))];
  const renamed = remotes.map((remote) => `refs/remotes/${remote}/main`);
  return [...branches.flatMap((branch) => copiesOf(branch, remotes)), ...renamed];
}

function copiesOf(branch: string, remotes: string[]): string[] {
  return [
    ...remotes.map((remote) => `refs/remotes/${remote}/${branch}`),
    ...remotes.map((remote) => `refs/prefetch/remotes/${remote}/${branch}`),
    // For a branch given as `origin/develop`.
    `refs/remotes/${branch}`,
    `refs/heads/${branch}`,
  ];
}

/** Other remotes are usually teammates' forks, and count only where the local main follows one, or there is no usual one. */
export function remotesOf(refs: Refs): string[] {
  const all = new Set<string>();
  for (const name of refs.keys()) {
    const remote = remoteOf(name);
    if (remote) all.add(remote);
  }
  const usual = USUAL_REMOTES.filter((remote) => all.has(remote));
  const followed = USUAL_BRANCHES.flatMap(
    (branch) => remoteOf(refs.get(`refs/heads/${branch}`)?.upstream ?? '') ?? [],
  ).filter((remote) => all.has(remote) && !usual.includes(remote));
  return [...new Set([...followed, ...(usual.length > 0 ? usual : all)])];
}

function remoteOf(ref: string): string | undefined {
  return /^refs\/remotes\/([^/]+)\//.exec(ref)?.[1];
}

/** The branch `name` on each of the remotes that count. */
export function onEachRemote(refs: Refs, name: string): Ref[] {
  return remotesOf(refs).flatMap((remote) => refs.get(`refs/remotes/${remote}/${name}`) ?? []);
}

function branchChoices(refs: Refs, remotes: string[], chosen: string | undefined): string[] {
  if (chosen !== undefined) return [chosen];
  const heads = remotes.map((remote) => {
    const prefix = `refs/remotes/${remote}/`;
    return refs.get(`${prefix}HEAD`)?.target.slice(prefix.length);
  });
  const names = [...heads.filter((name) => name !== undefined), ...USUAL_BRANCHES];
  // A remote that was added later has no HEAD, and may call its main otherwise than the fork does.
  const defaults = remotes.flatMap(
    (remote, place) =>
      heads[place] ?? names.find((name) => refs.has(`refs/remotes/${remote}/${name}`)) ?? [],
  );
  return [...new Set([...defaults, ...USUAL_BRANCHES])].filter(Boolean);
}

/** The worktree of each local branch that is checked out. git also lists one whose folder was deleted. */
export async function checkedOutBranches(checkout: Checkout): Promise<Map<string, string>> {
  const format = '--format=%(if)%(worktreepath)%(then)%(refname:lstrip=2)%00%(worktreepath)%(end)';
  const lines = await gitLines(checkout, ['for-each-ref', format, 'refs/heads']);
  return new Map(lines.map((line) => line.split('\0') as [string, string]));
}

/** Whether any fetched branch has `commit`. */
export async function isOnRemote(checkout: Checkout, commit: string): Promise<boolean> {
  return (await refsContaining(checkout, [commit], ['refs/remotes', 'refs/prefetch'])).length > 0;
}

/** The newest first. Where there is a remote, a branch that only this clone has is somebody's work. */
export function sharedBranchNames(refs: Refs): string[] {
  const prefixes = remotesOf(refs).flatMap((remote) => [
    `refs/remotes/${remote}/`,
    `refs/prefetch/remotes/${remote}/`,
  ]);
  const newestFirst = [...refs.values()].sort((a, b) => b.committedAt - a.committedAt);
  const names = newestFirst.flatMap(({ name, target }) => {
    const prefix = (prefixes.length > 0 ? prefixes : ['refs/heads/']).find((one) =>
      name.startsWith(one),
    );
    return prefix && !target ? name.slice(prefix.length) : [];
  });
  return [...new Set(names)];
}

/** Those of the refs with these full names that have one of `commits`. */
export async function refsContaining(
  checkout: Checkout,
  commits: string[],
  names: string[],
): Promise<string[]> {
  const contains = commits.flatMap((commit) => ['--contains', commit]);
  return gitLines(checkout, ['for-each-ref', '--format=%(refname)', ...contains, ...names]);
}

/** A clone's branches, as far as they are unlanded work or what work lands in. */
import { dirname, join } from 'node:path';
import { groupBy } from '../../shared/collections.js';
import { SECOND, TIMING } from '../../shared/timing.js';
import { newest } from '../git/base.js';
import type { Checkout } from '../git/checkout.js';
import { findIntegration, type Integration, type Ref } from '../git/refs.js';
import { gitLines } from '../git/run.js';
import { type IntegrationGraph, readIntegrationGraph } from './integration-graph.js';

export interface Branch {
  /** `origin/login` for a remote's branch, wherever it was fetched to, and else `login`. */
  id: string;
  name: string;
  commit: string;
  author: string;
  committedAt: number;
  isRecent: boolean;
}

export interface CloneRefs {
  integration: Integration | undefined;
  graph: IntegrationGraph;
  /** What other branches land in: the newest copy of the integration branch. */
  tip: Branch | undefined;
  /** What the local copy lands in. */
  remoteTip: Branch | undefined;
  /** Unmerged, and recent or some local branch's upstream. The newest first. */
  pushed: Branch[];
  local: Branch[];
  /** From a local branch's name to the id of the remote branch that it pushes to or follows. */
  upstreams: ReadonlyMap<string, string>;
  /** One of these files and folders changes when any of the above may have, `local` excepted. */
  files: string[];
}

interface DatedRef extends Ref, Pick<Branch, 'author' | 'committedAt' | 'isRecent'> {
  upstream: string;
}

const ROOTS = ['refs/remotes', 'refs/prefetch'];
const FORMAT = '%(refname) %(objectname) %(symref) %(upstream) %(committerdate:unix) %(authorname)';
const REMOTE = /^refs\/(?:remotes|prefetch\/remotes|prefetch)\/([^/]+\/(.+))$/;
const LOCAL = /^refs\/heads\/((.+))$/;

async function readDatedRefs(checkout: Checkout, now: number): Promise<DatedRef[]> {
  const args = ['for-each-ref', `--format=${FORMAT}`, 'refs/heads', ...ROOTS];
  return (await gitLines(checkout, args)).map((line) => {
    const [name = '', commit = '', target = '', upstream = '', time, ...author] = line.split(' ');
    const committedAt = Number(time) * SECOND;
    return {
      name,
      commit,
      target,
      upstream,
      committedAt,
      isRecent: now - committedAt <= TIMING.pushedKept,
      author: author.join(' '),
      checkedOut: false,
    };
  });
}

function branchesOf(refs: DatedRef[], pattern: RegExp): Branch[] {
  return refs.flatMap(({ name: ref, target, commit, author, committedAt, isRecent }) => {
    const [, id, name] = pattern.exec(ref) ?? [];
    return id && name && !target ? [{ id, name, commit, author, committedAt, isRecent }] : [];
  });
}

function newestFirst(a: Branch, b: Branch): number {
  return b.committedAt - a.committedAt || a.id.localeCompare(b.id);
}

/** Of the copies of one branch, the first that no other contains. */
async function newestOf(checkout: Checkout, copies: Branch[]): Promise<Branch | undefined> {
  const commit = await newest(checkout, [...new Set(copies.map((copy) => copy.commit))]);
  return copies.find((copy) => copy.commit === commit);
}

function upstreamsOf(refs: DatedRef[], remote: Branch[]): Map<string, string> {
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

function filesBehind(
  { commonDir }: Checkout,
  refs: Ref[],
  integration: string | undefined,
): string[] {
  const names = new Set(['config', 'packed-refs', 'reftable/tables.list', ...ROOTS]);
  names.add(integration === undefined ? 'refs/heads' : `refs/heads/${integration}`);
  for (const { name } of refs.filter((ref) => !LOCAL.test(ref.name))) {
    for (
      let folder = dirname(name);
      !names.has(folder) && folder !== '.';
      folder = dirname(folder)
    ) {
      names.add(folder);
    }
  }
  return Array.from(names, (name) => join(commonDir, name));
}

/** Takes from `known` whatever still holds. */
export async function readCloneRefs(
  checkout: Checkout,
  { base, now }: { base: string | undefined; now: number },
  known: CloneRefs | undefined,
): Promise<CloneRefs> {
  const refs = await readDatedRefs(checkout, now);
  const byName = new Map(refs.map((ref) => [ref.name, ref]));
  const integration = findIntegration(byName, base) ?? findIntegration(byName, undefined);
  const copies = integration?.refs.flatMap(({ name }) => byName.get(name) ?? []) ?? [];
  const remoteCopies = branchesOf(copies, REMOTE);
  const allCopies = [...remoteCopies, ...branchesOf(copies, LOCAL)];
  const tipsOf = (some: Ref[] = []): string => some.map(({ name, commit }) => name + commit).join();
  const { graph, tip, remoteTip } =
    known && tipsOf(known.integration?.refs) === tipsOf(copies)
      ? known
      : {
          graph: await readIntegrationGraph(
            checkout,
            allCopies.map(({ commit }) => commit),
          ),
          tip: await newestOf(checkout, allCopies),
          remoteTip: await newestOf(checkout, remoteCopies),
        };

  const remote = branchesOf(refs, REMOTE);
  const upstreams = upstreamsOf(refs, remote);
  const followed = new Set(upstreams.values());
  const isUnmerged = ({ name, commit }: Branch): boolean =>
    name !== tip?.name && !graph.has(commit);
  const candidates = remote.filter((branch) => branch.isRecent || followed.has(branch.id));
  const pushed: Branch[] = [];
  for (const versions of groupBy(candidates.sort(newestFirst), ({ id }) => id).values()) {
    const branch = await newestOf(checkout, versions);
    if (branch && isUnmerged(branch)) pushed.push(branch);
  }
  const local = branchesOf(refs, LOCAL)
    .filter(({ isRecent }) => isRecent)
    .filter(isUnmerged)
    .sort(newestFirst);
  const files = filesBehind(checkout, refs, integration?.branch);
  return { integration, graph, tip, remoteTip, pushed, local, upstreams, files };
}

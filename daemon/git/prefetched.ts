/**
 * A remote's branch can be here twice, fetched and prefetched. The remote has the one that came
 * last, which after a force-push or a deletion is not the one that is ahead.
 */

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../shared/collections.js';
import { ifReadable, look } from '../platform/stamp.js';
import { type Checkout, linkedGitDirs } from './locate.js';
import type { Ref } from './refs.js';

const PREFETCHED = /^refs\/prefetch\/(remotes\/)?/;
const FETCHED = 'refs/remotes/';
const FETCHED_BRANCH = /^(\w+)\t(\S*)\tbranch '(\S+)' of /gm;

/** What the last `git fetch` in one worktree saw. */
interface Fetch {
  at: number;
  /** By the branch's name, which several remotes may have. */
  commits: Map<string, { commit: string }[]>;
  /** It brought branches that were not asked for by name, and so all of a remote's. */
  isWhole: boolean;
}

function fetchHeadsOf(checkout: Checkout): string[] {
  const folders = [checkout.commonDir, ...linkedGitDirs(checkout)];
  return folders.map((folder) => join(folder, 'FETCH_HEAD'));
}

/** Those that the refs depend on: they matter only beside prefetched refs, and change with every fetch. */
export function fetchHeadFiles(checkout: Checkout): string[] {
  return look(join(checkout.commonDir, 'refs/prefetch')) ? fetchHeadsOf(checkout) : [];
}

/** When `git fetch` last ran in any worktree of the clone. One that fails leaves its file empty. */
export function lastFetchAt(checkout: Checkout): number {
  const files = fetchHeadsOf(checkout).map((file) => look(file));
  return Math.max(0, ...files.map((stats) => (stats?.size ? stats.mtimeMs : 0)));
}

function readFetch(file: string): Fetch {
  const text = ifReadable(() => readFileSync(file, 'utf8')) ?? '';
  const lines = Array.from(text.matchAll(FETCHED_BRANCH), ([, commit = '', use, branch = '']) => {
    return { commit, use, branch };
  });
  return {
    at: look(file)?.mtimeMs ?? 0,
    commits: groupBy(lines, ({ branch }) => branch),
    isWhole: lines.some(({ use }) => use === 'not-for-merge'),
  };
}

function partsOf({ name }: Ref): { remote: string; branch: string } {
  const [remote = '', ...branch] = name
    .replace(PREFETCHED, FETCHED)
    .slice(FETCHED.length)
    .split('/');
  return { remote, branch: branch.join('/') };
}

/** Moves each fetched ref to a later prefetch, and takes out the prefetched ones that are outdated. */
export function keepLastFetched(checkout: Checkout, refs: Map<string, Ref>): void {
  const fetches = fetchHeadFiles(checkout).map(readFetch);
  const saw = ({ commits }: Fetch, ref: Ref): boolean =>
    commits.get(partsOf(ref).branch)?.some(({ commit }) => commit === ref.commit) ?? false;
  const lastSeenAt = (ref: Ref): number =>
    Math.max(
      // Of a packed ref, all that is known is that it came after its commit.
      look(join(checkout.commonDir, ref.name))?.mtimeMs ?? ref.committedAt,
      ...fetches.filter((fetch) => saw(fetch, ref)).map(({ at }) => at),
    );
  const all = [...refs.values()];
  const wholeFetches = fetches
    .filter(({ isWhole }) => isWhole)
    .map((fetch) => {
      const seen = all.filter((ref) => ref.name.startsWith(FETCHED) && saw(fetch, ref));
      return { ...fetch, remotes: new Set(seen.map((ref) => partsOf(ref).remote)) };
    });
  const isDeleted = (ref: Ref): boolean => {
    const { remote, branch } = partsOf(ref);
    return wholeFetches.some(
      ({ at, remotes, commits }) =>
        remotes.has(remote) && !commits.has(branch) && at > lastSeenAt(ref),
    );
  };
  for (const prefetched of all.filter(({ name }) => PREFETCHED.test(name))) {
    const fetched = refs.get(prefetched.name.replace(PREFETCHED, FETCHED));
    if (fetched?.commit === prefetched.commit) continue;
    const isOutdated = fetched
      ? lastSeenAt(fetched) >= lastSeenAt(prefetched)
      : isDeleted(prefetched);
    if (isOutdated) refs.delete(prefetched.name);
    else if (fetched) refs.set(fetched.name, { ...prefetched, name: fetched.name });
  }
}

/** Whether a `git fetch` after `since` has asked for `branch`, or for all branches. */
export function hasFetched(checkout: Checkout, branch: string | null, since: number): boolean {
  return fetchHeadsOf(checkout)
    .map(readFetch)
    .some(({ at, isWhole, commits }) => at > since && (isWhole || commits.has(branch ?? '')));
}

/** The commits of all pushed branches that have no merge, from one process in place of two for each. */

import { LIMITS } from '../../shared/limits.js';
import { type Commit, readCommits } from '../git/commits.js';
import type { Branches } from './branches.js';
import type { Readers } from './readers.js';

export interface Linear {
  /** The commit of an integration branch on which they stand. */
  fork: string;
  /** Newest first. */
  commits: Commit[];
}

/** Undefined for a branch with a merge, and for one that is too long or too old to be read this way. */
export async function readLinear(
  { store, cache }: Readers,
  { clone, graph, pushed, targets }: Branches,
  head: string,
): Promise<Linear | undefined> {
  const unlanded = await cache.load(`unlanded ${graph.id} ${clone.remote.id}`, async () => {
    const landed = targets.all.flatMap(({ refs }) => refs.map(({ commit }) => `^${commit}`));
    const heads = pushed.slice(0, LIMITS.pushedBranches).map(({ commit }) => commit);
    const commits = await readCommits(store, [...heads, ...landed]);
    return new Map(commits.map((commit) => [commit.id, commit]));
  });
  const commits: Commit[] = [];
  let next = head;
  while (!graph.has(next)) {
    const commit = unlanded.get(next);
    const [parent, second] = commit?.parents ?? [];
    if (!commit || parent === undefined || second !== undefined) return undefined;
    commits.push(commit);
    next = parent;
  }
  return { fork: next, commits };
}

/** A branch's commits, as far as they matter to what it has not landed. */

import { LIMITS } from '../../shared/limits.js';
import { type Lineage, shortId } from '../../shared/presence.js';
import { type Base, findBase } from '../git/base.js';
import type { Checkout } from '../git/checkout.js';
import { diffTrees, readCommits, readEntries, type TreeChange } from '../git/commits.js';
import type { Entry } from '../git/objects.js';
import { PathCache } from '../git/path-cache.js';
import { replacedOn } from '../git/reflog.js';
import type { Integration } from '../git/refs.js';
import { IntegrationChanges } from './integration-changes.js';
import type { Readers } from './readers.js';

export interface Position {
  head: string | undefined;
  branch: string | null;
}

export interface History extends Position {
  base: Base;
  integration: string | null;
  /** From the base to HEAD. */
  committed: ReadonlyMap<string, TreeChange>;
  /** For each path, the oldest unlanded commit that touched it and the time of the newest. */
  commitsOf: ReadonlyMap<string, { first: string; lastAt: number }>;
  /** The unlanded commits, children first. */
  commits: string[];
  /** Commits that were made on the branch, and that an amend, a rebase or a reset took off it. */
  replaced: string[];
  /** The integration branch as last fetched. */
  fetched: string | undefined;
  integrationChanges: IntegrationChanges;
  /** What HEAD has at the paths that were asked about. */
  headEntries: PathCache<Entry | undefined>;
}

/** Takes from `known` whatever still holds. */
export async function readHistory(
  readers: Readers,
  position: Position,
  integration: Integration | undefined,
  known?: History,
): Promise<History> {
  const { head, branch } = position;
  const base = await findBase(readers.checkout, position, integration);
  const onSameBase = known?.base.tree === base.tree ? known : undefined;
  const { committed, commitsOf, commits, replaced } =
    onSameBase && onSameBase.head === head && onSameBase.branch === branch
      ? onSameBase
      : await readOwnCommits(readers.checkout, base, position);
  return {
    head,
    branch,
    base,
    integration: integration?.branch ?? null,
    committed,
    commitsOf,
    commits,
    replaced,
    fetched: integration?.refs.find(({ name }) => !name.startsWith('refs/heads/'))?.commit,
    integrationChanges:
      onSameBase && onSameBase.base.tip === base.tip
        ? onSameBase.integrationChanges
        : new IntegrationChanges(readers, base),
    headEntries:
      known && known.head === head
        ? known.headEntries
        : new PathCache((paths) => readEntries(readers.checkout, head ?? base.tree, paths)),
  };
}

/** `clean`: the work is all committed. */
export function lineageOf(
  { head, commits, replaced, fetched }: History,
  { clean }: { clean: boolean },
): Lineage | undefined {
  if (head === undefined) return undefined;
  const recent = (ids: string[]): string[] => ids.slice(0, LIMITS.commitsPerHolder).map(shortId);
  return { head, commits: recent(commits), replaced: recent(replaced), fetched, clean };
}

async function readOwnCommits(
  checkout: Checkout,
  base: Base,
  { head, branch }: Position,
): Promise<Pick<History, 'committed' | 'commitsOf' | 'commits' | 'replaced'>> {
  const commitsOf = new Map<string, { first: string; lastAt: number }>();
  if (head === undefined || head === base.commit) {
    return { committed: new Map(), commitsOf, commits: [], replaced: [] };
  }
  const [committed, commits, replaced] = await Promise.all([
    diffTrees(checkout, base.tree, head),
    readCommits(checkout, ['--topo-order', `${base.commit}..${head}`]),
    branch === null ? [] : replacedOn(checkout, branch, head),
  ]);
  for (const { id, time, changes } of commits) {
    for (const path of changes.keys()) {
      if (committed.has(path))
        commitsOf.set(path, { first: id, lastAt: commitsOf.get(path)?.lastAt ?? time });
    }
  }
  return { committed, commitsOf, commits: commits.map(({ id }) => id), replaced };
}

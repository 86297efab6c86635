/** A branch's commits, as far as they matter to what it has not landed. */

import { type Base, findBase } from '../git/base.js';
import type { Checkout } from '../git/checkout.js';
import { diffTrees, readCommits, readEntries, type TreeChange } from '../git/commits.js';
import type { Entry } from '../git/objects.js';
import { PathCache } from '../git/path-cache.js';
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
  const { committed, commitsOf } =
    onSameBase && onSameBase.head === head
      ? onSameBase
      : await readOwnCommits(readers.checkout, base, head);
  return {
    head,
    branch,
    base,
    integration: integration?.branch ?? null,
    committed,
    commitsOf,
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

async function readOwnCommits(
  checkout: Checkout,
  base: Base,
  head: string | undefined,
): Promise<Pick<History, 'committed' | 'commitsOf'>> {
  const commitsOf = new Map<string, { first: string; lastAt: number }>();
  if (head === undefined || head === base.commit) return { committed: new Map(), commitsOf };
  const [committed, commits] = await Promise.all([
    diffTrees(checkout, base.tree, head),
    readCommits(checkout, ['--no-merges', '--topo-order', `${base.commit}..${head}`]),
  ]);
  for (const { id, time, changes } of commits) {
    for (const path of changes.keys()) {
      if (committed.has(path))
        commitsOf.set(path, { first: id, lastAt: commitsOf.get(path)?.lastAt ?? time });
    }
  }
  return { committed, commitsOf };
}

/** The newest commits of the integration branch, so that questions of ancestry start no process. */
import { ensure } from '../../shared/collections.js';
import { shortId } from '../../shared/presence.js';
import type { Checkout } from '../git/checkout.js';
import { gitLines } from '../git/run.js';

const MAX_COMMITS = 5_000;

interface Node {
  /** Children come before their parents. */
  place: number;
  parents: string[];
  /** Whether it is an ancestor, by the commits that were asked about. */
  answers?: Map<string, boolean>;
}

export class IntegrationGraph {
  private readonly nodes = new Map<string, Node>();

  /** Each line is a commit and its parents. */
  constructor(lines: string[]) {
    for (const [place, line] of lines.entries()) {
      const [id = '', ...parents] = line.split(' ').map(shortId);
      this.nodes.set(id, { place, parents });
    }
  }

  has(commit: string | undefined): boolean {
    return commit !== undefined && this.nodes.has(shortId(commit));
  }

  /** False for a commit that is too old to be here. */
  isAncestor(older: string, newer: string): boolean {
    const target = this.nodes.get(shortId(older));
    if (!target) return false;
    target.answers ??= new Map();
    return ensure(target.answers, newer, () => {
      const reached = new Set([shortId(newer)]);
      for (const id of reached) {
        const node = this.nodes.get(id);
        if (node === target) return true;
        if (node && node.place < target.place)
          for (const parent of node.parents) reached.add(parent);
      }
      return false;
    });
  }
}

export async function readIntegrationGraph(
  checkout: Checkout,
  tips: string[],
): Promise<IntegrationGraph> {
  const args = ['rev-list', '--parents', '--topo-order', `--max-count=${MAX_COMMITS}`];
  return new IntegrationGraph(
    tips.length > 0 ? await gitLines(checkout, [...args, ...tips, '--']) : [],
  );
}

/** The newest commits of the integration branches, so that questions of ancestry start no process. */

import { ensure } from '../../shared/collections.js';
import { shortHash } from '../../shared/node/ids.js';
import { shortId } from '../../shared/text.js';
import type { CloneState } from '../git/ref-reader.js';
import { gitLines } from '../git/run.js';
import type { Branch } from './branches.js';
import type { Readers } from './readers.js';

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
  constructor(
    readonly id: string,
    lines: string[],
  ) {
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

export function readIntegrationGraph(
  { store, cache }: Readers,
  { objectsId }: CloneState,
  copies: Branch[],
): Promise<IntegrationGraph> {
  const tips = copies.map(({ commit }) => commit);
  const args = ['rev-list', '--parents', '--date-order', `--max-count=${MAX_COMMITS}`];
  const id = shortHash(`${objectsId} ${tips} ${copies.map(({ name }) => name)}`);
  return cache.load(`graph ${id}`, async () => {
    const lines = tips.length > 0 ? await gitLines(store, [...args, ...tips, '--']) : [];
    return new IntegrationGraph(id, lines);
  });
}

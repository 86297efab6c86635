/** Which contents of a branch no remote has. Their ids must not leave the machine. */

import type { Change } from '../../shared/presence.js';
import { diffTrees } from '../git/commits.js';
import type { CloneState } from '../git/ref-reader.js';
import { gitLines } from '../git/run.js';
import type { ObjectStore } from '../git/store.js';
import type { History } from './history.js';
import type { Readers } from './readers.js';
import { differs, type Snapshot } from './snapshot.js';

export interface Unpushed {
  /** The files that HEAD has changed since its newest pushed commit. Undefined: all of them. */
  atHead: ReadonlyMap<string, unknown> | undefined;
  /** The same for the base, which may be on a local integration branch. */
  atBase: ReadonlyMap<string, unknown>;
}

/** The newest ancestor of `commit` that a remote has, or else nothing. */
function newestPushed(store: ObjectStore, clone: CloneState, commit: string): Promise<string> {
  const { remote, objectsId } = clone;
  return store.cache.load(`pushed ${objectsId} ${remote.id} ${commit}`, async () => {
    if (remote.tips.includes(commit)) return commit;
    if (remote.tips.length === 0) return '';
    const input = [commit, ...remote.tips.map((tip) => `^${tip}`), ''].join('\n');
    const args = ['rev-list', '--boundary', '--topo-order', '--ignore-missing', '--stdin'];
    const lines = await gitLines(store, args, { input });
    return lines.length === 0
      ? commit
      : (lines.find((line) => line.startsWith('-'))?.slice(1) ?? '');
  });
}

export async function readUnpushed(readers: Readers, history: History): Promise<Unpushed> {
  const { clone, head, base } = history;
  const changedSincePush = async (commit: string | undefined): Promise<Unpushed['atHead']> => {
    const pushed = commit && (await newestPushed(readers.store, clone, commit));
    return pushed ? diffTrees(readers.store, pushed, commit) : undefined;
  };
  const [atHead, atBase] = await Promise.all([head, base.commit].map(changedSincePush));
  // With no remote, the base is what teammates were given by other means.
  return { atHead, atBase: atBase ?? new Map() };
}

/** Marks what the gate may send of a change. */
export function markPushed(
  change: Change,
  path: string,
  of: Snapshot,
  unpushed?: Unpushed,
): Change {
  if (!unpushed) return change;
  const name = change.renamedTo?.path ?? path;
  const file = of.files.get(name);
  const isPushed = (!file || !differs(file)) && unpushed.atHead?.has(name) === false;
  const hasUnpushedBase = unpushed.atBase.has(path);
  return { ...change, ...(isPushed && { isPushed }), ...(hasUnpushedBase && { hasUnpushedBase }) };
}

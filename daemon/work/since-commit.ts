/** A branch's changes since a commit that it shares with another, which is where git merges from. */

import type { Change, SharedBase } from '../../shared/presence.js';
import { gitText } from '../git/run.js';
import type { Readers } from './readers.js';
import type { Snapshot } from './snapshot.js';
import { readChanges, readTreeDiff } from './tree-diff.js';
import { markPushed } from './unpushed.js';
import { readVersions } from './versions.js';
import type { BranchWork } from './work.js';

export interface SinceCommit extends Pick<SharedBase, 'depth' | 'hasBase'> {
  changes: Map<string, Change>;
}

/** No privacy rule has been applied to the result. */
export async function readSinceCommit(
  readers: Readers,
  work: BranchWork,
  commit: string,
): Promise<SinceCommit> {
  const { store, cache } = readers;
  const read = async (snapshot: Snapshot, only?: string[]): Promise<Map<string, Change>> => {
    const diff = await readTreeDiff(readers, commit, snapshot);
    const changes = await readChanges(readers, diff, only ?? diff.entries.keys());
    for (const [path, change] of changes) {
      changes.set(path, markPushed(change, path, snapshot, work.unpushed));
    }
    return changes;
  };
  const range = `${work.baseCommit}...${commit}`;
  const args = ['rev-list', '--left-right', '--count', range, '--'];
  const [{ changes }, counts] = await Promise.all([
    readVersions(work.snapshots, read),
    cache.load(`counts ${range}`, () => gitText(store, args)),
  ]);
  const [behind, depth = 0] = counts.split('\t').map(Number);
  return { changes, depth, hasBase: behind === 0 };
}

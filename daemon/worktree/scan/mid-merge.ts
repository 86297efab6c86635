/** While a merge or a rebase is under way, what was held stays held, and only fresh edits count. */

import type { Readers } from '../../changes/readers.js';
import { lookAtIndex } from '../../git/operation.js';
import type { Candidates } from './candidates.js';
import { type FileState, type FileStates, hasNewContent } from './file-state.js';
import { measure } from './measure.js';

export async function statesMidMerge(
  readers: Readers,
  dirty: Candidates,
  previous: FileStates,
  at: number,
): Promise<Map<string, FileState>> {
  const indexedAt = lookAtIndex(readers.checkout)?.ctimeMs ?? 0;
  const candidates: Candidates = new Map();
  for (const [path, candidate] of dirty) {
    if (candidate.state !== 'staged') candidates.set(path, candidate);
  }
  const states = new Map(previous);
  for (const [path, now] of await measure(readers, candidates, previous, false, at)) {
    const before = previous.get(path);
    // git writes its conflict markers before it writes the index.
    const arrived = candidates.get(path)?.state === 'unmerged' && now.changedAt <= indexedAt;
    if (!now.change || arrived || !hasNewContent(before, now)) continue;
    // There is no base to count lines from until the operation ends.
    const { kind, baseBlob, firstCommit } = before?.unlanded?.change ?? now.change;
    const change = now.entry && kind !== 'deleted' ? { kind, baseBlob, firstCommit } : now.change;
    const unlanded = { change, modifiedAt: Math.floor(now.changedAt), generated: now.generated };
    states.set(path, { ...now, committed: false, unlanded });
  }
  return states;
}

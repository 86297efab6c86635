/** The unlanded work on any ref, read from its commits alone. */
import { LIMITS } from '../../shared/limits.js';
import { PLAIN } from '../git/attributes.js';
import type { Entry } from '../git/objects.js';
import type { Integration } from '../git/refs.js';
import { changeBetween } from './change.js';
import { type Position, readHistory } from './history.js';
import type { Proposal } from './integration-changes.js';
import { isLockfile, isNameable } from './paths.js';
import type { Readers } from './readers.js';
import type { BranchWork, UnlandedFile } from './work.js';

/** No privacy rule has been applied to the result. */
export async function readCommittedWork(
  readers: Readers,
  position: Position,
  integration: Integration | undefined,
): Promise<BranchWork> {
  const history = await readHistory(readers, position, integration);
  const committed = [...history.committed]
    .filter(([path]) => isNameable(path))
    .slice(0, LIMITS.filesPerHolder);
  const modified = new Map<string, Entry>();
  for (const [path, { before, after }] of committed) if (before && after) modified.set(path, after);
  const [patches, attributes] = await Promise.all([
    readers.differ.againstStored(history.base.tree, modified),
    readers.attributes.read(committed.map(([path]) => path)),
  ]);
  const proposals = new Map<string, Proposal>();
  for (const [path, { before, after }] of committed) {
    const change = changeBetween(
      before,
      after,
      attributes.get(path) ?? PLAIN,
      patches.get(path)?.hunks,
    );
    proposals.set(path, { entry: after, change, committed: true });
  }
  const landed = await history.integrationChanges.landed(proposals);
  const files = new Map<string, UnlandedFile>();
  for (const [path, { change }] of proposals) {
    if (!change || landed.has(path)) continue;
    const commits = history.commitsOf.get(path);
    files.set(path.normalize('NFC'), {
      change: { ...change, firstCommit: commits?.first },
      modifiedAt: commits?.lastAt ?? 0,
      generated: attributes.get(path)?.generated || isLockfile(path),
    });
  }
  return { branch: position.branch, baseCommit: history.base.commit, files };
}

/** The unlanded work on any ref, read from its commits alone. */
import { LIMITS } from '../../shared/limits.js';
import type { Change } from '../../shared/presence.js';
import type { Integration } from '../git/refs.js';
import { readChanges, readCommitDiff } from './commit-diff.js';
import { lineageOf, type Position, readHistory } from './history.js';
import type { Proposal } from './integration-changes.js';
import { isLockfile } from './paths.js';
import type { Readers } from './readers.js';
import type { BranchWork, UnlandedFile } from './work.js';

/** No privacy rule has been applied to the result. */
export async function readCommittedWork(
  readers: Readers,
  position: Position,
  integration: Integration | undefined,
): Promise<BranchWork> {
  const history = await readHistory(readers, position, integration);
  const { tree } = history.base;
  const diff = await readCommitDiff(readers, tree, position.head ?? tree, history.committed);
  const paths = [...diff.entries.keys()].slice(0, LIMITS.filesPerHolder);
  const changes = await readChanges(readers, diff, paths);
  const attributes = await readers.attributes.read([...changes.keys()]);
  const proposals = new Map<string, Proposal>();
  for (const [path, change] of changes) {
    proposals.set(path, { entry: diff.entries.get(path)?.after, change, committed: true });
  }
  const landedPaths = await history.integrationChanges.landed(proposals);
  const files = new Map<string, UnlandedFile>();
  const landed = new Map<string, Change>();
  for (const [path, change] of changes) {
    if (landedPaths.has(path)) {
      landed.set(path, change);
      continue;
    }
    const commits = history.commitsOf.get(path) ?? history.commitsOf.get(path.normalize('NFD'));
    files.set(path, {
      change: { ...change, firstCommit: commits?.first },
      modifiedAt: commits?.lastAt ?? 0,
      generated: attributes.get(path)?.generated || isLockfile(path),
    });
  }
  return {
    branch: position.branch,
    baseCommit: history.base.commit,
    files,
    landed,
    lineage: lineageOf(history, { clean: true }),
    truncated: diff.entries.size - changes.size || undefined,
  };
}

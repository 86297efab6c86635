/** While a merge or a rebase is under way, what was held stays held, and only fresh edits count. */

import { isLockfile } from '../../../shared/lockfiles.js';
import type { Change } from '../../../shared/presence.js';
import { allVersions } from '../../../shared/work.js';
import type { Checkout } from '../../git/locate.js';
import { lookAtIndex } from '../../git/operation.js';
import { changeBetween } from '../../work/change.js';
import { type BranchWork, type UnlandedFile, withId, withoutPaths } from '../../work/work.js';
import { type DiskFiles, type FileState, type FileStates, hasNewContent } from './file-state.js';
import type { ScanPoint } from './saved-scan.js';

/** `files` are those that differ from HEAD, and that no rule hides. */
export function statesMidMerge(
  at: Checkout,
  files: DiskFiles,
  previous: FileStates,
): Map<string, FileState> {
  const indexedAt = lookAtIndex(at)?.ctimeMs ?? 0;
  const states = new Map(previous);
  for (const [path, { candidate, attributes: _, ...now }] of files) {
    const before = previous.get(path);
    // git writes its conflict markers before it writes the index.
    const arrived =
      candidate.state === 'staged' ||
      (candidate.state === 'unmerged' && now.changedAt <= indexedAt);
    const fromHead = changeBetween({ before: candidate.head, after: now.entry });
    if (!fromHead || arrived || !hasNewContent(before, now)) continue;
    // There is no base to count lines from until the operation ends.
    const { kind, baseBlob, firstCommit } = before?.unlanded?.change ?? fromHead;
    const change = now.entry && kind !== 'deleted' ? { kind, baseBlob, firstCommit } : fromHead;
    const generated = before?.unlanded?.generated ?? isLockfile(path);
    const unlanded = { change, modifiedAt: Math.floor(now.changedAt), generated };
    states.set(path, { ...now, change: fromHead, committed: false, unlanded });
  }
  return states;
}

/** That of `before` stands. After a restart, only where the last scan left off is known. */
export function workMidMerge(
  states: FileStates,
  { point, work: before }: { point: ScanPoint; work: BranchWork | undefined },
  unresolved: string[],
): BranchWork {
  const files = new Map<string, UnlandedFile>();
  const landed = new Map<string, Change>();
  for (const [path, { unlanded, change }] of states) {
    if (unlanded) files.set(path, unlanded);
    else if (change) landed.set(path, change);
  }
  const work = withId({
    branch: point.branch,
    target: before?.target,
    baseCommit: point.base.commit,
    mergeBases: before?.mergeBases ?? 1,
    lineage: before?.lineage,
    snapshots: before?.snapshots ?? [],
    unpushed: before?.unpushed,
    files,
    landed,
    unresolved,
    isMidOperation: true,
  });
  // Half of a rename can come to be ignored while a merge keeps the other half as it was.
  const changes = [...Array.from(files.values(), ({ change }) => change), ...landed.values()];
  const versions = changes.flatMap(allVersions);
  const named = versions.flatMap((change) => change.renamedTo?.path ?? change.renamedFrom ?? []);
  return withoutPaths(work, new Set(named.filter((path) => !states.has(path))));
}

/** From the files that a scan read to the work that they make. */

import { isSameEntry } from '../../git/objects.js';
import type { History } from '../../work/history.js';
import { readWork } from '../../work/read-work.js';
import type { Readers } from '../../work/readers.js';
import { differs, type Replacement, type Snapshot, snapshotOf } from '../../work/snapshot.js';
import { withAddedMarkers } from '../../work/unresolved.js';
import { type BranchWork, withId } from '../../work/work.js';
import type { DiskFile, DiskFiles, FileState } from './file-state.js';

function snapshotsOf(
  { store }: Readers,
  head: string | undefined,
  files: DiskFiles,
  now: number,
): Snapshot[] {
  const disk = new Map<string, Replacement>();
  const index = new Map<string, Replacement>();
  for (const [path, { candidate, entry, changedAt }] of files) {
    disk.set(path, { before: candidate.head, after: entry, changedAt: Math.min(changedAt, now) });
    const staged = {
      before: candidate.head,
      after: isSameEntry(candidate.index, entry) ? entry : candidate.index,
    };
    if (differs(staged)) index.set(path, staged);
  }
  return [
    snapshotOf(head, disk, store.objects),
    snapshotOf(head, index, store.objects),
    snapshotOf(head),
  ];
}

/** `from` says which version is the one without the change: the base, or in mid-merge HEAD. */
export async function unresolvedAmong(
  readers: Readers,
  files: DiskFiles,
  from: 'base' | 'head',
): Promise<string[]> {
  const suspects = Array.from(files, ([path, { candidate, entry }]) => ({
    path,
    base: candidate[from],
    versions: [entry, candidate.index, candidate.head],
  }));
  const unmerged = [...files].flatMap(([path, { candidate }]) =>
    candidate.state === 'unmerged' ? path : [],
  );
  return [...new Set([...unmerged, ...(await withAddedMarkers(readers, suspects))])].sort();
}

/** With its hidden files. */
export async function workOnDisk(
  readers: Readers,
  history: History,
  files: DiskFiles,
  { previous, now }: { previous: BranchWork['files']; now: number },
): Promise<BranchWork> {
  const [work, unresolved] = await Promise.all([
    readWork(readers, history, snapshotsOf(readers, history.head, files, now), previous),
    unresolvedAmong(readers, files, 'base'),
  ]);
  return unresolved.length > 0 ? withId({ ...work, unresolved }) : work;
}

export function stateOf(
  { candidate, attributes: _, ...measurement }: DiskFile,
  path: string,
  work: BranchWork,
): FileState {
  const unlanded = work.files.get(path);
  const change = unlanded?.change ?? work.landed.get(path);
  return {
    ...measurement,
    change,
    unlanded,
    committed: isSameEntry(measurement.entry, candidate.head),
  };
}

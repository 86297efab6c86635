/** From the files that a scan read to the work that they make. */

import { keysWhere } from '../../../shared/collections.js';
import { isLockfile } from '../../../shared/lockfiles.js';
import type { BlobPair } from '../../git/blob-diff.js';
import { isSameEntry, MODES } from '../../git/objects.js';
import { addsMarkers } from '../../git/patch.js';
import { hasDuplicateKeyIn } from '../../work/duplicate-keys.js';
import type { History } from '../../work/history.js';
import { readWork } from '../../work/read-work.js';
import type { Readers } from '../../work/readers.js';
import {
  type DiskEntry,
  type Replacement,
  type Snapshot,
  snapshotOf,
} from '../../work/snapshot.js';
import { type BranchWork, withId } from '../../work/work.js';
import type { DiskFile, DiskFiles, FileState } from './file-state.js';

/** `previous` are the files of the last work, whose objects are kept where they are the same. */
interface OnDisk {
  history: History;
  files: DiskFiles;
  previous: BranchWork['files'];
}

function snapshotsOf({ store }: Readers, { history, files }: OnDisk, now: number): Snapshot[] {
  const disk = new Map<string, Replacement>();
  const index = new Map<string, Replacement>();
  for (const [path, { candidate, entry, changedAt }] of files) {
    disk.set(path, { before: candidate.head, after: entry, changedAt: Math.min(changedAt, now) });
    const after = isSameEntry(candidate.index, entry) ? entry : candidate.index;
    if (!isSameEntry(candidate.head, after)) index.set(path, { before: candidate.head, after });
  }
  const edited = [disk, index].map((edits) => snapshotOf(history.head, edits, store.objects));
  return [...edited, snapshotOf(history.head)];
}

/**
 * The files that are unmerged, or to which the disk, the index or HEAD adds conflict markers. Those
 * that `from` has too, as in a test's data, are none. It is the base, or in mid-merge HEAD.
 */
export async function unresolvedAmong(
  { blobs }: Readers,
  files: DiskFiles,
  from: 'base' | 'head',
): Promise<string[]> {
  const questions = [...files].flatMap(([path, { candidate, entry }]) => {
    const others = [candidate.index, candidate.head].filter((one) => !isSameEntry(one, entry));
    const suspects = [entry, ...others].filter(mayHaveMarkers);
    return suspects.map(({ blob, content }) => {
      return { path, content, pair: [candidate[from]?.blob, blob] as BlobPair };
    });
  });
  const patches = await blobs.compare(questions.map(({ pair }) => pair));
  const marked = questions
    .filter(({ content }, place) =>
      addsMarkers(patches[place] ?? {}, content?.hasMarkers === true && !content.binary),
    )
    .map(({ path }) => path);
  const unmerged = keysWhere(files, ({ candidate }) => candidate.state === 'unmerged');
  return [...new Set([...unmerged, ...marked])].sort();
}

function mayHaveMarkers(entry: DiskEntry | undefined): entry is DiskEntry {
  const isFile = entry?.mode === MODES.file || entry?.mode === MODES.executable;
  return isFile && (entry.content?.hasMarkers ?? !entry.knownBy);
}

/** The changed lockfiles that have a key twice on the disk, or as they are staged or committed. */
async function duplicateKeysAmong(
  readers: Readers,
  files: DiskFiles,
  work: BranchWork,
): Promise<string[]> {
  const found: string[] = [];
  for (const [path, { candidate, entry }] of files) {
    if (!isLockfile(path) || !work.files.has(path)) continue;
    const stored = [candidate.index, candidate.head]
      .filter((one) => ![entry, candidate.base].some((other) => isSameEntry(one, other)))
      .filter(mayHaveMarkers);
    const answers = await Promise.all(stored.map(({ blob }) => hasDuplicateKeyIn(readers, blob)));
    if (entry?.content?.hasDuplicateKey || answers.includes(true)) found.push(path);
  }
  return found;
}

/** With its hidden files. */
export async function workOnDisk(
  readers: Readers,
  found: OnDisk,
  now: number,
): Promise<BranchWork> {
  const { history, files, previous } = found;
  const [work, unresolved] = await Promise.all([
    readWork(readers, history, snapshotsOf(readers, found, now), previous),
    unresolvedAmong(readers, files, 'base'),
  ]);
  const duplicateKeys = await duplicateKeysAmong(readers, files, work);
  return unresolved.length + duplicateKeys.length > 0
    ? withId({ ...work, unresolved, duplicateKeys })
    : work;
}

export function stateOf(file: DiskFile, path: string, work: BranchWork): FileState {
  const { candidate, attributes: _, ...measurement } = file;
  const unlanded = work.files.get(path);
  const change = unlanded?.change ?? work.landed.get(path);
  return { ...measurement, change, unlanded, committed: isSameEntry(file.entry, candidate.head) };
}

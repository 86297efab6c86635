/** A commit with some files replaced, which makes uncommitted work just another commit. */

import { shortHash } from '../../shared/node/ids.js';
import type { TreeChange } from '../git/commits.js';
import { type Entry, isSameEntry } from '../git/objects.js';

/** A file as it was read from the disk. */
export interface DiskEntry extends Entry {
  /** Its content is in no store: it is large, or filtered. With `stamp`, `blob` is no real id. */
  knownBy?: 'id' | 'stamp';
  content?: { lineCount: number; binary: boolean; hasMarkers: boolean; hasDuplicateKey?: boolean };
}

/** From the commit's file to the snapshot's, which may be the same. */
export interface Replacement extends TreeChange {
  after: DiskEntry | undefined;
  changedAt?: number;
}

export interface Snapshot {
  /** The commit itself, where no file differs from it. */
  id: string;
  /** Undefined before the first commit. */
  head: string | undefined;
  files: ReadonlyMap<string, Replacement>;
  /** The folder of objects that has the new contents. */
  objects?: string | undefined;
}

export function differs({ before, after }: TreeChange): boolean {
  return !isSameEntry(before, after);
}

export function snapshotOf(
  head: string | undefined,
  files: Snapshot['files'] = new Map(),
  objects?: string,
): Snapshot {
  const edits = [...files]
    .filter(([, file]) => differs(file))
    .map(([path, { after }]) => `${path}\0${after?.mode}${after?.blob}\0`);
  if (edits.length === 0) return { id: head ?? '', head, files };
  return { id: shortHash(head + edits.sort().join(''), 32), head, files, objects };
}

/** Without the edits to files other than `paths`. Additions and deletions may be halves of renames. */
export function narrowedSnapshot({ head, files, objects }: Snapshot, paths: Set<string>): Snapshot {
  const kept = [...files].filter(([path, file]) => !file.before || !file.after || paths.has(path));
  return snapshotOf(head, new Map(kept), objects);
}

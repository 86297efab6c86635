/** A worktree has up to three versions of a file, and each can be what gets pushed. */

import { keysWhere, uniqueBy } from '../../shared/collections.js';
import { editsOf, without } from '../../shared/lines/hunks.js';
import type { Change } from '../../shared/presence.js';
import { isSameEntry } from '../git/objects.js';
import { type Snapshot, snapshotOf } from './snapshot.js';

/** Whether comparing `newer` finds whatever comparing `older` would. */
function covers(newer: Change, older: Change): boolean {
  const [mine, theirs] = [newer.renamedTo ?? newer, older.renamedTo ?? older];
  if (newer.kind !== older.kind || newer.renamedTo?.path !== older.renamedTo?.path) return false;
  if (newer.renamedFrom !== older.renamedFrom) return false;
  if (mine.digest === theirs.digest || newer.renamedFrom !== undefined) return true;
  if (!mine.hunks || !theirs.hunks) return false;
  return without(editsOf(theirs.hunks), editsOf(mine.hunks)).length === 0;
}

/** The paths at which `snapshot` has another file than `disk`. Both are of one commit. */
function pathsOffTheDisk(disk: Snapshot, snapshot: Snapshot): string[] {
  return [...disk.files].flatMap(([path, { before, after }]) => {
    const other = snapshot.files.get(path);
    return isSameEntry(after, other ? other.after : before) ? [] : [path];
  });
}

/** Adds to `changes` what they lack of an `older` version's. Returns whether that was anything. */
function addVersion(changes: Map<string, Change>, older: ReadonlyMap<string, Change>): boolean {
  let isAnyAdded = false;
  for (const [path, change] of older) {
    const known = changes.get(path);
    const earlier = known?.earlier ?? [];
    if (known && [known, ...earlier].some((version) => covers(version, change))) continue;
    const listed = known && { ...known, earlier: [...earlier, change] };
    changes.set(path, listed ?? { ...change, offDisk: true });
    isAnyAdded = true;
  }
  return isAnyAdded;
}

/** What `read` finds in the first of `snapshots` and, where they differ from it, in the others. */
export async function readVersions(
  snapshots: Snapshot[],
  read: (snapshot: Snapshot, only?: string[]) => Promise<Map<string, Change>>,
): Promise<{ changes: Map<string, Change>; snapshots: Snapshot[] }> {
  const [disk = snapshotOf(undefined)] = snapshots;
  const others = uniqueBy(snapshots, ({ id }) => id).slice(1);
  const changes = await read(disk);
  // A file that all versions delete can be renamed in only one of them.
  const deleted = keysWhere(changes, ({ kind }) => kind === 'deleted');
  const versions = await Promise.all(
    others.map((other) => read(other, [...new Set([...pathsOffTheDisk(disk, other), ...deleted])])),
  );
  const needed = others.filter((_, place) => addVersion(changes, versions[place] ?? new Map()));
  return { changes, snapshots: [disk, ...needed] };
}

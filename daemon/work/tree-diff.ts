/** The one reader of changes: from a commit to a snapshot, in outline or by lines. */

import type { Change } from '../../shared/presence.js';
import type { Attributes } from '../git/attributes.js';
import type { BlobPair } from '../git/blob-diff.js';
import { diffTrees } from '../git/commits.js';
import type { FilePatch } from '../git/patch.js';
import { changeBetween, needsPatch } from './change.js';
import type { Readers } from './readers.js';
import { type Renames, readRenames } from './renames.js';
import { differs, type Replacement, type Snapshot, snapshotOf } from './snapshot.js';

export interface TreeDiff {
  entries: ReadonlyMap<string, Replacement>;
  renames: Renames;
}

export async function readTreeDiff(
  readers: Readers,
  from: string,
  to: Snapshot,
): Promise<TreeDiff> {
  const committed = await diffTrees(readers.store, from, to.head ?? from);
  const entries = new Map<string, Replacement>(committed);
  for (const [path, file] of to.files) {
    const entry = { ...file, before: (committed.get(path) ?? file).before };
    if (differs(entry)) entries.set(path, entry);
    else entries.delete(path);
  }
  return { entries, renames: await readRenames(readers, from, entries) };
}

/** The file at the commit, and what became of it under whichever name. */
function contentAt({ entries, renames }: TreeDiff, path: string): Replacement {
  const name = renames.moves.get(path)?.to ?? path;
  return { before: entries.get(path)?.before, after: entries.get(name)?.after };
}

function changesOf(
  diff: TreeDiff,
  paths: Iterable<string>,
  attributesOf?: (path: string) => Attributes,
  patches?: ReadonlyMap<string, FilePatch | undefined>,
): Map<string, Change> {
  const changes = new Map<string, Change>();
  for (const path of paths) {
    const entry = diff.entries.get(path);
    const change = entry && changeBetween(entry, attributesOf?.(path), patches?.get(path));
    if (change?.kind === 'deleted' && diff.renames.areUnsure) change.renamed = true;
    if (change) changes.set(path, change);
  }
  for (const [from, { to, emptied }] of diff.renames.moves) {
    const [deletion, addition] = [changes.get(from), changes.get(to)];
    if (!deletion || !addition) continue;
    const content = changeBetween(contentAt(diff, from), attributesOf?.(to), patches?.get(from));
    const { hunks, merge }: Partial<Change> = content ?? { hunks: [] };
    const known = { ...(hunks && { hunks }), ...(merge && { merge }), ...(emptied && { emptied }) };
    deletion.renamed = true;
    deletion.renamedTo = { path: to, digest: addition.digest, ...known };
    addition.renamedFrom = from;
  }
  return changes;
}

/** Every change, without its lines. */
export function outlineOf(diff: TreeDiff): Map<string, Change> {
  return changesOf(diff, diff.entries.keys());
}

/** The changes at `paths`, and at the other halves of their renames. */
export async function readChanges(
  { blobs, attributes }: Readers,
  diff: TreeDiff,
  paths: Iterable<string>,
  { withLines = true } = {},
): Promise<Map<string, Change>> {
  const wanted = new Set(paths);
  for (const [from, { to }] of diff.renames.moves) {
    if (wanted.has(from) || wanted.has(to)) wanted.add(from).add(to);
  }
  const attributesOf = await attributes.read([...wanted]);
  const pairs = new Map<string, BlobPair>();
  for (const path of withLines ? wanted : []) {
    const content = contentAt(diff, path);
    if (needsPatch(content, attributesOf(diff.renames.moves.get(path)?.to ?? path))) {
      pairs.set(path, [content.before?.blob, content.after?.blob]);
    }
  }
  const patches = await blobs.compare([...pairs.values()]);
  const byPath = new Map([...pairs.keys()].map((path, index) => [path, patches[index]]));
  return changesOf(diff, wanted, attributesOf, byPath);
}

/** From one commit to another. */
export async function readAllChanges(
  readers: Readers,
  from: string,
  to: string,
): Promise<Map<string, Change>> {
  const diff = await readTreeDiff(readers, from, snapshotOf(to));
  return readChanges(readers, diff, diff.entries.keys());
}

/** What differs between two commits: cheaply in outline, and by lines for the files that matter. */
import type { Change } from '../../shared/presence.js';
import { type Attributes, PLAIN } from '../git/attributes.js';
import type { BlobPair } from '../git/blob-diff.js';
import { diffTrees, renamedBetween, type TreeChange } from '../git/commits.js';
import type { FilePatch } from '../git/patch.js';
import { changeBetween } from './change.js';
import { isNameable } from './paths.js';
import type { Readers } from './readers.js';
import { emptiedAbove, marksOf } from './renames.js';

export interface CommitDiff {
  entries: ReadonlyMap<string, TreeChange>;
  /** By the old name. */
  renames: ReadonlyMap<string, { to: string; emptied: string | undefined }>;
}

function kindOf({ before, after }: TreeChange): Change['kind'] {
  if (!before) return 'added';
  return after ? 'modified' : 'deleted';
}

/** Paths are in NFC. `known` is what `diffTrees` gives for the two, if the caller has it. */
export async function readCommitDiff(
  { checkout }: Readers,
  from: string,
  to: string,
  known?: ReadonlyMap<string, TreeChange>,
): Promise<CommitDiff> {
  const all = [...(known ?? (await diffTrees(checkout, from, to)))];
  const nameable = all.filter(([path]) => isNameable(path));
  const kinds = new Map(nameable.map(([path, change]) => [path, kindOf(change)]));
  const present = new Set(kinds.values());
  const mayRename = present.has('added') && present.has('deleted');
  const moves = [...(mayRename ? await renamedBetween(checkout, from, to) : [])].filter((names) =>
    names.every((name) => kinds.has(name)),
  );
  const sources = moves.map(([old]) => old);
  const emptied = await emptiedAbove(checkout, from, kinds, sources);
  return {
    entries: new Map(nameable.map(([path, change]) => [path.normalize('NFC'), change])),
    renames: new Map(
      moves.map(([old, name]) => [
        old.normalize('NFC'),
        { to: name.normalize('NFC'), emptied: emptied.get(old) },
      ]),
    ),
  };
}

/** The file at the first commit, and what became of it under whichever name. */
function contentAt({ entries, renames }: CommitDiff, path: string): TreeChange {
  const name = renames.get(path)?.to ?? path;
  return { before: entries.get(path)?.before, after: entries.get(name)?.after };
}

function changesOf(
  diff: CommitDiff,
  paths: Iterable<string>,
  attributes: ReadonlyMap<string, Attributes | undefined>,
  patches: ReadonlyMap<string, FilePatch | undefined>,
): Map<string, Change> {
  const describe = (path: string, { before, after }: TreeChange): Change | undefined =>
    changeBetween(before, after, attributes.get(path) ?? PLAIN, patches.get(path));
  const changes = new Map<string, Change>();
  for (const path of paths) {
    const entries = diff.entries.get(path);
    const change = entries && describe(path, entries);
    if (change) changes.set(path, change);
  }
  const renames = [...diff.renames]
    .filter(([from, { to }]) => changes.has(from) && changes.has(to))
    .map(([from, rename]) => ({ from, ...rename, content: describe(from, contentAt(diff, from)) }));
  for (const [path, marks] of marksOf(renames, changes)) {
    Object.assign(changes.get(path) ?? {}, marks);
  }
  return changes;
}

/** Every change, without its lines. */
export function outlineOf(diff: CommitDiff): Map<string, Change> {
  return changesOf(diff, diff.entries.keys(), new Map(), new Map());
}

/** The changes at `paths`, and at the other halves of their renames. */
export async function readChanges(
  { differ, attributes }: Readers,
  diff: CommitDiff,
  paths: Iterable<string>,
): Promise<Map<string, Change>> {
  const wanted = new Set(paths);
  for (const [from, { to }] of diff.renames) {
    if (wanted.has(from) || wanted.has(to)) wanted.add(from).add(to);
  }
  const pairs = new Map<string, BlobPair>();
  for (const path of wanted) {
    const { before, after } = contentAt(diff, path);
    if (before && after) pairs.set(path, [before.blob, after.blob]);
  }
  const [patches, traits] = await Promise.all([
    differ.blobs.compare([...pairs.values()]),
    attributes.read([...wanted]),
  ]);
  const byPath = new Map([...pairs.keys()].map((path, index) => [path, patches[index]]));
  return changesOf(diff, wanted, traits, byPath);
}

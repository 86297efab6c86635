/** The lines that were in no conflict, and that one step of a branch has dropped all the same. */

import { type Edit, editsOf, touching, without } from '../../../shared/lines/hunks.js';
import { mergeBases } from '../../git/base.js';
import type { BlobPair } from '../../git/blob-diff.js';
import { diffTrees, readCommits } from '../../git/commits.js';
import type { Readers } from '../readers.js';
import { snapshotOf } from '../snapshot.js';
import { readTreeDiff, type TreeDiff } from '../tree-diff.js';

/** What a merge, a rebase or a reset took back of the integration branch's change to one file. */
export interface Drop {
  /** The file's name in each of its versions. */
  names: Versions;
  /** The integration branch's commit before that change, and the one after it. */
  fork: string;
  taken: string;
  /** Against the file at `taken`, whose blob this is. */
  blob: string;
  edits: Edit[];
  /** The branch as it was, where the edits are its own and the file was taken from the integration branch. */
  own?: string;
  /** Where `own` is what was pulled: those of its edits that HEAD lacks, whatever the disk has. */
  lackedByHead?: Edit[];
  /** The step left the files to a later commit, so only the work itself can show that they are the old ones. */
  suspectedOf?: 'reset' | 'stash' | undefined;
}

/** The same edits, placed on the file that they make. */
function onResult(edits: Edit[]): Edit[] {
  let shift = 0;
  return edits.map((edit) => {
    const start = edit.start + shift;
    shift += edit.added - (edit.end - edit.start);
    return { ...edit, start, end: start + edit.added };
  });
}

export async function editsBetween(blobs: Readers['blobs'], pairs: BlobPair[]): Promise<Edit[][]> {
  return (await blobs.compare(pairs)).map(({ hunks = [] }) => editsOf(hunks));
}

/** One file where the two sides forked, on each of them, and as it was settled. */
type Versions = Record<'old' | 'own' | 'landed' | 'settled', string>;

/** The integration branch's edits that were in no conflict and are gone, against its own file. */
async function theirsDropped(
  { blobs }: Readers,
  { old, own, landed, settled }: Versions,
): Promise<Edit[]> {
  if (settled === landed) return [];
  const [reverse = [], ownEdits = [], made = []] = await editsBetween(blobs, [
    [landed, old],
    [old, own],
    [landed, settled],
  ]);
  const placed = onResult(reverse);
  const inConflict = new Set(touching(placed, ownEdits));
  const clean = reverse.filter((_, place) => !inConflict.has(placed[place] as Edit));
  const kept = new Set(without(clean, made));
  return clean.filter((edit) => !kept.has(edit));
}

/** The branch's own edits that are gone, against the old file. */
async function ownDropped(
  { blobs, attributes }: Readers,
  path: string,
  { old, own, landed, settled }: Versions,
): Promise<Edit[]> {
  if (own === old) return [];
  const [ownEdits = [], theirEdits = [], made = []] = await editsBetween(blobs, [
    [old, own],
    [old, landed],
    [old, settled],
  ]);
  const stillChanged = new Set(touching(ownEdits, made));
  const edits = ownEdits.filter((edit) => !stillChanged.has(edit));
  const clean = without(ownEdits, touching(ownEdits, theirEdits));
  // Their file was taken whole, and perhaps then edited where it had been in conflict.
  const isTheirs = without(theirEdits, made).length === 0 || without(clean, edits).length === 0;
  if (edits.length === 0 || !isTheirs) return [];
  // With neither a conflict nor a driver, a commit was left out on purpose.
  const inConflict = touching(without(ownEdits, theirEdits), theirEdits);
  const wasDecided = inConflict.length > 0 || (await attributes.read([path]))(path).keeps;
  return wasDecided ? edits : [];
}

/** Without the lines that the other side, at `other`, once had too and took out itself, as around a squash merge. */
async function withoutTakenBack(
  { store, blobs }: Readers,
  drop: Drop,
  other: string,
): Promise<Drop> {
  const { edits, fork, names, own } = drop;
  if (edits.length === 0) return drop;
  const commits = await readCommits(store, [`${fork}..${other}`]);
  const path = own ? names.landed : names.own;
  const versions = commits.flatMap(({ changes }) => changes.get(path)?.after ?? []);
  const made = await editsBetween(
    blobs,
    versions.map(({ blob }): BlobPair => [drop.blob, blob]),
  );
  // The branch's own edits make its lines, and the integration branch's are those that undo them.
  const neverHad = (left: Edit[], ofVersion: Edit[]): Edit[] =>
    own ? without(left, ofVersion) : touching(left, ofVersion);
  return { ...drop, edits: made.reduce(neverHad, edits) };
}

/** From the commit `from` to `to`. */
function changesBetween(readers: Readers, from: string, to: string): Promise<TreeDiff> {
  return readTreeDiff(readers, from, snapshotOf(to));
}

/** One step in which a branch took in `taken`. `before` and `after` are the branch on both sides of it. */
export type Step = Record<'before' | 'after' | 'taken' | 'fork', string>;

/** Undefined where the branch has nothing in common with the integration branch at `tip`. */
export async function stepBetween(
  { store }: Readers,
  before: string,
  after: string,
  tip: string,
): Promise<Step | undefined> {
  const [taken] = await mergeBases(store, after, tip);
  const [fork] = taken ? await mergeBases(store, before, taken) : [];
  return taken && fork ? { before, after, taken, fork } : undefined;
}

export async function dropsIn(
  readers: Readers,
  { before, after, taken, fork }: Step,
): Promise<Drop[]> {
  if (fork === taken) return [];
  const [theirs, mine, result] = await Promise.all([
    changesBetween(readers, fork, taken),
    changesBetween(readers, fork, before),
    diffTrees(readers.store, taken, after),
  ]);
  const read = Array.from(theirs.entries, async ([path, change]): Promise<Drop[]> => {
    const [theirName, ownName] = [theirs, mine].map(({ renames }) => renames.moves.get(path)?.to);
    const names = {
      old: path,
      own: ownName ?? path,
      landed: theirName ?? path,
      settled: ownName ?? theirName ?? path,
    };
    const atTaken = theirs.entries.get(names.landed);
    const [old, landed] = [change.before?.blob, atTaken?.after?.blob];
    const settled = (result.get(names.settled) ?? atTaken)?.after?.blob;
    if (!old || !landed || !settled) return [];
    const versions = { old, landed, settled, own: mine.entries.get(names.own)?.after?.blob ?? old };
    const [ofTheirs, ofOwn] = await Promise.all([
      theirsDropped(readers, versions),
      ownDropped(readers, names.settled, versions),
    ]);
    const step = { names, fork, taken };
    return Promise.all([
      withoutTakenBack(readers, { ...step, blob: landed, edits: ofTheirs }, before),
      withoutTakenBack(readers, { ...step, blob: old, edits: ofOwn, own: before }, taken),
    ]);
  });
  return (await Promise.all(read)).flat().filter(({ edits }) => edits.length > 0);
}

/** A branch that is far ahead is often taken in, and mostly with no loss. */
const MOST_COMPARED_FILES = 1_000;

/** What files that stay as they were at `before` would take back of `taken`. */
export async function dropsOfOldFiles(
  readers: Readers,
  step: Omit<Step, 'after'>,
  suspectedOf: Drop['suspectedOf'],
): Promise<Drop[]> {
  const { before, taken, fork } = step;
  const drops = await readers.cache.load(`old files ${before} ${taken}`, async () => {
    const { size } = await diffTrees(readers.store, fork, taken);
    return size > MOST_COMPARED_FILES ? [] : dropsIn(readers, { ...step, after: before });
  });
  return drops.map((drop) => ({ ...drop, suspectedOf }));
}

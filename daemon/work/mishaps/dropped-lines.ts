/**
 * `git checkout --ours FILE` settles a conflict, and also drops the other side's lines that had
 * merged cleanly. The next merge then takes them out of the integration branch without a word.
 * In a rebase the same command drops the branch's own lines.
 */

import { quote } from 'shlex';

import { type Edit, editsOf, touching, without } from '../../../shared/lines/hunks.js';
import type { Change } from '../../../shared/presence.js';
import { shortId } from '../../../shared/text.js';
import { mergeBases } from '../../git/base.js';
import { diffTrees } from '../../git/commits.js';
import { type ReflogEntry, readReflog } from '../../git/reflog.js';
import type { Readers } from '../readers.js';
import { snapshotOf } from '../snapshot.js';
import { readTreeDiff, type TreeDiff } from '../tree-diff.js';
import type { BranchWork } from '../work.js';
import { commandIn, type Mishap, MOST_EVENTS } from './mishap.js';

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
  /** Only a stash was made before the change came in, and how its pop went shows in the file alone. */
  isAfterStash?: boolean;
}

const COMBINING = /^(commit \(merge\)|merge|pull|rebase)/;

/** The same edits, placed on the file that they make. */
function onResult(edits: Edit[]): Edit[] {
  let shift = 0;
  return edits.map((edit) => {
    const start = edit.start + shift;
    shift += edit.added - (edit.end - edit.start);
    return { ...edit, start, end: start + edit.added };
  });
}

async function editsBetween(blobs: Readers['blobs'], pairs: [string, string][]): Promise<Edit[][]> {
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
  if (edits.length === 0 || without(theirEdits, made).length > 0) return [];
  // With neither a conflict nor a driver, a commit was left out on purpose.
  const inConflict = touching(without(ownEdits, theirEdits), theirEdits);
  const wasDecided = inConflict.length > 0 || (await attributes.read([path]))(path).keeps;
  return wasDecided ? edits : [];
}

/** From the commit `from` to `to`. */
function changesBetween(readers: Readers, from: string, to: string): Promise<TreeDiff> {
  return readTreeDiff(readers, from, snapshotOf(to));
}

/** One step in which a branch took in `taken`. `before` and `after` are the branch on both sides of it. */
type Step = Record<'before' | 'after' | 'taken' | 'fork', string>;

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
    return [
      { names, fork, taken, blob: landed, edits: ofTheirs },
      { names, fork, taken, blob: old, edits: ofOwn, own: before },
    ];
  });
  return (await Promise.all(read)).flat().filter(({ edits }) => edits.length > 0);
}

function isAlike(a: Edit, b: Edit): boolean {
  return a.hash === b.hash && a.end - a.start === b.end - b.start;
}

/** The branch's own lines may since have been put back, and have landed. */
async function withoutLanded({ store, blobs }: Readers, drop: Drop, tip: string): Promise<Drop> {
  const landed =
    drop.own && (await diffTrees(store, drop.fork, tip)).get(drop.names.settled)?.after;
  if (!landed) return drop;
  const [made = []] = await editsBetween(blobs, [[drop.blob, landed.blob]]);
  return { ...drop, edits: without(drop.edits, made) };
}

/** A branch that is far ahead is often taken in, and mostly with no loss. */
const MOST_COMPARED_FILES = 1_000;

/** What files that stay as they were at `before` would take back of `taken`. */
export function dropsOfOldFiles(readers: Readers, step: Omit<Step, 'after'>): Promise<Drop[]> {
  const { before, taken, fork } = step;
  return readers.cache.load(`old files ${before} ${taken}`, async () => {
    const { size } = await diffTrees(readers.store, fork, taken);
    return size > MOST_COMPARED_FILES ? [] : dropsIn(readers, { ...step, after: before });
  });
}

/** `git stash` leaves a line in the reflog of HEAD, which outlasts the stash. */
async function commitsStashedOn({ store }: Readers): Promise<string[]> {
  const isStash = ({ action, detail }: ReflogEntry): boolean =>
    action === 'reset' && detail === 'moving to HEAD';
  return (await readReflog(store)).filter(isStash).map(({ commit }) => commit);
}

/** Those of the latest merges and rebases, and of the stashes that were popped after them. */
export async function readDrops(
  readers: Readers,
  reflog: ReflogEntry[],
  tip: string,
): Promise<Drop[]> {
  const { store, cache } = readers;
  const moves = reflog.flatMap(({ action, detail, commit: after }, index) => {
    const before = reflog[index + 1]?.commit;
    const hasMerged = detail !== 'Fast-forward';
    return before && COMBINING.test(action) ? [{ before, after, hasMerged }] : [];
  });
  const stashedOn = moves.length > 0 ? await commitsStashedOn(readers) : [];
  const latest = moves
    .filter(({ before, hasMerged }) => hasMerged || stashedOn.includes(before))
    .slice(0, MOST_EVENTS);
  const read = latest.map(async ({ before, after, hasMerged }): Promise<Drop[]> => {
    const [taken] = await mergeBases(store, after, tip);
    const [fork] = taken ? await mergeBases(store, before, taken) : [];
    if (!taken || !fork) return [];
    const step = { before, after, taken, fork };
    const key = `drops ${before} ${after} ${taken}`;
    const ofMerge = hasMerged ? await cache.load(key, () => dropsIn(readers, step)) : [];
    const ofStash = stashedOn.includes(before) ? await dropsOfOldFiles(readers, step) : [];
    return [...ofMerge, ...ofStash.map((drop) => ({ ...drop, isAfterStash: true }))];
  });
  const drops = (await Promise.all(read)).flat();
  return Promise.all(drops.map((drop) => withoutLanded(readers, drop, tip)));
}

/** It merges into the file as it is on the disk, and leaves what was in conflict as it was settled. */
function mergeAgain({ names, fork, taken, own }: Drop): string {
  const copy = (commit: string, path: string, to: string): string =>
    `git cat-file --filters ${quote(`${shortId(commit)}:${path}`)} >"$t/${to}"`;
  return [
    't=$(mktemp -d)',
    copy(fork, names.old, 'base'),
    own ? copy(own, names.own, 'theirs') : copy(taken, names.landed, 'theirs'),
    `git merge-file --ours -- ${quote(names.settled)} "$t/base" "$t/theirs"`,
  ].join(' && ');
}

/** The edits of `drop` that one version of its file still shows. */
function droppedIn(drop: Drop, change: Change | undefined): Edit[] {
  const { hunks = [], renamedTo, baseBlob } = change ?? {};
  const edits = editsOf(renamedTo?.hunks ?? hunks);
  if (drop.own) return drop.edits.filter((own) => !edits.some((edit) => isAlike(own, edit)));
  const hasMoved = baseBlob !== drop.blob;
  const isSame = (one: Edit, edit: Edit): boolean =>
    isAlike(one, edit) && (one.start === edit.start || hasMoved);
  const dropped = edits.filter((edit) => drop.edits.some((one) => isSame(one, edit)));
  if (!drop.isAfterStash) return dropped;
  // The stash's file, taken whole, has none of the change, and lines of its own where it was in conflict.
  const rest = drop.edits.filter((one) => !dropped.some((edit) => isSame(one, edit)));
  const wasConflict = rest.length > 0 && (hasMoved || touching(rest, edits).length === rest.length);
  return wasConflict ? dropped : [];
}

/** The drops that `work` still has. The index and HEAD count too, since a push would undo what has landed. */
export function stillDropped(root: string, { files }: BranchWork, drops: Drop[]): Mishap[] {
  return drops.flatMap((drop): Mishap[] => {
    const change = files.get(drop.names.landed)?.change;
    const versions = [change, ...(drop.own ? [] : (change?.earlier ?? []))];
    const dropped = versions.map((version) => droppedIn(drop, version));
    const lines = dropped.find((edits) => edits.length > 0)?.map((edit) => edit.lines);
    if (!lines) return [];
    const names = { ...drop.names, settled: change?.renamedTo?.path ?? drop.names.settled };
    const isOnDisk = dropped[0]?.length !== 0;
    const way = {
      commit: shortId(drop.own ?? drop.taken),
      command: isOnDisk ? commandIn(root, mergeAgain({ ...drop, names })) : undefined,
    };
    return [
      {
        path: names.settled,
        grade: { kind: 'undoes', reason: 'dropped-in-merge', lines: [lines, []], ...way },
      },
    ];
  });
}

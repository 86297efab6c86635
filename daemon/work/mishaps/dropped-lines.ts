/**
 * `git checkout --ours FILE` settles a conflict, and also drops the other side's lines that had
 * merged cleanly. The next merge then takes them out of the integration branch without a word.
 * In a rebase the same command drops the branch's own lines.
 */

import { quote } from 'shlex';
import { uniqueBy } from '../../../shared/collections.js';
import { type Edit, editsOf, touching, without } from '../../../shared/lines/hunks.js';
import { shortId } from '../../../shared/text.js';
import { mergeBases } from '../../git/base.js';
import { diffTrees } from '../../git/commits.js';
import type { ReflogEntry } from '../../git/reflog.js';
import type { Readers } from '../readers.js';
import type { BranchWork } from '../work.js';
import type { Mishap } from './mishap.js';
import { commandIn, MOST_EVENTS } from './mishap.js';

/** What a merge or a rebase took back of the integration branch's change to one file. */
export interface Drop {
  path: string;
  /** The integration branch's commit before that change, and the one after it. */
  fork: string;
  taken: string;
  /** Against the file at `taken`, whose blob this is. */
  blob: string;
  edits: Edit[];
  /** The branch as it was, where the edits are its own and the file was taken from the integration branch. */
  own?: string;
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

/** `before` and `after` are the branch on both sides of one merge or rebase. */
async function dropsIn(
  readers: Readers,
  before: string,
  after: string,
  taken: string,
): Promise<Drop[]> {
  const { store } = readers;
  const [fork] = await mergeBases(store, before, taken);
  if (!fork || fork === taken) return [];
  const [theirs, mine, result] = await Promise.all([
    diffTrees(store, fork, taken),
    diffTrees(store, fork, before),
    diffTrees(store, taken, after),
  ]);
  const read = Array.from(theirs, async ([path, change]): Promise<Drop[]> => {
    const [old, landed] = [change.before?.blob, change.after?.blob];
    const settled = (result.get(path) ?? change).after?.blob;
    if (!old || !landed || !settled) return [];
    const versions = { old, landed, settled, own: mine.get(path)?.after?.blob ?? old };
    const [ofTheirs, ofOwn] = await Promise.all([
      theirsDropped(readers, versions),
      ownDropped(readers, path, versions),
    ]);
    return [
      { path, fork, taken, blob: landed, edits: ofTheirs },
      { path, fork, taken, blob: old, edits: ofOwn, own: before },
    ];
  });
  return (await Promise.all(read)).flat().filter(({ edits }) => edits.length > 0);
}

function isAlike(a: Edit, b: Edit): boolean {
  return a.hash === b.hash && a.end - a.start === b.end - b.start;
}

/** The branch's own lines may since have been put back, and have landed. */
async function withoutLanded({ store, blobs }: Readers, drop: Drop, tip: string): Promise<Drop> {
  const landed = drop.own && (await diffTrees(store, drop.fork, tip)).get(drop.path)?.after;
  if (!landed) return drop;
  const [made = []] = await editsBetween(blobs, [[drop.blob, landed.blob]]);
  return { ...drop, edits: without(drop.edits, made) };
}

export async function readDrops(
  readers: Readers,
  reflog: ReflogEntry[],
  tip: string,
): Promise<Drop[]> {
  const steps = reflog.flatMap(({ action, detail, commit }, index) => {
    const before = reflog[index + 1]?.commit;
    return before && COMBINING.test(action) && detail !== 'Fast-forward'
      ? [{ before, commit }]
      : [];
  });
  const read = steps.slice(0, MOST_EVENTS).map(async ({ before, commit }) => {
    const [taken] = await mergeBases(readers.store, commit, tip);
    if (!taken) return [];
    return readers.cache.load(`drops ${before} ${commit} ${taken}`, () =>
      dropsIn(readers, before, commit, taken),
    );
  });
  const drops = (await Promise.all(read)).flat();
  return Promise.all(drops.map((drop) => withoutLanded(readers, drop, tip)));
}

/** It merges into the file as it is on the disk, and leaves what was in conflict as it was settled. */
function mergeAgain({ path, fork, taken, own = taken }: Drop): string {
  const copy = (commit: string, name: string): string =>
    `git cat-file --filters ${quote(`${shortId(commit)}:${path}`)} >"$t/${name}"`;
  const merge = `git merge-file --ours -- ${quote(path)} "$t/base" "$t/theirs"`;
  return ['t=$(mktemp -d)', copy(fork, 'base'), copy(own, 'theirs'), merge].join(' && ');
}

/** The drops that `work` still has. */
export function stillDropped(root: string, { files }: BranchWork, drops: Drop[]): Mishap[] {
  const mishaps = drops.flatMap((drop): Mishap[] => {
    const { hunks = [], baseBlob } = files.get(drop.path)?.change ?? {};
    const edits = editsOf(hunks);
    const isDropped = (edit: Edit): boolean =>
      drop.edits.some(
        (one) => isAlike(one, edit) && (one.start === edit.start || baseBlob !== drop.blob),
      );
    const isAbsent = (own: Edit): boolean => !edits.some((edit) => isAlike(own, edit));
    const lines = (drop.own ? drop.edits.filter(isAbsent) : edits.filter(isDropped)).map(
      (edit) => edit.lines,
    );
    if (lines.length === 0) return [];
    const way = {
      commit: shortId(drop.own ?? drop.taken),
      command: commandIn(root, mergeAgain(drop)),
    };
    return [
      {
        path: drop.path,
        grade: { kind: 'undoes', reason: 'dropped-in-merge', lines: [lines, []], ...way },
      },
    ];
  });
  return uniqueBy(mishaps, ({ path }) => path);
}

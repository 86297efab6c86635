/** git has the last word, where both sides are in one clone and the rule for lines is in doubt. */

import { type Pair, uniqueBy } from '../../../shared/collections.js';
import type { Judgement } from '../../../shared/detectors/detector.js';
import { lines } from '../../../shared/detectors/lines.js';
import { tree } from '../../../shared/detectors/tree.js';
import type { Grade, GradeReason } from '../../../shared/overlap-kinds.js';
import type { Change } from '../../../shared/presence.js';
import type { Problem } from '../../../shared/status.js';
import { namesOf, type Work, type WorkFile } from '../../../shared/work.js';
import type { Conflict } from '../../git/merge-tree.js';
import { narrowedSnapshot, type Snapshot } from '../../work/snapshot.js';
import type { Judged, Pairing } from './compare-by-rule.js';
import { type CloneFacts, knownAgainst, PENDING, type Piece } from './piece.js';

/** What the rule knows as well as git does, for two changes from one base. */
const CERTAIN: (GradeReason | undefined)[] = [undefined, 'both-added', 'binary'];

const SEVERAL_BASES: Problem = {
  message:
    'A branch has several merge bases with the integration branch, or builds on another copy of it, and git cannot try that merge here, so conflicts may be missed.',
  fix: 'Merge the integration branch into it, or install git 2.39 or later.',
};

function isAboutMerging({ detector }: Judgement): boolean {
  return detector === lines.name || detector === tree.name;
}

function hasFile({ files }: Work, test: (change: Change) => unknown): boolean {
  return [...files.values()].some(({ change }) => change && test(change));
}

function movesDirectory(mover: Work, other: Work): boolean {
  const empties = hasFile(mover, ({ renamedTo }) => renamedTo?.emptied);
  return empties && hasFile(other, ({ kind }) => kind === 'added');
}

/** The work's changes are then not all that git would merge: it has several bases, or one on a copy that has diverged. */
function needsWholeMerge([piece, other]: Pair<Piece>, [a, b]: Pair<Work>): boolean {
  return other.origin === 'integration' && (piece.hasSeveralBases || a.base !== b.base);
}

function isInDoubt(pieces: Pair<Piece>, [a, b]: Pair<Work>, judgements: Judgement[]): boolean {
  if (needsWholeMerge(pieces, [a, b])) return true;
  const merging = judgements.filter(isAboutMerging);
  if (merging.some(({ grade }) => grade.kind === 'same-file' || !CERTAIN.includes(grade.reason)))
    return true;
  // Pairs of branches grow with the square of their number, so for them the rule carries lines across.
  const hasWorktree = pieces.some(({ origin }) => origin === 'worktree');
  if (merging.length > 0 && a.base !== b.base && hasWorktree) return true;
  return movesDirectory(a, b) || movesDirectory(b, a);
}

/** git merged a stand-in for the file, or left out its driver. */
function isUnread(file: WorkFile, { snapshots = [] }: Piece): boolean {
  const isStoodIn = (path: string): boolean =>
    snapshots.some(({ files }) => files.get(path)?.after?.knownBy);
  return file.change?.merge === 'custom' || namesOf(file).some(isStoodIn);
}

/**
 * Edits that merge in pairs also merge in turn. A rename may not: git pairs the names anew once the
 * integration branch's later change to the file is there, which neither side has yet.
 */
function dependsOnLanding({ clone, pieces }: Pairing, { files }: Judgement): boolean {
  const isBehind = (piece: Piece): boolean => {
    const changed = knownAgainst(clone, piece)?.landed.outline.files;
    return files.flatMap(namesOf).some((name) => changed?.has(name));
  };
  return files.some(({ change }) => change?.renamed) && pieces.every(isBehind);
}

/** From the older base, git may take the deletion for a rename to a file that main has added, and may since have removed. */
function deletesWhatBothBasesHave([a, b]: Pair<Work>, { grade, files }: Judgement): boolean {
  const isOneVersion = files[0].change?.baseBlob === files[1].change?.baseBlob;
  return grade.reason === 'edit-against-delete' && a.base !== b.base && isOneVersion;
}

/** Main and the newer side have both reverted a file to what the older side starts from. A merge of the two alone passes over that. */
export function startsFromLanded({ clone, pieces }: Pairing, { files }: Judgement): boolean {
  return ([0, 1] as const).some((side) => {
    const { path, change } = files[side];
    if (!change?.digest || change.digest !== files[1 - side]?.change?.baseBlob) return false;
    const other = pieces[1 - side] as Piece;
    if (!clone.isAncestor(other.work.base, pieces[side].work.base)) return false;
    return knownAgainst(clone, pieces[side])?.unlanded.files.has(path) === false;
  });
}

function corrected(judgement: Judgement, stops: boolean): Judgement[] {
  const { kind, reason, maybeSame: _, ...rest } = judgement.grade;
  if (stops === (kind === 'conflict') && kind !== 'same-file') return [judgement];
  if (!stops && judgement.detector === tree.name) return [];
  const { renamedTo, lines, ranges } = rest;
  const known =
    renamedTo === undefined ? { lines, ranges } : { ...rest, reason: 'renamed' as const };
  return [{ ...judgement, grade: { ...known, kind: stops ? 'conflict' : 'apart' } }];
}

/** For a conflict that the rule has not seen. */
function unforeseen(conflict: Conflict, works: Pair<Work>, hasOneBase: boolean): Judgement[] {
  const [mine, theirs] = works.map(({ files }) =>
    [...files.values()].find((file) => namesOf(file).some((name) => conflict.includes(name))),
  );
  // A side that only carries the integration branch's commits has no part in the other's conflict with those.
  if (!(mine && theirs) && !hasOneBase) return [];
  const { path, hidden } = mine ?? theirs ?? { path: conflict[0] ?? '' };
  const absent = { path, ...(hidden && { hidden }) };
  const files: Pair<WorkFile> = [mine ?? absent, theirs ?? absent];
  return [{ detector: lines.name, files, grade: { kind: 'conflict' } }];
}

/** `works` are what the rule has compared. Where git cannot tell, its judgements stand. */
export function withGitsVerdict(pairing: Pairing, works: Pair<Work>, judgements: Judged): Judged {
  const { clone, pieces } = pairing;
  const [a, b] = pieces;
  if (judgements === PENDING) return PENDING;
  if (!a.snapshots || !b.snapshots || !isInDoubt(pieces, works, judgements)) return judgements;
  const met = new Set(judgements.flatMap(({ files }) => files.flatMap(namesOf)));
  // An edit to another file then asks git nothing.
  const narrowed = (snapshots: Snapshot[], { hasSeveralBases }: Piece): Snapshot[] =>
    hasSeveralBases ? snapshots : snapshots.map((snapshot) => narrowedSnapshot(snapshot, met));
  const conflicts = clone.merge(pieces, [narrowed(a.snapshots, a), narrowed(b.snapshots, b)]);
  if (conflicts === undefined && needsWholeMerge(pieces, works))
    pairing.gaps.push({ ...SEVERAL_BASES, of: a.key, with: new Set([b.key]) });
  if (conflicts === undefined || conflicts === PENDING) return conflicts ?? judgements;
  const stopsOn = new Set(conflicts.flat());
  const foreseen = new Set<string>();
  const regraded = judgements.flatMap((judgement) => {
    if (!isAboutMerging(judgement)) return [judgement];
    const names = judgement.files.flatMap(namesOf);
    for (const name of names) foreseen.add(name);
    if (isUnread(judgement.files[0], a) || isUnread(judgement.files[1], b)) return [judgement];
    const stops = names.some((name) => stopsOn.has(name));
    const mayStopInTurn = (): boolean =>
      (judgement.grade.kind === 'same-file' && dependsOnLanding(pairing, judgement)) ||
      startsFromLanded(pairing, judgement) ||
      (b.origin !== 'integration' && deletesWhatBothBasesHave(works, judgement));
    return !stops && mayStopInTurn() ? [judgement] : corrected(judgement, stops);
  });
  const missed = conflicts.filter((conflict) => !conflict.some((path) => foreseen.has(path)));
  const distinct = uniqueBy(missed, ([path]) => path);
  const hasOneBase = b.origin === 'integration' || works[0].base === works[1].base;
  return regraded.concat(distinct.flatMap((one) => unforeseen(one, works, hasOneBase)));
}

/** For the sides that git cannot be asked about, the rule follows the clone's settings. */
export function underSettings({ merging }: CloneFacts, judgement: Judgement): Judgement[] {
  const { reason, renamedTo } = judgement.grade;
  if (reason === 'directory-moved') {
    return merging.followsRenames && merging.stopsAtMovedDirectories ? [judgement] : [];
  }
  if (merging.followsRenames || renamedTo === undefined) return [judgement];
  const isEdited = judgement.files.some(({ change }) => change?.kind === 'modified');
  const grade: Grade = { kind: 'conflict', reason: 'edit-against-delete' };
  return isEdited ? [{ ...judgement, grade }] : [];
}

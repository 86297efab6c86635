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
import { type Asked, type CloneFacts, PENDING, type Piece } from './piece.js';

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
 * Two that merge with each other may stop as they land, if one lacks some of the target's commits:
 * git then pairs renames anew, and starts from other versions of files.
 */
function conflictsInTurn(
  { clone, pieces }: Pairing,
  snapshots: Pair<Snapshot[]>,
): Asked<Conflict[]> {
  if (pieces[1].origin === 'integration') return [];
  const againsts = pieces.map((piece) => clone.against(piece));
  if (!againsts.every((against) => against !== PENDING)) return PENDING;
  const tip = againsts.find((against) => against?.landed.outline.files.size)?.landed.tip;
  return tip === undefined ? [] : clone.merge(pieces, snapshots, tip);
}

function isNamedIn(conflicts: Conflict[]): (judgement: Judgement) => boolean {
  const paths = new Set(conflicts.flat());
  return ({ files }) => files.flatMap(namesOf).some((name) => paths.has(name));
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

function allUnforeseen(conflicts: Conflict[], works: Pair<Work>, hasOneBase: boolean): Judgement[] {
  const distinct = uniqueBy(conflicts, ([path]) => path);
  return distinct.flatMap((one) => unforeseen(one, works, hasOneBase));
}

/** For work that has all of the other's. On a newer base, it has two merge bases once that one has landed. */
export function verdictOnContained(pairing: Pairing, works: Pair<Work>): Judged {
  const [a, b] = pairing.pieces;
  const landApart = a.work.base !== b.work.base && !a.isCopy && !b.isCopy;
  if (!landApart || !a.snapshots || !b.snapshots) return [];
  const narrowed = (snapshots: Snapshot[]): Snapshot[] =>
    snapshots.map((snapshot) => narrowedSnapshot(snapshot, new Set()));
  const conflicts = conflictsInTurn(pairing, [narrowed(a.snapshots), narrowed(b.snapshots)]);
  return conflicts === PENDING ? PENDING : allUnforeseen(conflicts ?? [], works, true);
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
  const snapshots: Pair<Snapshot[]> = [narrowed(a.snapshots, a), narrowed(b.snapshots, b)];
  const conflicts = clone.merge(pieces, snapshots);
  if (conflicts === undefined && needsWholeMerge(pieces, works))
    pairing.gaps.push({ ...SEVERAL_BASES, of: a.key, with: new Set([b.key]) });
  if (conflicts === undefined || conflicts === PENDING) return conflicts ?? judgements;
  const isForGit = (one: Judgement): boolean =>
    isAboutMerging(one) && !isUnread(one.files[0], a) && !isUnread(one.files[1], b);
  const stopsAtOnce = isNamedIn(conflicts);
  const isOverruled = (one: Judgement): boolean =>
    isForGit(one) && ['conflict', 'same-file'].includes(one.grade.kind) && !stopsAtOnce(one);
  const later = judgements.some(isOverruled) ? conflictsInTurn(pairing, snapshots) : [];
  if (later === PENDING) return PENDING;
  const stopsLater = isNamedIn(later ?? []);
  const regraded = judgements.flatMap((one) => {
    if (!isForGit(one)) return [one];
    if (!isOverruled(one)) return corrected(one, stopsAtOnce(one));
    return later ? corrected(one, stopsLater(one)) : [one];
  });
  const foreseen = new Set(
    judgements.filter(isAboutMerging).flatMap(({ files }) => files.flatMap(namesOf)),
  );
  const missed = conflicts.filter((conflict) => !conflict.some((path) => foreseen.has(path)));
  const hasOneBase = b.origin === 'integration' || works[0].base === works[1].base;
  return regraded.concat(allUnforeseen(missed, works, hasOneBase));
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

/** Trials' verdicts beside the work as it is now. A break stands until a later trial passes. */

import { uniqueBy } from '../../../shared/collections.js';
import { INTEGRATION } from '../../../shared/gaps.js';
import type { SharedTrial } from '../../../shared/presence.js';
import type { Trial, WorkVersion } from '../../../shared/trials.js';
import type { WorkFile } from '../../../shared/work.js';
import { hasBlamedFile, hasLostMend, mendOf } from './mends.js';
import {
  type CloneFacts,
  isInWorktreeOf,
  isUnlanded,
  keyOfWholeLoan,
  type Piece,
  pieceFor,
  unlandedOf,
  versionOf,
} from './piece.js';

/** A trial of this machine's or of a teammate's, beside the work as it is now. */
export interface Tried {
  result: Trial['result'];
  at: number;
  sides: Omit<WorkVersion, 'version'>[];
  /** For each side, unless it has landed or gone. */
  pieces: (Piece | undefined)[];
  /** Nothing that it was about has changed. */
  isCurrent: boolean;
  /** It was on commits of a copy of the target, which the copy that now counts lacks. */
  isOnOtherCopy?: boolean;
  own?: Trial;
  /** The teammate who ran it. */
  member?: string;
  /** For a pass: the breaks from other machines that it ends. */
  mends?: Tried[];
}

type Published = SharedTrial & { member: string };

interface Known {
  clone: CloneFacts;
  all: Piece[];
  unlanded: Piece[];
}

export function isFailure({ result }: Tried): boolean {
  return result === 'breaks' || result === 'fails-alone';
}

export function includesAll({ pieces }: Tried, keys: string[]): boolean {
  return keys.every((key) => key === INTEGRATION || pieces.some((piece) => piece?.key === key));
}

/** Of the pieces that are left, and of the work that they have borrowed as it is now. */
export function keysOf({ pieces }: Pick<Tried, 'pieces'>): Set<string> {
  const keys = pieces.flatMap((piece) => piece && [piece.key, keyOfWholeLoan(piece)]);
  return new Set(keys.filter((key) => key !== undefined));
}

export function isWithin(some: Pick<Tried, 'pieces'>, all: Pick<Tried, 'pieces'>): boolean {
  const keys = keysOf(all);
  return [...keysOf(some)].every((key) => keys.has(key));
}

export function areOfSameWork(a: Pick<Tried, 'pieces'>, b: Pick<Tried, 'pieces'>): boolean {
  return isWithin(a, b) && isWithin(b, a);
}

/** The sides that are not their work as it is now. */
export function differingSides(sides: WorkVersion[], pieces: Piece[]): WorkVersion[] {
  return sides.filter((side) => {
    const piece = pieceFor(pieces, side);
    return piece !== undefined && versionOf(piece) !== side.version;
  });
}

/** Whether `later` had only what is pushed of some work, of which `earlier` had all. */
export function hadLess(later: Pick<Tried, 'sides' | 'pieces' | 'own'>, earlier: Tried): boolean {
  const wasWhole = (piece: Piece | undefined): boolean =>
    earlier.sides.some(({ pushed }, place) => !pushed && earlier.pieces[place] === piece);
  const isLess = later.sides.some(({ pushed }, place) => pushed && wasWhole(later.pieces[place]));
  return later.own?.isPartial === true && isLess;
}

/** Work goes along when its branch is renamed or pushed under another name or, uncommitted, when its worktree changes branch. */
function movedOn(pieces: Piece[], trial: Trial, side: WorkVersion): Piece | undefined {
  const place = trial.sides.indexOf(side);
  const having = pieces.filter(({ work }) => work.files.has(trial.paths[place] ?? ''));
  return (
    having.find((piece) => piece.checkout && isInWorktreeOf(piece, side)) ??
    having.find((piece) => versionOf(piece) === side.version) ??
    having.find((piece) => trial.result === 'breaks' && hasBlamedFile(piece, trial, place))
  );
}

/** The work has gone on since a pass, and may have lost the mend. Only the machine that found the break knows its files. */
function mayKeepMend(broken: Tried, pass: Tried): boolean {
  if (!broken.own) return !broken.isCurrent;
  const mend = mendOf(broken.own, broken.pieces);
  const hasChanged = mend.some((paths) => Array.isArray(paths) && paths.length > 0);
  return hasChanged && pass.at >= (broken.own.backAt ?? 0);
}

/** By a pass on another machine. */
function isMendedBy(broken: Tried, later: Tried): boolean {
  return (
    broken.result === 'breaks' &&
    later.result === 'passes' &&
    later.at >= broken.at &&
    later.member !== broken.member &&
    !later.own?.isTyped &&
    !hadLess(later, broken) &&
    (later.isCurrent || mayKeepMend(broken, later)) &&
    areOfSameWork(broken, later)
  );
}

/** What is only in its author's worktree is no part of what was tried. */
function isStillPushed(all: Piece[], { branch, pushed }: Tried['sides'][number]): boolean {
  const isAtThatCommit = (piece: Piece): boolean =>
    piece.branch === branch && piece.lineage?.head === pushed;
  return pushed !== undefined && all.some(isAtThatCommit);
}

/** What is left on its branch then is other work. */
function hasLanded({ clone, all }: Known, { pushed }: Tried['sides'][number]): boolean {
  const isCommitted = ({ change }: WorkFile): boolean =>
    !change || change.firstCommit !== undefined;
  const isSquashed = (piece: Piece): boolean =>
    piece.lineage?.head === pushed &&
    ![...unlandedOf(clone, piece).files.values()].some(isCommitted);
  return pushed !== undefined && (clone.hasLanded(pushed) || all.some(isSquashed));
}

/** Nothing while its mend holds. */
function triedHere(known: Known, trial: Trial): Tried[] {
  const { clone, all, unlanded } = known;
  const { result, at, sides, mend } = trial;
  const pieces = sides.map((side) =>
    hasLanded(known, side)
      ? undefined
      : (pieceFor(unlanded, side) ?? movedOn(unlanded, trial, side)),
  );
  const isOfSidesAlone = result === 'fails-alone' || (result === 'breaks' && sides.length > 1);
  const isUnmended = result === 'breaks' && !mend;
  const isCurrent = sides.every((side, place) => {
    const piece = pieces[place];
    if (!piece || (!isOfSidesAlone && clone.targetOf(piece)?.head !== trial.target)) return false;
    return versionOf(piece) === side.version || (isUnmended && isStillPushed(all, side));
  });
  if (mend && !isCurrent && !hasLostMend(clone, trial, pieces)) return [];
  const [first] = pieces;
  const isOnOtherCopy =
    !isOfSidesAlone &&
    first &&
    clone.hasLanded(trial.target) &&
    !clone.isAncestor(trial.target, clone.targetOf(first)?.head);
  return [{ result, at, sides, pieces, isCurrent, isOnOtherCopy, own: trial }];
}

function triedByTeammate(known: Known, { isStale, ...trial }: Published): Tried[] {
  const { all, unlanded } = known;
  const pieces = trial.sides.map((side) =>
    hasLanded(known, side) ? undefined : pieceFor(unlanded, side),
  );
  if (pieces.includes(undefined) && !isStale) return [];
  const isAsTried = (side: Tried['sides'][number], place: number): boolean =>
    !side.pushed || (isStillPushed(all, side) && pieces[place]?.lineage?.head === side.pushed);
  return [{ ...trial, pieces, isCurrent: !isStale && trial.sides.every(isAsTried) }];
}

function publishedWith({ teammate, member, entries }: Piece): Published[] {
  const trials = teammate ? entries.flatMap(({ info }) => info.trials ?? []) : [];
  return trials.map((trial) => ({ ...trial, member }));
}

/** The newest first, and without the breaks that another machine has since seen pass. */
export function triedAmong(clone: CloneFacts, all: Piece[]): Tried[] {
  const published = uniqueBy(all.flatMap(publishedWith), ({ member, at }) => member + at);
  if (clone.trials.length + published.length === 0) return [];
  const known = { clone, all, unlanded: all.filter((piece) => isUnlanded(clone, piece)) };
  const tried = [
    ...clone.trials.flatMap((trial) => triedHere(known, trial)),
    ...published.flatMap((trial) => triedByTeammate(known, trial)),
  ];
  for (const later of tried) later.mends = tried.filter((one) => isMendedBy(one, later));
  const mended = new Set(tried.flatMap(({ mends = [] }) => mends));
  return tried.filter((one) => !mended.has(one)).sort((a, b) => b.at - a.at);
}

/** The trial that the piece as it is now fails with no other work to blame, whatever it passes with. */
export function failureAlone(tried: Tried[], piece: Piece | undefined): Tried | undefined {
  return tried.find(
    ({ result, isCurrent, pieces }) =>
      result === 'fails-alone' && isCurrent && pieces.includes(piece),
  );
}

/** Only this machine's own count, since a teammate's command may check less. So may a typed one, beside a break. */
export function passesIn(tried: Tried[]): Tried[] {
  const isOutranked = (pass: Tried): boolean =>
    tried.some(
      (one) =>
        one.result === 'breaks' && one.own?.command !== pass.own?.command && isWithin(one, pass),
    );
  return tried.filter(
    (one) =>
      one.result === 'passes' && one.isCurrent && one.own && !(one.own.isTyped && isOutranked(one)),
  );
}

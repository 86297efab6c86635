/** Trials' verdicts beside the work as it is now. A break stands until a later trial passes. */

import { uniqueBy } from '../../../shared/collections.js';
import { INTEGRATION } from '../../../shared/gaps.js';
import type { Trial, WorkVersion } from '../../../shared/trials.js';
import {
  type CloneFacts,
  isInWorktreeOf,
  isUnlanded,
  keyOfWholeLoan,
  knownAgainst,
  type Piece,
  pieceFor,
  versionOf,
} from './piece.js';

const MOST_DIGESTS = 200;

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
  /** For a teammate's pass: the breaks of this machine's that it ends. */
  mends?: Tried[];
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

/** What a piece makes of a file, whatever its base. */
export function digestIn({ work }: Piece, path = ''): string | undefined {
  const change = work.files.get(path)?.change;
  return change && (change.digest ?? change.kind);
}

export function digestsOf(piece: Piece): Record<string, string> {
  const paths = [...piece.work.files.keys()].slice(0, MOST_DIGESTS);
  return Object.fromEntries(paths.map((path) => [path, digestIn(piece, path) ?? '']));
}

/** Whether the file that a trial blamed on its side at `place` is in `piece` as it was then. */
export function hasBlamedFile(piece: Piece, { paths, digests }: Trial, place: number): boolean {
  return digests !== undefined && digestIn(piece, paths[place]) === digests[place];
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

/** A side that was stashed looks like one that has landed or was given up. */
function hasSideBack({ own, pieces }: Tried): boolean {
  const isBack = (place: number): unknown => pieces[place]?.work.files.has(own?.paths[place] ?? '');
  return own?.mendedWithout?.some(isBack) ?? false;
}

/** Whether some of what changed between a break and its pass is as it broke again, in its work or as it has landed. */
function hasLostMend(clone: CloneFacts, { own, pieces }: Tried): boolean {
  const landed = pieces.map((piece) => piece && knownAgainst(clone, piece)?.landed.diff.entries);
  return (own?.mend ?? []).some((files, place) => {
    const piece = pieces[place];
    if (files && piece && versionOf(piece) === own?.sides[place]?.version) return true;
    return Object.entries(files ?? {}).some(
      ([path, digest]) =>
        (piece && digestIn(piece, path) === digest) ||
        landed.some((entries) => entries?.get(path)?.after?.blob === digest),
    );
  });
}

/** For each side of this machine's break: its files of then that have changed. Null for one that is the same, or gone. */
export function changedSince({ own, pieces }: Tried): NonNullable<Trial['mend']> {
  return pieces.map((piece, place) => {
    if (!piece || versionOf(piece) === own?.sides[place]?.version) return null;
    const files = Object.entries(own?.files?.[place] ?? {});
    return Object.fromEntries(files.filter(([path, digest]) => digestIn(piece, path) !== digest));
  });
}

/** The work has gone on since a pass, and may have lost the mend. Only the machine that found the break knows its files. */
function mayKeepMend(broken: Tried, pass: Tried): boolean {
  if (!broken.own) return !broken.isCurrent;
  const hasChanged = changedSince(broken).some((files) => Object.keys(files ?? {}).length > 0);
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

/** The newest first, and without the breaks that another machine has since seen pass. */
export function triedAmong(clone: CloneFacts, all: Piece[]): Tried[] {
  const published = all.flatMap(({ teammate, member, entries }) =>
    teammate
      ? entries.flatMap(({ info }) => info.trials ?? []).map((trial) => ({ ...trial, member }))
      : [],
  );
  if (clone.trials.length + published.length === 0) return [];
  const unlanded = all.filter((piece) => isUnlanded(clone, piece));
  // What is only in its author's worktree is no part of what was tried.
  const isStillPushed = ({ branch, pushed }: Tried['sides'][number]): boolean =>
    pushed !== undefined &&
    all.some((piece) => piece.branch === branch && piece.lineage?.head === pushed);
  const own = clone.trials.map((trial): Tried => {
    const { result, at, sides } = trial;
    const pieces = sides.map((side) => pieceFor(unlanded, side) ?? movedOn(unlanded, trial, side));
    const isOfSidesAlone = result === 'fails-alone' || (result === 'breaks' && sides.length > 1);
    const isUnmended = result === 'breaks' && !trial.mendedWithout;
    const isCurrent = sides.every((side, place) => {
      const piece = pieces[place];
      if (!piece || (!isOfSidesAlone && clone.targetOf(piece)?.head !== trial.target)) return false;
      return versionOf(piece) === side.version || (isUnmended && isStillPushed(side));
    });
    const [first] = pieces;
    const isOnOtherCopy =
      !isOfSidesAlone &&
      first &&
      clone.hasLanded(trial.target) &&
      !clone.isAncestor(trial.target, clone.targetOf(first)?.head);
    return { result, at, sides, pieces, isCurrent, isOnOtherCopy, own: trial };
  });
  const theirs = uniqueBy(published, ({ member, at }) => member + at).flatMap(
    ({ isStale, ...trial }): Tried[] => {
      const pieces = trial.sides.map((side) => pieceFor(unlanded, side));
      const isCurrent =
        !isStale &&
        trial.sides.every(
          (side, place) =>
            !side.pushed || (isStillPushed(side) && pieces[place]?.lineage?.head === side.pushed),
        );
      return pieces.includes(undefined) && !isStale ? [] : [{ ...trial, pieces, isCurrent }];
    },
  );
  const isOpen = (one: Tried): boolean =>
    one.isCurrent || !one.own?.mendedWithout || hasSideBack(one) || hasLostMend(clone, one);
  const open = own.filter(isOpen);
  for (const pass of theirs) pass.mends = open.filter((one) => isMendedBy(one, pass));
  const tried = [...open, ...theirs].sort((a, b) => b.at - a.at);
  return tried.filter((one) => !tried.some((later) => isMendedBy(one, later)));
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

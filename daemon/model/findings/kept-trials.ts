/** Which verdicts this machine keeps, and which of them it tells teammates. */

import { areSame } from '../../../shared/collections.js';
import { LOCAL } from '../../../shared/gaps.js';
import { LIMITS } from '../../../shared/limits.js';
import type { SharedTrial } from '../../../shared/presence.js';
import { TIMING } from '../../../shared/timing.js';
import type { Trial } from '../../../shared/trials.js';
import { mendOf } from './mends.js';
import { type Piece, pieceFor } from './piece.js';
import { areOfSameWork, hadLess, isWithin, keysOf, type Tried } from './tried.js';

/**
 * `trials` under the names that their work has now, which it keeps when its worktree goes.
 * A teammate's pass is remembered, and a break whose files have come back is mended no more.
 */
export function followedTrials(trials: readonly Trial[], tried: Tried[], now: number): Trial[] {
  const mended = tried.flatMap(({ mends = [] }) => mends);
  return trials.map((trial) => {
    const ended = mended.find(({ own }) => own === trial);
    if (ended && !trial.mend) return asMended(trial, ended);
    const { pieces } = tried.find(({ own }) => own === trial) ?? {};
    if (!pieces) return trial;
    // A pushed branch may only be as last fetched.
    if (trial.mend && !pieces.some((piece) => piece?.origin === 'pushed'))
      return { ...trial, mend: undefined, backAt: now };
    const sides = trial.sides.map((side, place) => {
      const piece = pieces[place];
      const isRenamed = piece && piece.branch !== side.branch;
      return isRenamed ? { ...side, key: piece.key, branch: piece.branch } : side;
    });
    return areSame(sides, trial.sides) ? trial : { ...trial, sides };
  });
}

function asMended(trial: Trial, { pieces }: Tried): Trial {
  return { ...trial, mend: mendOf(trial, pieces) };
}

/** This machine's trials with `fresh` in front, and without those that it replaces. */
export function withTrial(
  trials: readonly Trial[],
  tried: Tried[],
  fresh: Trial,
  pieces: Piece[],
): Trial[] {
  const { sides } = fresh;
  const now = { sides, pieces: sides.map((side) => pieceFor(pieces, side)), own: fresh };
  const hasPassed = fresh.result === 'passes';
  // A third side may be what makes it pass. Another command says nothing, unless it is the project's, on newer files.
  const mends = (old: Tried): boolean =>
    old.result === 'breaks' &&
    hasPassed &&
    !old.isOnOtherCopy &&
    areOfSameWork(old, now) &&
    (old.own?.command === fresh.command || (!old.isCurrent && !fresh.isTyped));
  const isReplaced = (old: Tried): boolean => {
    const isSame = areOfSameWork(old, now);
    if (old.result === 'breaks')
      return isSame && (fresh.result === 'breaks' || (old.isCurrent && mends(old)));
    // A build can depend on more than its files, so no pass outlasts a failure of a part of it.
    const isInDoubt = old.result === 'passes' && !hasPassed && old.own?.command === fresh.command;
    return isSame || (isInDoubt && isWithin(now, old)) || (!old.isCurrent && isWithin(old, now));
  };
  const outranks = (old: Tried): boolean =>
    old.result === 'fails-alone' && old.isCurrent && !old.own?.isTyped && isWithin(old, now);
  if (hasPassed && fresh.isTyped && tried.some(outranks)) return [...trials];
  const isRecent = (old: Tried): boolean =>
    keysOf(old).size > 0 || fresh.at - old.at < TIMING.pushedKept;
  const whatStays = (old: Tried): Trial[] => {
    if (!old.own) return [];
    if (hasPassed && hadLess(now, old)) return [old.own];
    if (!isReplaced(old)) return [mends(old) ? asMended(old.own, old) : old.own];
    // The files that failed may come back, as when a mend is stashed.
    return old.result === 'fails-alone' && !old.isCurrent ? [asMended(old.own, old)] : [];
  };
  const kept = tried.filter(isRecent).flatMap(whatStays);
  const breaksFirst = kept.toSorted(
    (a, b) => Number(b.result === 'breaks') - Number(a.result === 'breaks'),
  );
  // Of a target that fails, there is no work to say it of.
  const added = sides.length > 0 ? [fresh] : [];
  const mended = trials.filter(
    (old) =>
      old.mend && fresh.at - old.at < TIMING.pushedKept && !tried.some(({ own }) => own === old),
  );
  return [...added, ...breaksFirst, ...mended].slice(0, LIMITS.trialsKept);
}

/** A local branch is nothing that teammates know of. A break outlasts the landing of a side. */
function isOfKnownWork({ result, sides, pieces }: Tried): boolean {
  const isKnown = (piece: Piece | undefined, place: number): boolean =>
    piece ? piece.origin !== 'local' : result === 'breaks' && !sides[place]?.key.startsWith(LOCAL);
  return pieces.some(Boolean) && pieces.every(isKnown);
}

/** Those with a pushed branch, whose author may be a teammate. */
export function trialsToShare(tried: Tried[]): SharedTrial[] {
  const shared = tried.filter(isOfKnownWork).flatMap((one): SharedTrial[] => {
    const { own, result, at, sides, isCurrent } = one;
    const counts = result === 'breaks' || (result === 'passes' && !own?.isTyped && !own?.isPartial);
    if (!own || !counts || !sides.some(({ pushed }) => pushed)) return [];
    const named = sides
      .slice(0, LIMITS.trialSidesShared)
      .map(({ key, branch, pushed }) => ({ key, branch, pushed }));
    return [{ result, at: own.backAt ?? at, sides: named, isStale: isCurrent ? undefined : true }];
  });
  return shared.slice(0, LIMITS.trialsShared);
}

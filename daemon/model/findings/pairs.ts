/** Which pieces of work have to be compared, out of the many pairs that have nothing in common. */
import { ensure, type Pair } from '../../../shared/collections.js';
import { DETECTORS } from '../../../shared/detectors/all.js';
import { filesByKey, filesBySoughtKey } from '../../../shared/detectors/keys.js';
import { LIMITS } from '../../../shared/limits.js';
import type { Work } from '../../../shared/work.js';
import type { Piece } from './piece.js';

export interface Pairs {
  /** Each once, with the earlier of `pieces` first. */
  pairs: [Piece, Piece][];
  /** Some key is shared by too many to compare them all. */
  crowded: boolean;
}

type KeysOf = (piece: Piece) => Iterable<string>;

/** Every pair that has one of `focus` in it. That is few enough to try them all. */
export function pairsWith(focus: Piece[], pieces: Piece[]): [Piece, Piece][] {
  const left = new Set(pieces);
  return focus.flatMap((one) => {
    left.delete(one);
    return Array.from(left, (other): Pair<Piece> => [one, other]);
  });
}

/** Those that share a detector's key or an unlanded commit. */
export function pairsThatMeet(pieces: Piece[], workOf: (piece: Piece) => Work): Pairs {
  const partners = pieces.map(() => new Set<number>());
  let crowded = false;
  const meet = (offers: KeysOf, seeks: KeysOf): void => {
    const offered = new Map<string, number[]>();
    for (const [index, piece] of pieces.entries()) {
      for (const key of offers(piece)) ensure(offered, key, () => []).push(index);
    }
    for (const [index, piece] of pieces.entries()) {
      for (const key of seeks(piece)) {
        const others = offered.get(key) ?? [];
        crowded ||= others.length > LIMITS.comparedInPairs;
        for (const other of others.length > LIMITS.comparedInPairs ? [] : others) {
          if (other !== index) partners[Math.min(index, other)]?.add(Math.max(index, other));
        }
      }
    }
  };
  const commitsOf: KeysOf = ({ lineage }) => lineage?.commits ?? [];
  meet(commitsOf, commitsOf);
  for (const detector of DETECTORS) {
    meet(
      (piece) => filesByKey(workOf(piece), detector).keys(),
      (piece) => filesBySoughtKey(workOf(piece), detector).keys(),
    );
  }
  const pairs = pieces.flatMap((one, index) =>
    Array.from(partners[index] ?? [], (place): Pair<Piece> => [one, pieces[place] as Piece]),
  );
  return { pairs, crowded };
}

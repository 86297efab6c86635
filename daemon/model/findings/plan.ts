/** An order in which to merge: as many branches as can be with no conflict, and then the rest. */

import { ensure, groupBy, sortedBy } from '../../../shared/collections.js';
import { type Finding, spoilsMerge, turned } from '../../../shared/finding.js';
import { completeBetween, type Gap, INTEGRATION } from '../../../shared/gaps.js';
import { largestSet } from '../../../shared/largest-set.js';
import type { Forecast } from './find.js';
import type { Piece } from './piece.js';
import type { Tried } from './trials.js';

type Trouble = Map<string, Finding[]>;

/** By piece and then by the other piece, with the first piece's side first. */
function troubleBetween(findings: Finding[]): Map<string, Trouble> {
  const all = new Map<string, Trouble>();
  const serious = findings.filter(
    (one) => !one.routine && (spoilsMerge(one) || one.kind === 'same-file'),
  );
  for (const finding of serious.flatMap((one) => [one, turned(one)])) {
    const [a, b] = finding.sides;
    if (a.work === b.work) continue;
    const trouble = ensure(all, a.work, (): Trouble => new Map());
    ensure(trouble, b.work, () => []).push(finding);
  }
  return all;
}

function heightOf({ lineage }: Piece): number {
  return (lineage?.commits.length ?? 0) + Number(!lineage?.clean) / 2;
}

/** A branch comes after those that it is stacked on, since it has more commits than they have, and after its lender. */
function lowerFirst(pieces: Piece[]): Piece[] {
  const byKey = new Map(pieces.map((piece) => [piece.key, piece]));
  const placeOf = (piece: Piece, depth = 0): number => {
    const lender = depth < pieces.length && byKey.get(piece.borrowed?.key ?? '');
    return Math.max(heightOf(piece), lender ? placeOf(lender, depth + 1) + 1 : 0);
  };
  const byName = (a: Piece, b: Piece): number =>
    (a.branch ?? '').localeCompare(b.branch ?? '') || a.key.localeCompare(b.key);
  return pieces.toSorted((a, b) => placeOf(a) - placeOf(b) || byName(a, b));
}

/** One target's pieces in the order in which to merge them. */
export interface Order {
  pieces: Piece[];
  clean: ReadonlySet<string>;
  exact: boolean;
  trouble: Map<string, Trouble>;
}

/** The trial of a piece on its target alone that keeps it from being clean. */
export function failureOf({ tried }: Forecast, piece: Piece): Tried | undefined {
  const latest = tried.find(
    (one) => one.isCurrent && one.result !== 'breaks' && one.pieces.includes(piece),
  );
  return latest?.result === 'passes' ? undefined : latest;
}

/** One for each target, that of the default branch first. */
export function ordersOf(forecast: Forecast, gaps: Gap[]): Order[] {
  const { pieces, findings, repeats = [], isUnlanded, integration } = forecast;
  const trouble = troubleBetween([...findings, ...repeats]);
  const byTarget = groupBy(lowerFirst(pieces.filter(isUnlanded)), ({ target }) => target ?? '');
  const defaultFirst = sortedBy(byTarget, ([target]) => (target === integration ? '' : target));
  return defaultFirst.map(([, aimed]) => orderOf(aimed, trouble, gaps, forecast));
}

function orderOf(
  sorted: Piece[],
  trouble: Order['trouble'],
  gaps: Gap[],
  forecast: Forecast,
): Order {
  const isKnown = (key: string, other: string): boolean =>
    completeBetween(gaps, [key, other]) !== undefined;
  const mergeable = sorted.filter(
    (piece) =>
      !trouble.get(piece.key)?.has(INTEGRATION) &&
      isKnown(piece.key, INTEGRATION) &&
      !failureOf(forecast, piece),
  );
  const candidates = mergeable.filter(({ isBot }) => !isBot).map(({ key }) => key);
  const clashes = new Map(Array.from(trouble, ([key, others]) => [key, new Set(others.keys())]));
  const largest = largestSet(candidates, clashes);
  const clean = new Set<string>();
  for (const { key, borrowed } of mergeable.filter((one) => largest.chosen.has(one.key))) {
    const waitsForLender = borrowed && !clean.has(borrowed.key);
    if (!waitsForLender && [...clean].every((earlier) => isKnown(key, earlier))) clean.add(key);
  }
  // A bot's branch comes last, so nobody is told to rebase over it.
  for (const { key } of mergeable.filter(({ isBot }) => isBot)) {
    const isFree = (other: Piece): boolean =>
      !clashes.get(key)?.has(other.key) && isKnown(key, other.key);
    if (sorted.every((other) => (other.isBot && !clean.has(other.key)) || isFree(other)))
      clean.add(key);
  }
  const rank = ({ key, isBot }: Piece): number => Number(!clean.has(key)) + (isBot ? 2 : 0);
  return {
    pieces: sorted.toSorted((a, b) => rank(a) - rank(b)),
    clean,
    exact: largest.exact,
    trouble,
  };
}

/** An order in which to merge: as many branches as can be with no conflict, and then the rest. */

import { ensure, groupBy, sortedBy } from '../../../shared/collections.js';
import { type Finding, spoilsMerge, turned } from '../../../shared/finding.js';
import { completeBetween, type Gap, INTEGRATION } from '../../../shared/gaps.js';
import { largestSet } from '../../../shared/largest-set.js';
import { isLive } from '../../../shared/roster.js';
import { quoted } from '../../../shared/text.js';
import type { Forecast } from './find.js';
import { isContainedIn, isOfThisMachine, type Piece } from './piece.js';
import type { Tried } from './tried.js';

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

/** When its live sessions first held a file. Without any it is finished, and cannot give way. */
function startOf({ entries }: Piece): number {
  const held = entries.filter(isLive).flatMap(({ files }) => [...files.values()]);
  return held.reduce((first, { since }) => Math.min(first, since), held[0]?.since ?? 0);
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

export function standsOn(piece: Piece, lower: Piece): boolean {
  return lower.key === piece.borrowed?.key || isContainedIn(lower, piece);
}

/** Moves each piece up to just after the last that it stands on. */
function withStacksTogether(sorted: Piece[]): Piece[] {
  const placed: Piece[] = [];
  for (const piece of sorted) {
    const lower = placed.findLastIndex((other) => standsOn(piece, other));
    placed.splice(lower < 0 ? placed.length : lower + 1, 0, piece);
  }
  return placed;
}

/** Steps are merged into this machine's copy of their target, also while the fetched one has gone another way. */
function isCopyOfTarget(piece: Piece): boolean {
  return isOfThisMachine(piece) && piece.branch === piece.target && piece.lineage?.clean === true;
}

/** A teammate who shares no lines does not say where their work starts either. */
export function isKnownByPaths({ teammate, work }: Piece): boolean {
  return teammate !== undefined && work.base === undefined;
}

/** What only a plan needs to know: how others' work stands with its target, and what that target is. */
export function gapsOfPlan({ pieces, isUnlanded }: Forecast): Gap[] {
  const unlanded = pieces.filter(isUnlanded);
  const unplaced = unlanded.filter(isKnownByPaths).map(({ key, member }) => ({
    message: `${member} shares no lines, so their work cannot be compared with its target.`,
    fix: 'Ask them to share lines, or to run runi check.',
    of: key,
    with: new Set([INTEGRATION]),
  }));
  // Only this clone's work has snapshots.
  const copies = unlanded.filter((piece) => isCopyOfTarget(piece) && piece.snapshots);
  const diverged = copies.map(({ key, branch }) => ({
    message: `Your ${quoted(branch ?? '')} and the fetched one have diverged. Steps are compared with both, and tried only on the fetched one.`,
    fix: 'Where it is checked out: runi sync',
    of: key,
    with: new Set<string>(),
  }));
  return [...unplaced, ...diverged];
}

/** One target's pieces in the order in which to merge them. */
export interface Order {
  pieces: Piece[];
  /** The keys of the target and of its local copy. */
  targets: string[];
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

/** To land it would land the commits that were rewritten below it. */
function mustRestack({ key }: Piece, trouble: Order['trouble']): boolean {
  const findings = [...(trouble.get(key)?.values() ?? [])].flat();
  return findings.some(({ reason, actor }) => reason === 'restack' && actor === 0);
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
  aimed: Piece[],
  trouble: Order['trouble'],
  gaps: Gap[],
  forecast: Forecast,
): Order {
  const copies = aimed.filter(isCopyOfTarget);
  const targets = [INTEGRATION, ...copies.map(({ key }) => key)];
  const sorted = aimed.filter(
    (piece) => !copies.some((copy) => copy === piece || isContainedIn(piece, copy)),
  );
  const isKnown = (key: string, other: string): boolean =>
    completeBetween(gaps, [key, other]) !== undefined;
  const mergeable = sorted.filter(
    (piece) =>
      targets.every((key) => !trouble.get(piece.key)?.has(key) && isKnown(piece.key, key)) &&
      !failureOf(forecast, piece) &&
      !mustRestack(piece, trouble),
  );
  // Of two that clash, the plan prefers the one that the prompt tells to go on.
  const candidates = mergeable
    .filter(({ isBot }) => !isBot)
    .map((piece) => ({ key: piece.key, start: startOf(piece) }))
    .sort((a, b) => a.start - b.start)
    .map(({ key }) => key);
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
    pieces: withStacksTogether(sorted).sort((a, b) => rank(a) - rank(b)),
    targets,
    clean,
    exact: largest.exact,
    trouble,
  };
}

/** An order in which to merge: as many branches as can be with no conflict, and then the rest. */

import { ensure, groupBy, sortedBy } from '../../../shared/collections.js';
import { type Finding, spoilsMerge, turned } from '../../../shared/finding.js';
import { completeBetween, type Gap, INTEGRATION } from '../../../shared/gaps.js';
import { largestSet } from '../../../shared/largest-set.js';
import type { Plan, PlanConflict, PlanStep } from '../../../shared/plan.js';
import { inert } from '../../../shared/text.js';
import type { Door } from '../../privacy/reader-door.js';
import type { Forecast } from './find.js';
import type { Piece } from './piece.js';
import { sourceOf } from './sides.js';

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

/** A branch comes after those that it is stacked on, since it has more commits than they have. */
function lowerFirst(a: Piece, b: Piece): number {
  const height = ({ lineage }: Piece): number =>
    (lineage?.commits.length ?? 0) + Number(!lineage?.clean) / 2;
  const byName = (a.branch ?? '').localeCompare(b.branch ?? '');
  return height(a) - height(b) || byName || a.key.localeCompare(b.key);
}

interface Planning {
  member: string;
  door: Door;
  gaps: Gap[];
}

type Order = Pick<Plan, 'order' | 'exact'>;

/** One order for each target, that of the default branch first. */
export function planOf(forecast: Forecast, planning: Planning): Order {
  const { pieces, repeats = [], isUnlanded, integration } = forecast;
  const findings = [...forecast.findings, ...repeats];
  const byTarget = groupBy(
    pieces.filter(isUnlanded).sort(lowerFirst),
    ({ target }) => target ?? '',
  );
  const defaultFirst = sortedBy(byTarget, ([target]) => (target === integration ? '' : target));
  const orders = defaultFirst.map(([, aimed]) => orderOf(aimed, findings, planning));
  return { order: orders.flatMap(({ order }) => order), exact: orders.every(({ exact }) => exact) };
}

/** The paths that `door` hides are not named, and still decide the order. */
function orderOf(sorted: Piece[], findings: Finding[], { member, door, gaps }: Planning): Order {
  const trouble = troubleBetween(findings);
  const routine = new Set(
    findings.flatMap(({ routine, sides }) => (routine ? sides.map(({ work }) => work) : [])),
  );
  const isKnown = (key: string, other: string): boolean =>
    completeBetween(gaps, [key, other]) !== undefined;
  const mergeable = sorted.filter(
    ({ key }) => !trouble.get(key)?.has(INTEGRATION) && isKnown(key, INTEGRATION),
  );
  const candidates = mergeable.filter(({ isBot }) => !isBot).map(({ key }) => key);
  const clashes = new Map(Array.from(trouble, ([key, others]) => [key, new Set(others.keys())]));
  const largest = largestSet(candidates, clashes);
  const chosen = new Set<string>();
  for (const key of candidates.filter((one) => largest.chosen.has(one))) {
    if ([...chosen].every((earlier) => isKnown(key, earlier))) chosen.add(key);
  }

  // A bot's branch comes last, so nobody is told to rebase over it.
  for (const { key } of mergeable.filter(({ isBot }) => isBot)) {
    const isFree = (other: Piece): boolean =>
      !clashes.get(key)?.has(other.key) && isKnown(key, other.key);
    if (sorted.every((other) => (other.isBot && !chosen.has(other.key)) || isFree(other)))
      chosen.add(key);
  }

  const merged = new Set([INTEGRATION]);
  const conflictsOf = (key: string, matters: (finding: Finding) => boolean): PlanConflict[] =>
    [...merged].flatMap((earlier) => {
      const found = trouble.get(key)?.get(earlier)?.filter(matters) ?? [];
      const other = found[0]?.sides[1];
      const named = found.filter(({ sides }) => !sides.some(({ file }) => file.hidden));
      const paths = door.showAll([...new Set(named.map(({ sides }) => sides[0].path))]).sort();
      return other ? [{ branch: other.branch, member: other.member, paths }] : [];
    });
  const stepOf = (piece: Piece): PlanStep => {
    const conflicts = conflictsOf(piece.key, spoilsMerge);
    const uncompared = conflictsOf(piece.key, ({ kind }) => kind === 'same-file');
    merged.add(piece.key);
    return {
      member: piece.member,
      branch: piece.branch,
      target: piece.target === undefined ? null : inert(piece.target),
      bot: piece.isBot || undefined,
      needsSync: routine.has(piece.key) || undefined,
      source: sourceOf(piece, piece.entries) as PlanStep['source'],
      own: (piece.origin !== 'pushed' && piece.member === member) || undefined,
      clean: chosen.has(piece.key),
      unknown: (!chosen.has(piece.key) && conflicts.length + uncompared.length === 0) || undefined,
      conflicts,
      uncompared: uncompared.length > 0 ? uncompared : undefined,
    };
  };
  const rank = ({ key, isBot }: Piece): number => Number(!chosen.has(key)) + (isBot ? 2 : 0);
  const cleanFirst = sorted.toSorted((a, b) => rank(a) - rank(b));
  return { order: cleanFirst.map(stepOf), exact: largest.exact };
}

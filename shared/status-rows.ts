/** A status's findings as every surface lists them: the reader's first, worst first, one row for a file. */

import { groupBy, type NonEmpty, uniqueBy } from './collections.js';
import { compareFindings, type Weight } from './finding.js';
import { isFault } from './finding-words.js';
import type { ForecastSide, ForecastStatus, OverlapStatus, Status } from './status.js';
import { counted } from './text.js';

type Side = Pick<ForecastSide, 'source'> & Partial<Record<'self' | 'here' | 'own', boolean>>;

export interface Placed extends Weight {
  path: string;
  sides: Side[];
}

/** The calling session, its worktree, and the reader's other work. */
const NEAREST_FIRST = ['self', 'here', 'own'] as const;

/** Everyone else's come after those, and a bot's last. */
function distanceOf({ sides, bot }: Placed): number {
  if (bot) return NEAREST_FIRST.length + 1;
  const nearest = NEAREST_FIRST.findIndex((mark) => sides.some((side) => side[mark]));
  return nearest < 0 ? NEAREST_FIRST.length : nearest;
}

/** Nobody who is in sight can do anything about these. */
export function isBetweenOthersBranches({ sides }: Placed): boolean {
  return sides.every(
    ({ source, own }) => !own && (source === 'pushed' || source === 'integration'),
  );
}

/** Each row starts with its finding that matters most. One that `isQuiet` comes after those that are as near. */
export function byFile<Some extends Placed>(
  findings: Some[],
  isQuiet = (_finding: Some): boolean => false,
): NonEmpty<Some>[] {
  const by =
    (distance: (finding: Some) => number) =>
    (a: Some, b: Some): number =>
      distance(a) - distance(b) || Number(isQuiet(a)) - Number(isQuiet(b)) || compareFindings(a, b);
  const rows = [...groupBy(findings.toSorted(by(distanceOf)), ({ path }) => path).values()];
  // The caller's harmless finding must not hide a worse one of its worktree.
  const inRow = by((finding) => Math.max(distanceOf(finding), NEAREST_FIRST.indexOf('here')));
  return rows.map((row) => row.sort(inRow));
}

/** A finding of the forecast, or an overlap with its sessions as sides. */
export type Listed = Omit<OverlapStatus, 'sessions'> & { sides: (ForecastSide & Side)[] };

export interface Rows {
  rows: NonEmpty<Listed>[];
  /** How many findings between others' pushed branches are left out. */
  leftOut: number;
}

export function rowsOf(status: Status, { all = false } = {}): Rows {
  const sessions = new Map(status.sessions.map((session) => [session.id, session]));
  const withSides = (overlap: OverlapStatus): Listed => {
    const sides = overlap.sessions.map((session): ForecastSide & Side => {
      const { member = session, branch = null, own, self, checkout } = sessions.get(session) ?? {};
      const here = checkout !== undefined && checkout === status.checkout;
      return {
        source: 'session',
        session,
        member,
        branch,
        self,
        own: own || undefined,
        here: here || undefined,
      };
    });
    return { ...overlap, sides };
  };
  const forecast: ForecastStatus[] = [...status.forecast, ...(status.uncompared ?? [])];
  const shown = forecast.filter((finding) => all || !isBetweenOthersBranches(finding));
  return {
    rows: byFile([...status.overlaps.map(withSides), ...shown]),
    leftOut: forecast.length - shown.length,
  };
}

/** Each side of a row once, with the first of the row's findings that it has a part in. */
export function sidesOfRow(row: Listed[]): { side: ForecastSide; finding: Listed }[] {
  const all = row.flatMap((finding) =>
    finding.sides
      // What is wrong in one worktree has the integration branch only as a stand-in.
      .filter(({ source }) => source !== 'integration' || !isFault(finding))
      .map((side) => ({ side, finding })),
  );
  return uniqueBy(
    all,
    ({ side }) => side.session ?? [side.source, side.member, side.branch, side.checkout].join(),
  );
}

/** "2 overlaps. Forecast: 1 finding with work that no live session holds". */
export function countRows({ rows }: Rows): string {
  const findings = rows.flat();
  const overlaps = findings.filter(({ sides }) =>
    sides.every(({ source }) => source === 'session'),
  ).length;
  const others = findings.length - overlaps;
  return [
    overlaps > 0 && counted(overlaps, 'overlap'),
    others > 0 && `Forecast: ${counted(others, 'finding')} with work that no live session holds`,
  ]
    .filter(Boolean)
    .join('. ');
}

export function describeLeftOut({ leftOut }: Rows): string[] {
  if (leftOut === 0) return [];
  return [
    `${counted(leftOut, 'finding')} between other people's pushed branches (runi status --all)`,
  ];
}

/** For a status that has no row, and sees everything. */
export function noOverlaps({ leftOut }: Rows): string {
  return leftOut === 0 ? 'No overlaps.' : 'Nothing of yours overlaps.';
}

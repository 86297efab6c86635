/** A status's findings as every surface lists them: the reader's first, worst first, one row for a file. */

import { groupBy, type NonEmpty, uniqueBy } from './collections.js';
import { compareFindings, isUncompared, type Weight } from './finding.js';
import { isFault } from './finding-words.js';
import type { ForecastSide, OverlapStatus, Problem, SessionStatus, Status } from './status.js';
import { counted, firstFew, quoted } from './text.js';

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

/** Each row starts with its finding that matters most. `calmOf` sinks a finding within the reader's, or within others'. */
export function byFile<Some extends Placed>(
  findings: Some[],
  calmOf = (_finding: Some): number => 0,
): NonEmpty<Some>[] {
  const whose = (finding: Some): number =>
    Math.max(distanceOf(finding), NEAREST_FIRST.indexOf('own'));
  const by =
    (distance: (finding: Some) => number) =>
    (a: Some, b: Some): number =>
      whose(a) - whose(b) ||
      calmOf(a) - calmOf(b) ||
      distance(a) - distance(b) ||
      compareFindings(a, b);
  const rows = [...groupBy(findings.toSorted(by(distanceOf)), ({ path }) => path).values()];
  // The caller's harmless finding must not hide a worse one of its worktree.
  const inRow = by((finding) => Math.max(distanceOf(finding), NEAREST_FIRST.indexOf('here')));
  return rows.map((row) => row.sort(inRow));
}

/** With what the status says of its live session, if it has one. */
export type ListedSide = ForecastSide &
  Partial<Pick<SessionStatus, 'self' | 'agent' | 'machine' | 'prompt'>>;

/** A finding of the forecast, or an overlap with its sessions as sides. */
export type Listed = Omit<OverlapStatus, 'sessions'> & { sides: ListedSide[] };

export function sideOfSession(session: SessionStatus, readersCheckout?: string): ListedSide {
  const { id, member, branch, self, agent, machine, worktree, checkout, prompt } = session;
  const own = session.own || undefined;
  const here = (checkout !== undefined && checkout === readersCheckout) || undefined;
  const place = { branch, machine, worktree, checkout, here };
  return { source: 'session', session: id, member, own, self, agent, prompt, ...place };
}

/** The overlaps and the forecast, in one shape. */
export function listFindings(status: Status): Listed[] {
  const sessions = new Map(
    status.sessions.map((session) => [session.id, sideOfSession(session, status.checkout)]),
  );
  const overlaps = status.overlaps.map(({ sessions: ids, ...overlap }) => ({
    ...overlap,
    sides: ids.map(
      (id): ListedSide =>
        sessions.get(id) ?? { source: 'session', session: id, member: id, branch: null },
    ),
  }));
  const forecast = [...status.forecast, ...(status.uncompared ?? [])].map((finding) => ({
    ...finding,
    sides: finding.sides.map((side) => ({ ...sessions.get(side.session ?? ''), ...side })),
  }));
  return [...overlaps, ...forecast];
}

export const UNCOMPARED: Problem = {
  message: 'Some files that others change too cannot be compared, so they may conflict.',
  fix: 'Try the merge with git. To go ahead knowingly: runi accept PATH',
};

/** The gap that `runi check` makes of this worktree's `same-file` findings. */
export function uncomparedGap(findings: Listed[]): Problem[] {
  const own = findings.filter(({ id, sides }) => id && sides.some(({ here }) => here));
  const paths = [...new Set(own.filter(isUncompared).map(({ path }) => path))].sort();
  if (paths.length === 0) return [];
  const message = `${UNCOMPARED.message} Files: ${firstFew(paths, quoted)}.`;
  return [{ ...UNCOMPARED, message, paths }];
}

export interface Rows {
  rows: NonEmpty<Listed>[];
  /** How many findings between others' pushed branches are left out. */
  leftOut: number;
}

export function rowsOf(status: Status, { all = false } = {}): Rows {
  const findings = listFindings(status);
  const shown = findings.filter((finding) => all || !isBetweenOthersBranches(finding));
  return { rows: byFile(shown), leftOut: findings.length - shown.length };
}

export interface SideInRow {
  side: ForecastSide;
  /** The first of the row's findings that it has a part in. */
  finding: Listed;
  /** In a row of the reader's worktree, the finding is between others. */
  isOfOthers: boolean;
}

/** Each side of a row once. */
export function sidesOfRow(row: NonEmpty<Listed>): SideInRow[] {
  const isHere = ({ sides }: Listed): boolean => sides.some(({ here }) => here);
  const all = row.flatMap((finding) =>
    finding.sides
      // What is wrong in one worktree has the integration branch only as a stand-in.
      .filter(({ source }) => source !== 'integration' || !isFault(finding))
      .map((side) => ({ side, finding, isOfOthers: isHere(row[0]) && !isHere(finding) })),
  );
  return uniqueBy(
    all,
    ({ side }) => side.session ?? [side.source, side.member, side.branch, side.checkout].join(),
  );
}

/** How a side's own finding differs from the one that heads its row. */
export function contrastWith(worst: Listed, { finding, isOfOthers }: SideInRow): string[] {
  if (isOfOthers) return [`${finding.kind} with other work, not with this worktree`];
  return finding.kind === worst.kind ? [] : [finding.kind];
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

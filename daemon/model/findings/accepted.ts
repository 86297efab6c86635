/** Findings that their reader knows of. Each stays accepted until it gets worse. */

import type { Finding } from '../../../shared/finding.js';
import type { Gap } from '../../../shared/gaps.js';
import { shortHash } from '../../../shared/node/ids.js';
import { compareKinds, type LineSpan, type OverlapKind } from '../../../shared/overlap-kinds.js';
import type { FindingStatus } from '../../../shared/status.js';
import type { BranchWork } from '../../work/work.js';

export interface Severity {
  kind: OverlapKind;
  /** How many separate places collide, and how many lines on the side that has fewer. */
  places: number;
  lines: number;
}

/** By the finding's id. `head` is the commit of a detached HEAD, where no branch tells one piece of work from the next. */
export type Accepted = Readonly<Record<string, Severity & { head?: string | undefined }>>;

/** Without what was accepted for other detached work. */
export function acceptedFor(accepted: Accepted, work: BranchWork | undefined): Accepted {
  const commits = work?.lineage ? [work.lineage.head, ...work.lineage.commits] : [];
  const isInWork = (head: string): boolean => commits.some((short) => head.startsWith(short));
  const entries = Object.entries(accepted);
  const kept = entries.filter(([, { head }]) => head === undefined || isInWork(head));
  return kept.length === entries.length ? accepted : Object.fromEntries(kept);
}

type Judged = Pick<FindingStatus, 'kind' | 'lines' | 'otherLines'> & {
  id?: string;
  repeatIds?: string[] | undefined;
};

export function asJudged({ id, repeatIds, kind, sides }: Finding): Judged {
  return { id, repeatIds, kind, lines: sides[0].lines, otherLines: sides[1].lines };
}

function countLines(spans: LineSpan[]): number {
  return spans.reduce((sum, [first, last]) => sum + last - first + 1, 0);
}

export function severityOf({ kind, lines = [], otherLines = [] }: Judged): Severity {
  const places = Math.max(lines.length, otherLines.length);
  return { kind, places, lines: Math.min(countLines(lines), countLines(otherLines)) };
}

function isNoWorse(now: Severity, then: Severity): boolean {
  if (now.kind !== then.kind) return compareKinds(now.kind, then.kind) > 0;
  return now.places <= then.places && now.lines <= then.lines;
}

export function isAccepted(accepted: Accepted, finding: Judged): boolean {
  const { id = '', repeatIds = [] } = finding;
  return [id, ...repeatIds].some((one) => {
    const then = accepted[one];
    return then !== undefined && isNoWorse(severityOf(finding), then);
  });
}

const GAP_PREFIX = 'gap-';

/** Not from its message, which may hold a count. */
export function idOfGap({ of, fix, paths }: Gap): string {
  return GAP_PREFIX + shortHash([of, fix, paths].join('\0'));
}

export function isIdOfGap(id: string): boolean {
  return id.startsWith(GAP_PREFIX);
}

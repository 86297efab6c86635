/** Findings that their reader knows of. Each stays accepted until it gets worse. */
import { compareKinds, type LineSpan, type OverlapKind } from '../../../shared/overlap-kinds.js';
import type { FindingStatus } from '../../../shared/status.js';

export interface Severity {
  kind: OverlapKind;
  /** How many separate places collide, and how many lines on the side that has fewer. */
  places: number;
  lines: number;
}

/** By the finding's id. */
export type Accepted = Readonly<Record<string, Severity>>;

type Judged = Pick<FindingStatus, 'kind' | 'lines' | 'otherLines'> & { id?: string };

function countLines(spans: LineSpan[]): number {
  return spans.reduce((sum, [first, last]) => sum + last - first + 1, 0);
}

export function severityOf({ kind, lines = [], otherLines = [] }: Judged): Severity {
  return {
    kind,
    places: Math.max(lines.length, otherLines.length),
    lines: Math.min(countLines(lines), countLines(otherLines)),
  };
}

export function isAccepted(accepted: Accepted, finding: Judged): boolean {
  const then = accepted[finding.id ?? ''];
  if (!then) return false;
  const now = severityOf(finding);
  if (now.kind !== then.kind) return compareKinds(now.kind, then.kind) > 0;
  return now.places <= then.places && now.lines <= then.lines;
}

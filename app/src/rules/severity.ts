import { compareKinds, type OverlapKind } from '../../../shared/overlap-kinds.js';
import type { OverlapStatus, SessionStatus } from '../../../shared/status.js';
import { counted } from '../../../shared/text.js';

/** What colour means on the page: red needs action, amber a look, and the others nothing. */
export type Tone = 'danger' | 'warning' | 'calm' | 'good';

export const KIND_TONES: Record<OverlapKind, Tone> = {
  'same-checkout': 'danger',
  conflict: 'danger',
  breaks: 'danger',
  undoes: 'danger',
  'same-number': 'warning',
  'same-file': 'warning',
  apart: 'calm',
  identical: 'calm',
};

export const KIND_LABELS: Record<OverlapKind, string> = {
  'same-checkout': 'Same checkout',
  conflict: 'Conflict',
  breaks: 'Breaks the build',
  undoes: 'Undoes landed work',
  'same-number': 'Same number',
  'same-file': 'Same file',
  apart: 'Apart',
  identical: 'Identical',
};

/** "2 conflicts", "2 apart". */
export function countKind(count: number, kind: OverlapKind): string {
  return kind === 'conflict' ? counted(count, kind) : `${count} ${KIND_LABELS[kind].toLowerCase()}`;
}

/** Listed last, and left out of every count and colour that asks for attention. */
export function isQuiet(overlap: OverlapStatus): boolean {
  return Boolean(overlap.muted || overlap.generated);
}

export function countUrgent(overlaps: OverlapStatus[]): number {
  return overlaps.filter((each) => !isQuiet(each) && KIND_TONES[each.kind] === 'danger').length;
}

export function worstFirst(overlaps: OverlapStatus[]): OverlapStatus[] {
  return overlaps.toSorted(
    (a, b) => Number(isQuiet(a)) - Number(isQuiet(b)) || compareKinds(a.kind, b.kind),
  );
}

/** For each session, its overlapping paths with the worst kind of each, worst first. */
export type OverlapIndex = Map<string, Map<string, OverlapKind>>;

export function indexOverlaps(overlaps: OverlapStatus[]): OverlapIndex {
  const index: OverlapIndex = new Map();
  for (const overlap of worstFirst(overlaps)) {
    if (isQuiet(overlap)) break;
    for (const [side, id] of overlap.sessions.entries()) {
      const path = side === 1 ? (overlap.otherPath ?? overlap.path) : overlap.path;
      const kinds = index.get(id) ?? new Map<string, OverlapKind>();
      if (!kinds.has(path)) kinds.set(path, overlap.kind);
      index.set(id, kinds);
    }
  }
  return index;
}

/** Like `compareKinds`, with no overlap at all as the mildest. */
export function compareWorst(a: OverlapKind | undefined, b: OverlapKind | undefined): number {
  return a && b ? compareKinds(a, b) : Number(!a) - Number(!b);
}

/** The reader's own first. Activity plays no part, so rows do not jump about as agents work. */
export function orderSessions(sessions: SessionStatus[]): SessionStatus[] {
  return sessions.toSorted(
    (a, b) =>
      Number(b.own) - Number(a.own) || a.member.localeCompare(b.member) || a.id.localeCompare(b.id),
  );
}

import { isMinor } from '../../../shared/finding.js';
import { compareKinds, type OverlapKind } from '../../../shared/overlap-kinds.js';
import type { SessionStatus } from '../../../shared/status.js';
import type { Listed } from '../../../shared/status-rows.js';
import { counted } from '../../../shared/text.js';
import { pathOn } from './findings.js';

/** What colour means on the page: red needs action, amber a look, and the others nothing. */
export type Tone = 'danger' | 'warning' | 'calm' | 'good';

export const KIND_TONES: Record<OverlapKind, Tone> = {
  'same-checkout': 'danger',
  conflict: 'danger',
  breaks: 'danger',
  undoes: 'danger',
  misplaced: 'danger',
  'same-number': 'warning',
  'same-file': 'warning',
  apart: 'calm',
  identical: 'calm',
};

export const KIND_LABELS: Record<OverlapKind, string> = {
  'same-checkout': 'Same checkout',
  conflict: 'Conflict',
  breaks: 'Breaks',
  undoes: 'Undoes',
  misplaced: 'Misplaced',
  'same-number': 'Same number',
  'same-file': 'Same file',
  apart: 'Apart',
  identical: 'Identical',
};

const NOUNS: Partial<Record<OverlapKind, string>> = {
  conflict: 'conflict',
  breaks: 'break',
  undoes: 'revert',
};

/** "2 conflicts", "2 apart". */
export function countKind(count: number, kind: OverlapKind): string {
  const noun = NOUNS[kind];
  return noun ? counted(count, noun) : `${count} ${KIND_LABELS[kind].toLowerCase()}`;
}

/** Listed last, and left out of every count and colour that asks for attention. */
export function isQuiet(finding: Listed): boolean {
  return Boolean(finding.muted || finding.generated || finding.accepted) || isMinor(finding);
}

export function toneOf(finding: Listed): Tone {
  return isQuiet(finding) ? 'calm' : KIND_TONES[finding.kind];
}

const LOUDEST_FIRST: Tone[] = ['danger', 'warning', 'calm'];

/** Orders the rows by their colour. A quiet finding comes after one that is harmless by its kind. */
export function calmOf(finding: Listed): number {
  return LOUDEST_FIRST.indexOf(toneOf(finding)) + Number(isQuiet(finding));
}

/** Red, and the reader's to settle. */
export function isUrgent(finding: Listed): boolean {
  return finding.sides.some(({ own }) => own) && toneOf(finding) === 'danger';
}

/** As many as the reader has red rows. */
export function countUrgent(findings: Listed[]): number {
  return new Set(findings.filter(isUrgent).map(({ path }) => path)).size;
}

/** For each session, its paths that have a finding, with the worst kind of each. */
export type FindingIndex = Map<string, Map<string, OverlapKind>>;

export function indexFindings(findings: Listed[]): FindingIndex {
  const index: FindingIndex = new Map();
  for (const finding of findings) {
    if (isQuiet(finding)) continue;
    for (const [side, { session }] of finding.sides.entries()) {
      if (session === undefined) continue;
      const path = pathOn(finding, side);
      const kinds = index.get(session) ?? new Map<string, OverlapKind>();
      if (compareWorst(finding.kind, kinds.get(path)) < 0) kinds.set(path, finding.kind);
      index.set(session, kinds);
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

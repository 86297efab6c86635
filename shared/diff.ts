/** Reads a unified diff by the lines that a finding is about, as numbered in the changed file. */
import type { LineSpan } from './overlap-kinds.js';

export interface DiffLine {
  /** `note` is a line such as "\\ No newline at end of file". */
  kind: 'added' | 'removed' | 'context' | 'note';
  /** With its leading `+`, `-` or space. */
  text: string;
  /** The line's number in each file or, where that file lacks it, that of the next line there. */
  before: number;
  after: number;
}

export interface DiffHunk {
  header: string;
  lines: DiffLine[];
}

const HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const KINDS: Record<string, DiffLine['kind']> = { '+': 'added', '-': 'removed', ' ': 'context' };
const CONTEXT = 3;
/** Changes that are close together make one hunk, which may be longer than any limit. */
const LONGEST_LEAD = 30;

/** An empty range is named by the line before it. */
function firstLineOf(start?: string, count?: string): number {
  return Number(start) + Number(count === '0');
}

/** Whatever comes before the first hunk is left out. */
export function hunksOf(diff: string): DiffHunk[] {
  const hunks: DiffHunk[] = [];
  const next = { before: 0, after: 0 };
  for (const text of diff.replace(/\n$/, '').split('\n')) {
    const header = HEADER.exec(text);
    if (header) {
      hunks.push({ header: text, lines: [] });
      next.before = firstLineOf(header[1], header[2]);
      next.after = firstLineOf(header[3], header[4]);
      continue;
    }
    const kind = KINDS[text.charAt(0)] ?? 'note';
    hunks.at(-1)?.lines.push({ kind, text, ...next });
    if (kind === 'removed' || kind === 'context') next.before++;
    if (kind === 'added' || kind === 'context') next.after++;
  }
  return hunks;
}

export function textOf(hunks: DiffHunk[]): string {
  const all = hunks.flatMap(({ header, lines }) => [header, ...lines.map(({ text }) => text)]);
  return all.map((line) => `${line}\n`).join('');
}

/** A removal that leaves nothing in its place is known by the line before it. */
export function isAmong({ kind, after }: DiffLine, spans: LineSpan[]): boolean {
  if (kind !== 'added' && kind !== 'removed') return false;
  const reach = kind === 'removed' ? 1 : 0;
  return spans.some(([first, last]) => first <= after && after <= last + reach);
}

function meets({ lines }: DiffHunk, spans: LineSpan[]): boolean {
  return lines.some((line) => isAmong(line, spans));
}

function hunkOf(lines: DiffLine[]): DiffHunk {
  const range = (side: 'before' | 'after', own: DiffLine['kind']): string => {
    const count = lines.filter(({ kind }) => kind === own || kind === 'context').length;
    return `${(lines[0]?.[side] ?? 1) - Number(count === 0)},${count}`;
  };
  return { header: `@@ -${range('before', 'removed')} +${range('after', 'added')} @@`, lines };
}

/** Splits a hunk before each of the lines that lies deep in it. */
function splitAt(hunk: DiffHunk, spans: LineSpan[]): DiffHunk[] {
  const starts = [0];
  let previous: number | undefined;
  for (const [index, line] of hunk.lines.entries()) {
    if (!isAmong(line, spans)) continue;
    if (index - (previous ?? 0) > LONGEST_LEAD) {
      if (previous !== undefined) starts.push(previous + CONTEXT + 1);
      starts.push(index - CONTEXT);
    }
    previous = index;
  }
  if (starts.length === 1) return [hunk];
  return starts.map((start, index) => hunkOf(hunk.lines.slice(start, starts[index + 1])));
}

/** The hunks that have any of the lines, and the rest. */
export function splitByLines(diff: string, spans: LineSpan[] = []): [DiffHunk[], DiffHunk[]] {
  const hunks = hunksOf(diff).flatMap((hunk) => splitAt(hunk, spans));
  return [hunks.filter((hunk) => meets(hunk, spans)), hunks.filter((hunk) => !meets(hunk, spans))];
}

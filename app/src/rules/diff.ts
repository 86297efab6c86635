import { inertLines } from '../../../shared/text.js';

export interface DiffLine {
  kind: 'hunk' | 'added' | 'removed' | 'context';
  /** In the changed file, or for a removed line in the file before. */
  number?: number;
  /** With its leading `+`, `-` or space. */
  text: string;
}

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

/** A unified diff's lines, without the file's header, and with nothing that can hide text. */
export function diffLines(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let next: { before: number; after: number } | undefined;
  const all = inertLines(diff).replace(/\n$/, '').split('\n');
  const firstHunk = all.findIndex((line) => HUNK.test(line));
  for (const text of all.slice(Math.max(0, firstHunk))) {
    const hunk = HUNK.exec(text);
    if (hunk) next = { before: Number(hunk[1]), after: Number(hunk[2]) };
    if (hunk || !next || !/^[-+ ]/.test(text)) {
      lines.push({ kind: 'hunk', text });
    } else if (text.startsWith('-')) {
      lines.push({ kind: 'removed', number: next.before++, text });
    } else if (text.startsWith('+')) {
      lines.push({ kind: 'added', number: next.after++, text });
    } else {
      next.before++;
      lines.push({ kind: 'context', number: next.after++, text });
    }
  }
  return lines;
}

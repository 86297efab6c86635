/** The pieces that the commands' text is made of. */

import { stripVTControlCharacters } from 'node:util';
import { LIMITS } from '../../shared/limits.js';
import type { OverlapKind } from '../../shared/overlap-kinds.js';
import type { Problem } from '../../shared/status.js';
import { inert, inertLines } from '../../shared/text.js';
import { DAY, HOUR, MINUTE, SECOND, shortAge } from '../../shared/timing.js';
import { colors } from '../output.js';

const PROBLEM_LENGTH = 2_000;

/** One very long cell must not push every other row to the right. */
const WIDEST_ALIGNED_CELL = 48;

const KIND_COLORS: Record<OverlapKind, (text: string) => string> = {
  'same-checkout': colors.red,
  conflict: colors.red,
  breaks: colors.red,
  undoes: colors.red,
  misplaced: colors.red,
  'same-number': colors.yellow,
  'same-file': colors.yellow,
  apart: colors.green,
  identical: colors.green,
};

export function kindLabel(kind: OverlapKind): string {
  return KIND_COLORS[kind](kind);
}

export function pathLabel(path: string): string {
  return inert(path, LIMITS.pathLength);
}

export function branchLabel(branch: string | null): string {
  return branch === null ? '(detached)' : inert(branch);
}

export function ago(time: string, now: number): string {
  return `${shortAge(now - Date.parse(time))} ago`;
}

/** "45s", "1h30m", "2d3h". Rounded up, so that a fresh two-hour limit reads as two hours. */
export function timeLeft(time: string, now: number): string {
  const left = Date.parse(time) - now;
  if (left < 55 * SECOND) return shortAge(Math.ceil(left / SECOND) * SECOND);
  const rounded = Math.ceil(left / MINUTE) * MINUTE;
  const unit = rounded >= DAY ? DAY : HOUR;
  const rest = rounded % unit;
  const hasRest = rounded > unit && rest >= (unit === DAY ? HOUR : MINUTE);
  return shortAge(rounded) + (hasRest ? shortAge(rest) : '');
}

export function indent(lines: string[], columns = 2): string[] {
  return lines.map((line) => line && ' '.repeat(columns) + line);
}

export function widthOf(cell: string): number {
  return stripVTControlCharacters(cell).length;
}

/** One line per row, with the columns aligned. */
export function table(rows: string[][]): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach((cell, column) => {
      const width = widthOf(cell);
      if (width <= WIDEST_ALIGNED_CELL) widths[column] = Math.max(widths[column] ?? 0, width);
    });
  }
  const pad = (cell: string, column: number): string =>
    cell + ' '.repeat(Math.max(0, (widths[column] ?? 0) - widthOf(cell)));
  return rows.map((row) => row.map(pad).join('  ').trimEnd());
}

/** A heading over indented lines, or nothing when there are none. */
export function section(heading: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : [colors.bold(heading), ...indent(lines)];
}

/** The blocks that have lines, with an empty line between them. */
export function paragraphs(...blocks: string[][]): string[] {
  return blocks
    .filter((block) => block.length > 0)
    .flatMap((block, index) => (index === 0 ? block : ['', ...block]));
}

export function renderProblems(problems: Problem[]): string[] {
  return problems.flatMap(({ message, fix }) => [
    `${colors.yellow('!')} ${inert(message, PROBLEM_LENGTH)}`,
    `  Fix: ${inert(fix, PROBLEM_LENGTH)}`,
  ]);
}

export function names(list: string[]): string {
  return list.map(pathLabel).join(', ');
}

/** The bar sets a program's or someone else's lines off from Runi's own. */
export function barred(text: string): string[] {
  const lines = text === '' ? [] : inertLines(text.trimEnd()).split('\n');
  return lines.map((line) => `${colors.dim('│')} ${line}`);
}

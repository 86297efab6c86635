/** Arithmetic on lists of hunks. Each list is in ascending order, and each function is linear. */
import type { LineSpan } from '../overlap-kinds.js';
import { type Hunk, isToken } from '../presence.js';

/** A hunk placed on a base that two sides share. */
export interface Edit {
  /** Base lines [start, end), counted from 0. */
  start: number;
  end: number;
  added: number;
  hash: string;
  /** Where the result is in its author's copy. */
  lines: LineSpan;
}

/** Lines [start, end) as people count them. An empty range is shown as the line before it. */
export function spanOf(start: number, end: number): LineSpan {
  return start < end ? [start + 1, end] : [Math.max(start, 1), Math.max(start, 1)];
}

function growthOf({ start, end, added }: Omit<Edit, 'hash' | 'lines'>): number {
  return added - (end - start);
}

export function editsOf(hunks: Hunk[]): Edit[] {
  let shift = 0;
  return hunks.map(([start, end, added, hash]) => {
    const lines = spanOf(start + shift, start + shift + added);
    shift += growthOf({ start, end, added });
    return { start, end, added, hash, lines };
  });
}

/** For edits asked about in ascending order: the first of `others` within `margin` lines of each. */
function neighbourFinder(others: Edit[], margin: number): (edit: Edit) => Edit | undefined {
  let index = 0;
  return (edit) => {
    let other = others[index];
    while (other && other.end + margin < edit.start) other = others[++index];
    return other && other.start - margin <= edit.end ? other : undefined;
  };
}

/** Whether two hashes stand for the same content. Undefined where a token keeps that unknown. */
export type IsSame = (a: string, b: string) => boolean | undefined;

export const isSameHash: IsSame = (a, b) =>
  a === b || (isToken(a) || isToken(b) ? undefined : false);

/** The edits that the other side is not known to have made too. */
export function without(edits: Edit[], others: Edit[], isSame: IsSame = isSameHash): Edit[] {
  const neighbourOf = neighbourFinder(others, 0);
  return edits.filter((edit) => {
    const other = neighbourOf(edit);
    const isAlike =
      edit.start === other?.start && edit.end === other.end && edit.added === other.added;
    return !isAlike || (edit.added > 0 && !isSame(edit.hash, other.hash));
  });
}

/** The edits with at most `margin` unchanged lines between them and one of `others`. */
export function near(edits: Edit[], others: Edit[], margin: number): Edit[] {
  const neighbourOf = neighbourFinder(others, margin);
  return edits.filter((edit) => neighbourOf(edit) !== undefined);
}

/** The edits that git cannot merge with `others`, for want of an unchanged line between them. */
export function touching(edits: Edit[], others: Edit[]): Edit[] {
  return near(edits, others, 0);
}

/** For base positions asked about in ascending order: where each is after `baseDiff`. */
function positionMapper(baseDiff: Edit[], edge: 'start' | 'end'): (position: number) => number {
  let index = 0;
  let shift = 0;
  return (position) => {
    let next = baseDiff[index];
    while (next && next.end < position) {
      shift += growthOf(next);
      next = baseDiff[++index];
    }
    if (!next || position < next.start) return position + shift;
    return next.start + shift + (edge === 'end' ? next.added : 0);
  };
}

/** Moves edits onto the base that `baseDiff` leads to. One that meets that diff grows to cover it. */
export function carried(edits: Edit[], baseDiff: Edit[]): Edit[] {
  const startOf = positionMapper(baseDiff, 'start');
  const endOf = positionMapper(baseDiff, 'end');
  return edits.map((edit) => ({ ...edit, start: startOf(edit.start), end: endOf(edit.end) }));
}

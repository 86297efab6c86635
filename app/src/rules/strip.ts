import type { LineSpan } from '../../../shared/overlap-kinds.js';
import type { Listed } from '../../../shared/status-rows.js';

/** A stretch of a strip, in percent of its width. */
export interface Mark {
  left: number;
  width: number;
}

export interface Strip {
  lanes: [Mark[], Mark[]];
  /** Where the two sides' changes overlap or touch. */
  collisions: Mark[];
}

/** One line of a long file would otherwise be too thin to see. */
const MIN_WIDTH = 0.8;

function markOf([first, last]: LineSpan, lineCount: number): Mark {
  const width = Math.min(100, Math.max(MIN_WIDTH, ((last - first + 1) * 100) / lineCount));
  const left = Math.max(0, ((first - 1) * 100) / lineCount);
  return { left: Math.min(left, 100 - width), width };
}

/** Runs of changes that overlap or touch, and that both sides have a part in. */
export function collidingSpans(sides: [LineSpan[], LineSpan[]]): LineSpan[] {
  const changes = sides
    .flatMap((spans, side) => spans.map(([first, last]) => ({ first, last, side })))
    .sort((a, b) => a.first - b.first);
  const runs: { first: number; last: number; sides: Set<number> }[] = [];
  for (const { first, last, side } of changes) {
    const run = runs.at(-1);
    if (run && first <= run.last + 1) {
      run.last = Math.max(run.last, last);
      run.sides.add(side);
    } else {
      runs.push({ first, last, sides: new Set([side]) });
    }
  }
  return runs.filter((run) => run.sides.size === 2).map(({ first, last }) => [first, last]);
}

/** Nothing where the lines are unknown, since an empty strip would read as "no changes". */
export function stripOf({ kind, ranges, lineCount }: Listed): Strip | undefined {
  if (!ranges || ranges.flat().length === 0) return undefined;
  const length = Math.max(1, lineCount ?? 0, ...ranges.flat().map(([, last]) => last));
  const marks = (spans: LineSpan[]): Mark[] => spans.map((span) => markOf(span, length));
  return {
    lanes: [marks(ranges[0]), marks(ranges[1])],
    collisions: kind === 'conflict' ? marks(collidingSpans(ranges)) : [],
  };
}

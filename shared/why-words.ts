/** How an answer of `why` is read out, alike for a person and for a model. */
import { formatSpans } from './advice.js';
import { splitByLines, textOf } from './diff.js';
import { describeSide, type Quote } from './finding-words.js';
import { seesEverything } from './status-words.js';
import type { Why, WhyOther } from './why.js';

const STATES: Record<NonNullable<WhyOther['state']>, string> = {
  uncommitted: 'not committed',
  committed: 'committed, no push seen',
  pushed: 'pushed',
};

/** Who it is, and where their change is and stands. */
export function describeOther(other: WhyOther, quote: Quote): string {
  return [
    describeSide(other, quote, other.agent),
    other.path && `in ${quote(other.path)}`,
    other.lines?.length && `their lines ${formatSpans(other.lines)}`,
    other.state && other.source !== 'integration' && STATES[other.state],
    other.accepted && 'accepted here',
  ]
    .filter(Boolean)
    .join(', ');
}

/** One side can have several findings, and several sides one change. */
export function repeatsDiff(other: WhyOther, all: WhyOther[]): boolean {
  return other.diff !== null && all.find(({ diff }) => diff === other.diff) !== other;
}

/** Their diff, in two parts with a title each where only some of it collides. */
export function partsOfDiff(
  diff: string,
  { kind, lines }: WhyOther,
): { title?: string; text: string }[] {
  const [colliding, rest] = splitByLines(diff, kind === 'conflict' ? lines : []);
  if (colliding.length === 0 || rest.length === 0) return [{ text: diff }];
  return [
    { title: 'Where it collides with yours', text: textOf(colliding) },
    { title: 'The rest of it', text: textOf(rest) },
  ];
}

export function describeNobody(why: Why, quote: Quote): string {
  return seesEverything(why)
    ? `No other unlanded work changes ${quote(why.path)}.`
    : `Runi sees no other work on ${quote(why.path)}, but cannot see everything.`;
}

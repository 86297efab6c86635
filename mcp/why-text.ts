/** What a model reads of `runi_why`. Each line of a diff is quoted, so none can pose as Runi's. */
import { quoted, quotedWhole } from '../shared/text.js';
import type { Why, WhyOther } from '../shared/why.js';
import { describeNobody, describeOther } from '../shared/why-words.js';
import { DATA_NOTICE, fit } from './fit.js';
import { describeProblem } from './forecast-text.js';

/** In characters. The sides share the room for diffs. */
const BUDGET = { diffs: 6_000, problems: 500 };
const SENTENCE_LENGTH = 500;

function quotedLines(text: string, room: number): string[] {
  const lines = text.trimEnd().split(/\r?\n/);
  return fit(lines, room, (line) => `    ${quotedWhole(line.slice(0, room))}`);
}

function describeChange({ diff, cut, noDiff = '', baseLines }: WhyOther, room: number): string[] {
  if (diff !== null)
    return [`  Their diff${cut ? ', cut short' : ''}:`, ...quotedLines(diff, room)];
  const replaced = baseLines
    ? ['  The lines that they replace:', ...quotedLines(baseLines, room)]
    : [];
  return [`  No diff: ${quoted(noDiff, SENTENCE_LENGTH)}`, ...replaced];
}

function describe(other: WhyOther, room: number): string[] {
  const { kind, cause, task, advice } = other;
  return [
    `${kind ? `${kind.toUpperCase()} with` : 'Changed by'} ${describeOther(other, quoted)}.`,
    ...(cause ? [`  ${cause}.`] : []),
    ...(task ? [`  Their task: ${quoted(task)}`] : []),
    ...describeChange(other, room),
    `  What to do: ${advice}`,
  ];
}

export function whyText(why: Why): string {
  const { path, others, more, problems } = why;
  return [
    others.length > 0
      ? `Who else changes ${quoted(path)}. ${DATA_NOTICE}`
      : describeNobody(why, quoted),
    ...others.flatMap((other) => describe(other, BUDGET.diffs / others.length)),
    ...(more ? [`And ${more} more.`] : []),
    ...fit(problems, BUDGET.problems, describeProblem),
  ].join('\n');
}

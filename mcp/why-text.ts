/** What a model reads of `runi_why`. Code is as written, inside a fence that it cannot close. */
import { inertLines, quoted } from '../shared/text.js';
import type { Why, WhyOther } from '../shared/why.js';
import { describeNobody, describeOther, partsOfDiff } from '../shared/why-words.js';
import { DATA_NOTICE, fit } from './fit.js';
import { describeProblem } from './forecast-text.js';

/** In characters. The sides share the room for diffs. */
const BUDGET = { diffs: 6_000, problems: 500 };
const SENTENCE_LENGTH = 500;

function fenced(text: string, room: number): string[] {
  const lines = fit(inertLines(text.trimEnd()).split('\n'), room, (line) => line.slice(0, room));
  const runs = lines.flatMap((line) => line.match(/`+/g) ?? []);
  const fence = '`'.repeat(Math.max(2, ...runs.map(({ length }) => length)) + 1);
  return [fence, ...lines, fence];
}

function describeChange(other: WhyOther, room: number): string[] {
  const { diff, cut, noDiff = '', baseLines } = other;
  if (diff !== null) {
    const parts = partsOfDiff(diff, other);
    const shown = parts.flatMap(({ title, text }) => [
      ...(title ? [`  ${title}:`] : []),
      ...fenced(text, room / parts.length),
    ]);
    return [`  Their diff${cut ? ', cut short' : ''}:`, ...shown];
  }
  const replaced = baseLines ? ['  The lines that they replace:', ...fenced(baseLines, room)] : [];
  return [`  No diff: ${quoted(noDiff, SENTENCE_LENGTH)}`, ...replaced];
}

function describe(other: WhyOther, room: number, isRepeat: boolean): string[] {
  const { kind, cause, task, advice } = other;
  return [
    `${kind ? `${kind.toUpperCase()} with` : 'Changed by'} ${describeOther(other, quoted)}.`,
    ...(cause ? [`  ${cause}.`] : []),
    ...(task ? [`  Their task: ${quoted(task)}`] : []),
    ...(isRepeat ? ['  Their diff is the same as one above.'] : describeChange(other, room)),
    `  What to do: ${advice}`,
  ];
}

export function whyText(why: Why): string {
  const { path, others, more, problems } = why;
  const isRepeat = (other: WhyOther): boolean =>
    other.diff !== null && others.find(({ diff }) => diff === other.diff) !== other;
  return [
    others.length > 0
      ? `Who else changes ${quoted(path)}. ${DATA_NOTICE} So is what is between fences.`
      : describeNobody(why, quoted),
    ...others.flatMap((other) => describe(other, BUDGET.diffs / others.length, isRepeat(other))),
    ...(more ? [`And ${more} more.`] : []),
    ...fit(problems, BUDGET.problems, describeProblem),
  ].join('\n');
}

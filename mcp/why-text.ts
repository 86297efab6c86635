/** What a model reads of `runi_why`. Code is as written, inside a fence that it cannot close. */
import { describePreview } from '../shared/action-words.js';
import { quoted } from '../shared/text.js';
import type { Why, WhyOther } from '../shared/why.js';
import { describeNobody, describeOther, partsOfDiff, repeatsDiff } from '../shared/why-words.js';
import { fenced } from './fence.js';
import { DATA_NOTICE, fit } from './fit.js';
import { describeProblem } from './forecast-text.js';

/** In characters. The sides share the room for diffs. */
const BUDGET = { diffs: 6_000, problems: 500 };
const SENTENCE_LENGTH = 500;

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
  const { kind, cause, task, advice, output, sync } = other;
  return [
    `${kind ? `${kind.toUpperCase()} with` : 'Changed by'} ${describeOther(other, quoted)}.`,
    ...(cause ? [`  ${cause}.`] : []),
    ...(task ? [`  Their task: ${quoted(task)}`] : []),
    ...(isRepeat ? ['  Their diff is the same as one above.'] : describeChange(other, room)),
    ...(output ? ["  The end of the trial's log:", ...fenced(output.slice(-room), room)] : []),
    `  What to do: ${advice}`,
    ...(sync ? [`  ${describePreview(sync, quoted)}`] : []),
  ];
}

export function whyText(why: Why): string {
  const { path, others, more, problems } = why;
  return [
    others.length > 0
      ? `Who else changes ${quoted(path)}. ${DATA_NOTICE} So is what is between fences.`
      : describeNobody(why, quoted),
    ...others.flatMap((other) =>
      describe(other, BUDGET.diffs / others.length, repeatsDiff(other, others)),
    ),
    ...(more ? [`And ${more} more.`] : []),
    ...fit(problems, BUDGET.problems, describeProblem),
  ].join('\n');
}

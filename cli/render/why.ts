import { describePreview } from '../../shared/action-words.js';
import { inert, inertLines } from '../../shared/text.js';
import type { Why, WhyOther } from '../../shared/why.js';
import { describeNobody, describeOther, partsOfDiff, repeatsDiff } from '../../shared/why-words.js';
import { colors } from '../output.js';
import { barred, indent, kindLabel, paragraphs, pathLabel, renderProblems } from './layout.js';

const SENTENCE_LENGTH = 500;

function coloured(line: string): string {
  if (line.startsWith('+')) return colors.green(line);
  if (line.startsWith('-')) return colors.red(line);
  return line.startsWith('@@') ? colors.dim(line) : line;
}

/** The bar sets someone else's lines off from Runi's own. */
function block(text: string): string[] {
  return inertLines(text.trimEnd())
    .split('\n')
    .map((line) => `  ${colors.dim('│')} ${coloured(line)}`);
}

function renderChange(other: WhyOther): string[] {
  const { diff, cut, noDiff, baseLines } = other;
  if (diff !== null) {
    const parts = partsOfDiff(diff, other).flatMap(({ title, text }) => [
      ...(title ? [`  ${title}:`] : []),
      ...block(text),
    ]);
    return [...parts, ...(cut ? ['  The diff is cut here.'] : [])];
  }
  return [
    `  No diff. ${inert(noDiff ?? '', SENTENCE_LENGTH)}`,
    ...(baseLines ? ['  The lines that they replace:', ...block(baseLines)] : []),
  ];
}

function renderOther(other: WhyOther, { others }: Why, isPerson: boolean): string[] {
  const { kind, cause, task, output, sync } = other;
  const advice = (isPerson && other.adviceForPerson) || other.advice;
  return [
    [kind && kindLabel(kind), describeOther(other, pathLabel)].filter(Boolean).join('  '),
    ...(cause ? [`  ${inert(cause, SENTENCE_LENGTH)}.`] : []),
    ...(task ? [`  Their task: ${inert(task)}`] : []),
    ...(repeatsDiff(other, others)
      ? ['  Their diff is the same as one above.']
      : renderChange(other)),
    ...(output ? ["  The end of the trial's log:", ...indent(barred(output))] : []),
    `  ${colors.bold('What to do:')} ${advice}`,
    ...(sync ? [`  ${describePreview(sync, pathLabel)}`] : []),
  ];
}

export function renderWhy(why: Why, isPerson = false): string[] {
  const { path, others, more, problems } = why;
  return paragraphs(
    [others.length > 0 ? colors.bold(pathLabel(path)) : describeNobody(why, pathLabel)],
    ...others.map((other) => renderOther(other, why, isPerson)),
    more ? [`And ${more} more. See them with: runi status`] : [],
    renderProblems(problems),
  );
}

/** The answers of `runi try` and `runi sync`. */

import { quote } from 'shlex';
import {
  describeSync,
  describeTrial,
  reasonOfConflict,
  SETTLED_HOW,
} from '../../shared/action-words.js';
import type { SyncAnswer, SyncConflict } from '../../shared/syncs.js';
import { inert } from '../../shared/text.js';
import type { TrialAnswer } from '../../shared/trials.js';
import { colors } from '../output.js';
import { barred, indent, paragraphs, pathLabel, renderProblems, section, table } from './layout.js';

const SENTENCE_LENGTH = 2_000;

export function renderTrial(trial: TrialAnswer, toRepeat = 'add --again'): string[] {
  const { result, output = '', log, cached } = trial;
  const colour = { passes: colors.green, unknown: colors.yellow }[result as string] ?? colors.red;
  const again = cached && result !== 'passes' ? [`To run it anew: ${toRepeat}`] : [];
  return paragraphs(
    barred(output).concat(output && log ? `The whole log: ${pathLabel(log)}` : []),
    renderProblems(trial.problems),
    [colour(describeTrial(trial, pathLabel)), ...again],
  );
}

export function renderApproved(commands: [use: string, command: string][]): string[] {
  return [
    ...commands.flatMap(([use, command]) => section(pathLabel(use), barred(command))),
    '',
    'Approved on this machine, for as long as they stay the same.',
  ];
}

function renderConflict(conflict: SyncConflict): string[] {
  const { path, hunks, theirTask } = conflict;
  const sides = hunks.flatMap(({ line, base, yours, theirs }) =>
    Object.entries({ [`base, at your line ${line}`]: base, yours, theirs }).flatMap(
      ([name, text]) => [`${name}:${text === '' ? ' nothing' : ''}`, ...indent(barred(text))],
    ),
  );
  const heading = `${colors.red('conflict')} ${colors.bold(pathLabel(path))} (${reasonOfConflict(conflict)})`;
  return [
    heading,
    ...indent([...(theirTask ? [`Their change: ${inert(theirTask)}`] : []), ...sides]),
  ];
}

function wayOn({ result, editing, dryRun, cause }: SyncAnswer, onto: string | undefined): string[] {
  if (cause) return [`Fix: ${inert(cause.fix, SENTENCE_LENGTH)}`];
  if (editing) return ['Settle them, and then: runi sync --continue. To give up: runi sync --undo'];
  if (result === 'conflicts')
    return [
      `To settle them in the files: runi sync ${onto ? `--onto ${quote(inert(onto))} ` : ''}--edit`,
    ];
  return result === 'synced' && !dryRun ? [colors.dim('To return: runi sync --undo')] : [];
}

export function renderSync(answer: SyncAnswer, onto?: string): string[] {
  const { result, settled, conflicts, trial, notes } = answer;
  const colour = result === 'conflicts' || result === 'refused' ? colors.red : colors.green;
  const sentence = (text: string): string => inert(text, SENTENCE_LENGTH);
  return paragraphs(
    ...conflicts.map(renderConflict),
    table(
      settled.map(({ path, how }) => [colors.green('settled'), pathLabel(path), SETTLED_HOW[how]]),
    ),
    trial ? renderTrial(trial, 'runi try --again, with any --run') : [],
    [
      colour(sentence(describeSync(answer, pathLabel))),
      ...notes.map(sentence),
      ...wayOn(answer, onto),
    ],
  );
}

/** How the answers of a trial and of a sync are read out, alike for a person and for a model. */

import type { Quote } from './finding-words.js';
import { BUILT } from './status-words.js';
import type { Settled, SyncAnswer, SyncConflict, SyncPreview } from './syncs.js';
import { counted, firstFew, inert } from './text.js';
import type { TrialAnswer } from './trials.js';

export function describeTrial(
  { result, against = '', between = [], flaky, files = 0, cached, ...trial }: TrialAnswer,
  quote: Quote,
): string {
  const others = trial.with.map((name) => quote(name)).join(', ');
  const further =
    trial.with.length === 1
      ? '. To build what a sync settles: runi sync --try'
      : '. If they are among the others: runi plan';
  const where = trial.worktree ? `, as it is in ${quote(trial.worktree)},` : '';
  const sentences: Record<TrialAnswer['result'], string> = {
    passes: `With ${others}: ${BUILT}.${flaky ? ' It failed once first, so a test is flaky.' : ''}`,
    breaks: `Breaks: ${between.map((name) => quote(name)).join(' and ')} each pass alone, and fail together.`,
    'fails-alone': `${quote(against)}${where} fails alone, so the merge cannot be judged.`,
    conflicts: `Not built: git stops on ${counted(files, 'file')} in the merge with ${others}. See them with: runi check${further}`,
    unknown: `Unknown: the merge with ${others} was not built to the end.`,
  };
  return (
    sentences[result] + (cached ? ' That is the result of an earlier run on the same files.' : '')
  );
}

export const SETTLED_HOW: Record<Settled['how'], string> = {
  'both-added': 'kept the lines of both',
  imports: 'kept the imports of both',
  'by-key': 'merged by key',
  regenerated: 'made anew by its command',
};

export function reasonOfConflict({ reason, deletedBy }: SyncConflict): string {
  return inert(reason) + (deletedBy ? `: deleted by ${deletedBy}` : '');
}

export function describeSync(
  { result, onto, how, conflicts, editing, dryRun, cause }: SyncAnswer,
  quote: Quote,
): string {
  const name = quote(onto ?? '');
  const files = counted(conflicts.length, 'file');
  if (result === 'refused') return `Refused. ${cause?.message}`;
  if (result === 'undone')
    return 'Undone: the branch, the index and the files that the sync changed are as before it.';
  if (result === 'up-to-date') return `Up to date with ${name}.`;
  if (result === 'synced')
    return `${dryRun ? 'It would sync' : 'Synced'} with ${name}, by a ${how}.`;
  return editing
    ? `The conflicts with ${name} are now in ${files}.`
    : `Nothing has changed: it conflicts with ${name} in ${files}.`;
}

export function describePreview(
  { command, settled, conflicts, hidden = 0, untracked }: SyncPreview,
  quote: Quote,
): string {
  if (untracked !== undefined)
    return `${command} would refuse, since ${quote(untracked)} is untracked here. Rename it, or stage it and settle it with --edit.`;
  const stops = [
    ...conflicts.map((path) => quote(path)),
    ...(hidden > 0 ? [counted(hidden, 'ignored file')] : []),
  ];
  if (stops.length > 0)
    return `${command} would stop on ${firstFew(stops)}, and change nothing. With --edit it leaves that in the files, to settle.`;
  const how = firstFew(settled, ({ path, how }) => `${quote(path)} (${SETTLED_HOW[how]})`);
  return `${command} would go through${how && `, and settle ${how}`}.`;
}

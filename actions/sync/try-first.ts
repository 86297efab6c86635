/** `runi sync --try`: the result has to pass a trial before anything moves. */

import { RuniError } from '../../shared/errors.js';
import type { TrialAnswer } from '../../shared/trials.js';
import { scratchCommit } from '../trees.js';
import { judge } from '../trial/judge.js';
import { answerOf } from '../trial/try.js';
import type { Setting } from './combine.js';
import type { Prepared } from './prepare.js';
import { withUntracked } from './untracked.js';

export async function tryFirst(
  setting: Setting,
  { goal, progress }: Prepared,
  run?: string,
): Promise<TrialAnswer> {
  const { context, checkout, place: sides } = setting;
  const start = await context.call('trialSides', { cwd: context.cwd, with: [] });
  const [own] = start.sides;
  if (!own) throw new RuniError('Runi cannot see this worktree.', 'runi doctor');
  const tree = await withUntracked(setting, progress.disk);
  const commit = await scratchCommit(checkout.git, tree, [progress.head]);
  const merged = {
    ...start,
    target: { name: goal.name, commit: goal.commit },
    problems: sides.problems,
    sides: [{ ...own, commit, alone: own.commit }],
  };
  const judged = await judge(context, merged, { run });
  const [now] = (await context.call('trialSides', { cwd: context.cwd, with: [] })).sides;
  if (now?.commit !== own.commit)
    throw new RuniError('The worktree has changed during the trial.', 'Run the command again.');
  const { verdict } = judged;
  const isWithTarget = goal.commit === start.target.commit;
  const others = isWithTarget || !sides.lender ? [] : [sides.lender];
  // A pass is of the synced tree, and says nothing of this one.
  if (verdict?.result === 'breaks' && (isWithTarget || sides.lender)) {
    const found = { ...verdict, sides: [...others, own], target: start.target.commit };
    await context.call('tried', { cwd: context.cwd, verdict: found });
  }
  return answerOf(merged, judged);
}

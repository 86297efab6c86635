/** `runi sync --try`: the result has to pass a trial before anything moves. */

import { join } from 'node:path';
import { RuniError } from '../../shared/errors.js';
import type { TrialAnswer } from '../../shared/trials.js';
import { withAlternates } from '../git.js';
import { diffTrees, FROM_THE_DISK, scratchCommit, updatedTree } from '../trees.js';
import { judge } from '../trial/judge.js';
import { answerOf } from '../trial/try.js';
import type { Taken } from './checkout.js';
import type { Setting } from './combine.js';
import type { Prepared } from './prepare.js';

export async function tryFirst(
  { context, checkout, place: sides }: Setting,
  from: Taken,
  { goal, progress }: Prepared,
  run?: string,
): Promise<TrialAnswer> {
  const { git } = checkout;
  const start = await context.call('trialSides', { cwd: context.cwd, with: [] });
  const [own] = start.sides;
  if (!own) throw new RuniError('Runi cannot see this worktree.', 'runi doctor');
  // The untracked files stay where they are in a sync, and the build needs them.
  const env = withAlternates([own.snapshots ?? own.objects]);
  const changes = await diffTrees((args) => git(args, { env }), from.disk, own.commit);
  const untracked = changes.filter(({ before }) => !before).map(({ path }) => path);
  const synced = { tree: progress.disk, index: join(checkout.folder, 'index.tried') };
  const tree = await updatedTree(git, synced, FROM_THE_DISK, untracked);
  const commit = await scratchCommit(git, tree, [progress.head]);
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

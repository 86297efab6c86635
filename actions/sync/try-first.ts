/** `runi sync --try`: the result has to pass a trial before anything moves. */

import type { SyncSides } from '../../shared/actions-api.js';
import { RuniError } from '../../shared/errors.js';
import type { TrialAnswer } from '../../shared/trials.js';
import { withAlternates } from '../git.js';
import { diffTrees, scratchCommit } from '../trees.js';
import { judge } from '../trial/judge.js';
import { answerOf } from '../trial/try.js';
import type { Taken } from './checkout.js';
import { type Setting, withEntries } from './combine.js';
import type { Prepared } from './prepare.js';

export async function tryFirst(
  { context, checkout }: Setting,
  sides: SyncSides,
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
  const added = (await diffTrees((args) => git(args, { env }), from.disk, own.commit)).filter(
    ({ before }) => !before,
  );
  const entries: Parameters<typeof withEntries>[2] = [];
  for (const { path, after } of added) {
    if (!after) continue;
    const { stdout } = await git(['cat-file', 'blob', after.blob], { env });
    await git(['hash-object', '-w', '--stdin'], { input: stdout });
    entries.push([path, after]);
  }
  const commit = await scratchCommit(git, await withEntries(checkout, progress.disk, entries), [
    progress.head,
  ]);
  const merged = {
    ...start,
    target: { name: goal.name, commit: goal.commit },
    problems: sides.problems,
    sides: [{ ...own, commit, alone: own.commit }],
  };
  const judged = await judge(context, merged, { run });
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

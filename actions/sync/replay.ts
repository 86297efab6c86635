/** Carries out a sync's steps on the side. It writes objects, and changes nothing that a user sees. */

import { z } from 'zod';
import { uniqueBy } from '../../shared/collections.js';
import { gitText } from '../git.js';
import { scratchCommit } from '../trees.js';
import { type Combined, combine, type Setting } from './combine.js';
import { isAncestor, isOfUncommitted, type Step, stepSchema } from './steps.js';

export const progressSchema = z.object({
  head: z.string(),
  /** The tree of the index, and that of the disk. Until the last steps, both are that of `head`. */
  index: z.string(),
  disk: z.string(),
  steps: z.array(stepSchema),
  settled: z.array(
    z.object({ path: z.string(), how: z.enum(['both-added', 'imports', 'by-key', 'regenerated']) }),
  ),
});
export type Progress = z.infer<typeof progressSchema>;

/** Where the first of the steps that are left has conflicts. `labels` are the ids that its markers have. */
export interface Stop extends Combined {
  labels: [yours: string, theirs: string];
}

/** Signed where the user signs, which `git commit-tree` does not do by itself. */
export async function commitTree(
  { checkout: { git }, isDryRun, gitSettings }: Setting,
  tree: string,
  parents: string[],
  { message, author }: { message: string; author?: NodeJS.ProcessEnv },
): Promise<string> {
  if (isDryRun) return scratchCommit(git, tree, parents);
  const flags = [
    ...(gitSettings.signs ? ['-S'] : []),
    ...parents.flatMap((parent) => ['-p', parent]),
  ];
  return gitText(git, ['-c', 'i18n.commitEncoding=UTF-8', 'commit-tree', ...flags, tree], {
    env: author,
    input: message,
  });
}

/** The first step has come to `tree`. */
export async function advance(
  setting: Setting,
  progress: Progress,
  tree: string,
): Promise<Progress> {
  const {
    head,
    index,
    steps: [step, ...steps],
  } = progress;
  const next = { ...progress, steps, disk: tree, index: step?.type === 'disk' ? index : tree };
  // A commit that now changes nothing has landed.
  if (step?.type === 'pick' && (tree !== index || step.wasEmpty))
    return { ...next, head: await commitTree(setting, tree, [head], step) };
  if (step?.type !== 'merge') return next;
  const isIn =
    step.base !== undefined && (await isAncestor(setting.checkout.git, head, step.commit));
  return {
    ...next,
    head: await commitTree(setting, tree, isIn ? [step.commit] : [step.commit, head], step),
  };
}

/** git takes no base for a merge before 2.40, so the sides are given one as their parent. */
export async function sidesOf(
  { checkout: { git } }: Setting,
  { head, disk }: Progress,
  step: Step,
): Promise<Stop['labels']> {
  const { type, base, commit } = step;
  if (step.type === 'merge' && step.squashed)
    return [commit, await scratchCommit(git, disk, [head, step.squashed])];
  if (base === undefined) return [commit, head];
  const yours = type === 'merge' ? scratchCommit(git, `${commit}^{tree}`, [base]) : commit;
  return Promise.all([yours, scratchCommit(git, disk, [base])]);
}

/** Where the first step is of the index or the disk: the commit that the disk had. */
export function uncommittedAhead([step, next]: Step[]): string | undefined {
  if (step?.type === 'index' && next?.type === 'disk') return next.commit;
  return isOfUncommitted(step) ? step?.commit : undefined;
}

export async function replay(
  setting: Setting,
  start: Progress,
): Promise<{ progress: Progress; stop?: Stop }> {
  let progress = start;
  let labels = start.steps[0] && (await sidesOf(setting, start, start.steps[0]));
  while (labels) {
    setting.context.signal?.throwIfAborted();
    const uncommitted = uncommittedAhead(progress.steps);
    const combined = await combine({ ...setting, uncommitted }, ...labels);
    const { tree, settled, open } = combined;
    progress = {
      ...progress,
      settled: uniqueBy([...progress.settled, ...settled], ({ path }) => path),
    };
    if (open.length > 0) return { progress, stop: { ...combined, labels } };
    // The next step needs only this one's tree, and so does not wait for its commit.
    const [, next] = progress.steps;
    [labels, progress] = await Promise.all([
      next && sidesOf(setting, { ...progress, disk: tree }, next),
      advance(setting, progress, tree),
    ]);
  }
  return { progress };
}

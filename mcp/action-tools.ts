/** The two tools that run git and the project's commands. Neither can approve a command, or name one. */

import { z } from 'zod';
import type { Context } from '../actions/context.js';
import {
  describeSync,
  describeTrial,
  reasonOfConflict,
  SETTLED_HOW,
} from '../shared/action-words.js';
import { UsageError } from '../shared/errors.js';
import { LIMITS } from '../shared/limits.js';
import { homeOf } from '../shared/node/home.js';
import type { SyncAnswer, SyncConflict } from '../shared/syncs.js';
import { inert, quoted } from '../shared/text.js';
import type { TrialAnswer } from '../shared/trials.js';
import { fenced } from './fence.js';
import { DATA_NOTICE, fit } from './fit.js';
import { describeProblem } from './forecast-text.js';
import { defineTool, type Tool, type ToolAnswer, type ToolContext } from './tool.js';

/** In characters. */
const BUDGET = { output: 4_000, conflicts: 6_000, hunk: 600, rest: 1_000 };

function contextOf({ call, here }: ToolContext): Context {
  return { call, ...here, home: homeOf(), env: process.env, isUnattended: true };
}

function trialText(trial: TrialAnswer): string {
  const { result, cached, output, log } = trial;
  return [
    `Runi: ${describeTrial(trial, quoted)} ${DATA_NOTICE} So is what is between fences.`,
    ...fit(trial.problems, BUDGET.rest, describeProblem),
    ...(cached && result !== 'passes' ? ['To run it anew, in a shell: runi try --again'] : []),
    ...(output
      ? [
          `The end of ${quoted(log ?? '', LIMITS.pathLength)}:`,
          ...fenced(output, BUDGET.output * 2),
        ]
      : []),
  ].join('\n');
}

function conflictText(conflict: SyncConflict): string {
  const { path, hunks, theirTask } = conflict;
  const sides = hunks.flatMap(({ line, base, yours, theirs }) =>
    Object.entries({ [`Base, at your line ${line}`]: base, Yours: yours, Theirs: theirs }).flatMap(
      ([name, text]) => [`${name}:`, ...fenced(text, BUDGET.hunk)],
    ),
  );
  return [
    `CONFLICT ${quoted(path)} (${reasonOfConflict(conflict)}).${theirTask ? ` Their change: ${quoted(theirTask)}` : ''}`,
    ...sides,
  ].join('\n');
}

function wayOn({ result, editing, cause }: SyncAnswer): string[] {
  if (cause) return [`Fix: ${inert(cause.fix, BUDGET.rest)}`];
  if (editing)
    return [
      'Settle them in the files, and call runi_sync with action "continue". To give up: action "undo".',
    ];
  return result === 'conflicts'
    ? ['To settle them in the files, make the same call with action "edit".']
    : [];
}

function syncText(answer: SyncAnswer): string {
  return [
    `Runi: ${inert(describeSync(answer, quoted), BUDGET.rest)} ${DATA_NOTICE} So is what is between fences.`,
    ...fit(
      answer.settled,
      BUDGET.rest,
      ({ path, how }) => `SETTLED ${quoted(path)}: ${SETTLED_HOW[how]}.`,
    ),
    ...fit(answer.conflicts, BUDGET.conflicts, conflictText),
    ...answer.notes.map((note) => inert(note, BUDGET.rest)),
    ...wayOn(answer),
  ].join('\n');
}

const tryTool = defineTool({
  name: 'runi_try',
  title: 'Build the merge',
  description:
    "Runs the project's approved command on this worktree merged with its target, off to the side. Call it before you finish, or after BREAKS.",
  input: z.object({
    with: z
      .array(z.string())
      .optional()
      .describe("Your user's other sessions or branches to merge too."),
  }),
  hints: { readOnlyHint: false, idempotentHint: true },
  async run(input, context): Promise<ToolAnswer> {
    const { tryMerge } = await import('../actions/trial/try.js');
    const answer = await tryMerge(contextOf(context), { with: input.with });
    return { text: trialText(answer), data: answer, besideText: { ...answer, output: undefined } };
  },
});

const syncTool = defineTool({
  name: 'runi_sync',
  title: 'Update this branch',
  description:
    'Brings the target into this worktree and keeps uncommitted work, or changes nothing. Call it when Runi advises runi sync, in place of a rebase or merge.',
  // A misspelled dry_run would otherwise be a real sync.
  input: z.strictObject({
    onto: z.string().optional().describe('A session or branch to build on instead.'),
    dry_run: z.boolean().optional(),
    action: z.enum(['edit', 'continue', 'undo']).optional(),
  }),
  hints: { readOnlyHint: false, idempotentHint: false },
  async run({ onto, dry_run: dryRun, action }, context): Promise<ToolAnswer> {
    if (dryRun && action) throw new UsageError('dry_run goes with no action.', 'Leave one out.');
    const { sync } = await import('../actions/sync/sync.js');
    const isStart = action === undefined || action === 'edit';
    const answer = await sync(contextOf(context), {
      onto: isStart ? onto : undefined,
      dryRun,
      action,
    });
    const conflicts = answer.conflicts.map(({ path, reason }) => ({ path, reason }));
    return {
      text: syncText(answer),
      data: answer,
      besideText: { ...answer, conflicts },
      failed: answer.result === 'refused',
    };
  },
});

export const ACTION_TOOLS: Tool[] = [tryTool, syncTool];

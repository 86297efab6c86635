/** `runi try`: this worktree, merged with its target and with the work that is named. */

import { basename } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { TrialSides } from '../../shared/actions-api.js';
import { problemOf } from '../../shared/errors.js';
import type { Problem } from '../../shared/status.js';
import type { TrialAnswer } from '../../shared/trials.js';
import type { Context } from '../context.js';
import type { Judged, TrialOptions } from './judge.js';

function mergeFailsToo(log: string): Problem {
  return {
    message: 'The merge fails too, perhaps for another reason.',
    fix: `If the command needs a file that only one side has, sync and try again. The merge's log: ${log}`,
  };
}

export const NO_IGNORED_FILES: Problem = {
  message: 'A trial has no ignored files, which may be why the target fails.',
  fix: 'If the command needs some, have "setup" in .runi.json, or the command itself, make them.',
};

export function answerOf(
  { target, sides: [own, ...others] }: TrialSides,
  judged: Judged,
): TrialAnswer {
  const { result, sides, builds: _builds, verdict: _verdict, mergeLog, ...details } = judged;
  const names = sides.map(({ name }) => name);
  const other = sides.findLast((side) => side !== own) ?? target;
  const blamed = {
    passes: undefined,
    unknown: undefined,
    breaks: other,
    conflicts: other,
    'fails-alone': sides[0] ?? target,
  };
  const between =
    result === 'breaks' ? [...(names.length === 1 ? [target.name] : []), ...names] : undefined;
  const edited = result === 'fails-alone' && sides.find(({ name }) => name === target.name)?.root;
  return {
    result,
    with: [target, ...others].map(({ name }) => name),
    against: blamed[result]?.name,
    worktree: edited ? basename(edited) : undefined,
    between,
    ...details,
    problems: [
      ...details.problems,
      ...(mergeLog ? [mergeFailsToo(mergeLog)] : []),
      ...(result === 'fails-alone' && sides.length === 0 ? [NO_IGNORED_FILES] : []),
    ],
  };
}

/** Unattended, not even this worktree is run if it has someone else's commits. */
export async function tryMerge(
  context: Context,
  options: TrialOptions & { with?: string[] },
): Promise<TrialAnswer> {
  const { call, cwd } = context;
  // Once the request has left, the rest of the code loads while the daemon scans, which takes as long.
  const [start, { judge, requireOwnCode }] = await Promise.all([
    call('trialSides', { cwd, with: options.with ?? [] }),
    setImmediate().then(() => import('./judge.js')),
  ]);
  const unnamed = context.isUnattended ? start.sides : [];
  await Promise.all(unnamed.map((side) => requireOwnCode(context, start, side))).catch((error) => {
    start.outOfReach ??= problemOf(error);
  });
  const judged = await judge(context, start, options);
  // The forecast has the conflicts already.
  if (judged.verdict && judged.result !== 'conflicts')
    judged.problems.push(...(await call('tried', { cwd, verdict: judged.verdict })).problems);
  return answerOf(start, judged);
}

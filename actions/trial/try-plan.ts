/** `runi plan --try`: builds each target's clean steps together, until those that are left pass. */

import type { TrialSides } from '../../shared/actions-api.js';
import { uniqueBy } from '../../shared/collections.js';
import type { Plan, PlanStep } from '../../shared/plan.js';
import type { Problem } from '../../shared/status.js';
import { quoted } from '../../shared/text.js';
import type { TrialResult } from '../../shared/trials.js';
import type { Context } from '../context.js';
import { judge, type TrialOptions } from './judge.js';
import { NO_IGNORED_FILES } from './try.js';

function redTarget(name: string, log: string | undefined): Problem {
  return {
    message: `${quoted(name)} fails alone, so no step can be judged on it.`,
    fix: `Mend that first. The log: ${log}`,
  };
}

function keysOf({ sides, isRetry }: TrialSides): string {
  return [isRetry, ...sides.map(({ key }) => key)].join('\0');
}

/** `isJudged`: no target's trials have ended without a pass, as for want of a command. */
export async function tryPlan(
  context: Context,
  options: TrialOptions,
): Promise<Plan & { isJudged: boolean }> {
  const { call, cwd } = context;
  const problems: Problem[] = [];
  /** By target: the result that has ended its trials. */
  const ended = new Map<string | null, TrialResult>();
  const tried = new Set<string>();
  let builds = 0;
  for (;;) {
    const { targets } = await call('planSides', { cwd, isTyped: options.run !== undefined });
    const start = targets.find(
      (one) => !ended.has(one.target.name) && !(one.isRetry && tried.has(keysOf(one))),
    );
    if (!start) break;
    const { name } = start.target;
    const keys = keysOf(start);
    // Work that is being edited makes each verdict on it stale, and would be tried for ever.
    if (tried.has(keys)) {
      ended.set(name, 'unknown');
      continue;
    }
    tried.add(keys);
    const { result, verdict, log, ...judged } = await judge(context, start, options);
    builds += judged.builds;
    problems.push(...judged.problems);
    const isRed = result === 'fails-alone' && judged.sides.length === 0;
    if (isRed) problems.push(redTarget(name, log), NO_IGNORED_FILES);
    if (verdict) await call('tried', { cwd, verdict });
    if (!verdict || isRed || (result === 'passes' && !start.isRetry)) ended.set(name, result);
  }
  const plan = await call('plan', { cwd, cached: true });
  const triedOf = ({ tried, clean, conflicts, target }: PlanStep): TrialResult => {
    if (clean && ended.get(target) === 'fails-alone') return 'fails-alone';
    return tried ?? (conflicts.length > 0 ? 'conflicts' : 'unknown');
  };
  const order = plan.order.map((step) => ({ ...step, tried: triedOf(step) }));
  return {
    ...plan,
    order,
    builds,
    isJudged: [...ended.values()].every((result) => result === 'passes'),
    problems: uniqueBy([...plan.problems, ...problems], ({ message }) => message),
  };
}

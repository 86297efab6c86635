import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { TrialOptions } from '../../actions/trial/judge.js';
import type { Plan } from '../../shared/plan.js';
import { counted } from '../../shared/text.js';
import { MINUTE, SECOND } from '../../shared/timing.js';
import { act, CLEAR_LINE } from '../act.js';
import { call, here, type JsonFlag, show } from '../ask.js';
import { jsonOption } from '../json-option.js';
import { renderPlan } from '../render/plan.js';
import { runOption } from './try.js';

const PROGRESS_EVERY = SECOND / 2;
const MOST_WAIT = 5 * MINUTE;

/** A person can see that it is at work, and so it waits for all branches to be read. */
async function readPlan(): Promise<Plan> {
  if (!process.stderr.isTTY) return call('plan', here());
  const deadline = Date.now() + MOST_WAIT;
  let plan = await call('plan', { ...here(), wait: PROGRESS_EVERY });
  if (!plan.reading) return plan;
  while (plan.reading && Date.now() < deadline) {
    process.stderr.write(
      `${CLEAR_LINE}Reading branches: ${counted(plan.reading, 'question')} left`,
    );
    await sleep(PROGRESS_EVERY);
    plan = await call('plan', { ...here(), cached: true, wait: 0 });
  }
  process.stderr.write(CLEAR_LINE);
  return plan;
}

export function registerPlan(program: Command): void {
  program
    .command('plan')
    .description('an order in which to merge all unlanded branches')
    .option('--try', "also build the clean steps together, which runs everyone's code")
    .addOption(runOption().implies({ try: true }))
    .option('--again', 'with --try: run it even on files that it has run on')
    .addOption(jsonOption())
    .action(async (flags: JsonFlag & TrialOptions & { try?: boolean }): Promise<void> => {
      const plan = await readPlan();
      if (!flags.try) return show(plan, flags, renderPlan);
      const { tryPlan } = await import('../../actions/trial/try-plan.js');
      const { isJudged, ...tried } = await act((context) => tryPlan(context, flags));
      show(tried, flags, renderPlan);
      if (!isJudged) process.exitCode = 1;
    });
}

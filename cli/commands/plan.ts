import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Plan } from '../../shared/plan.js';
import { counted } from '../../shared/text.js';
import { MINUTE, SECOND } from '../../shared/timing.js';
import { call, here, type JsonFlag, show } from '../ask.js';
import { jsonOption } from '../json-option.js';
import { renderPlan } from '../render/plan.js';

const PROGRESS_EVERY = SECOND / 2;
const CLEAR_LINE = '\r\x1b[K';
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
    .addOption(jsonOption())
    .action(async (flags: JsonFlag): Promise<void> => {
      show(await readPlan(), flags, renderPlan);
    });
}

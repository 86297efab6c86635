import type { Command } from 'commander';
import { call, here, type JsonFlag, show } from '../ask.js';
import { jsonOption } from '../json-option.js';
import { renderPlan } from '../render/plan.js';

export function registerPlan(program: Command): void {
  program
    .command('plan')
    .description('an order in which to merge all unlanded branches')
    .addOption(jsonOption())
    .action(async (flags: JsonFlag): Promise<void> => {
      show(await call('plan', here()), flags, renderPlan);
    });
}

import type { Command } from 'commander';
import { jsonOption } from '../json-option.js';
import { printOverview, type StatusFlags } from '../status/overview.js';
import { watchStatus } from '../status/watch.js';

export function registerStatus(program: Command): void {
  program
    .command('status')
    .description('show overlaps, live sessions and unmerged work')
    .option('--all', 'every tracked repository, with nothing shortened')
    .option('--watch', 'keep it up to date until Ctrl-C')
    .addOption(jsonOption())
    .action(async (flags: StatusFlags): Promise<void> => {
      if (flags.watch) await watchStatus(flags);
      else await printOverview(flags);
    });
}

import type { Command } from 'commander';
import { parseDuration } from '../../shared/duration.js';
import { call, type JsonFlag, show } from '../ask.js';
import { jsonOption } from '../json-option.js';
import { renderReport } from '../render/report.js';

const DATE = /^\d{4}-\d\d-\d\d/;

/** Milliseconds back from now, for a length of time or a date. */
function spanOf(since: string): number {
  const date = DATE.test(since) ? Date.parse(since) : Number.NaN;
  return Number.isNaN(date) ? parseDuration(since) : Math.max(0, Date.now() - date);
}

export function registerReport(program: Command): void {
  program
    .command('report')
    .description('show what was found lately, and what became of it')
    .option(
      '--since <time>',
      'a length of time such as 30d, or a date such as 2026-01-31 (default: 7d)',
    )
    .addOption(jsonOption())
    .action(async (flags: JsonFlag & { since?: string }): Promise<void> => {
      const within = flags.since === undefined ? undefined : spanOf(flags.since);
      show(await call('report', { cwd: process.cwd(), within }), flags, renderReport);
    });
}

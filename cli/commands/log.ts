import { type Command, InvalidArgumentError } from 'commander';
import type { LogRow, Results } from '../../shared/local-api.js';
import { inert } from '../../shared/text.js';
import { call, type JsonFlag, show } from '../ask.js';
import { jsonOption } from '../json-option.js';
import { colors } from '../output.js';
import { pathLabel, table } from '../render/layout.js';

interface LogFlags extends JsonFlag {
  session?: string;
  limit?: number;
}

function parseCount(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

function logRow({ time, session, worktree, type, tool, path, holder, answer }: LogRow): string[] {
  const subject = holder && `(${holder})`;
  // The reason for a clearing is a sentence, and reads best last.
  const parts = type === 'cleared' ? [path, answer] : [answer, tool, path, subject];
  const details = parts.filter((part) => part !== undefined);
  return [
    // Sweden writes local time as 2026-03-14 15:09:26.
    colors.dim(new Date(time).toLocaleString('sv-SE')),
    colors.cyan(inert(session)),
    inert(worktree ?? ''),
    type,
    details.map(pathLabel).join(' '),
  ];
}

function renderLog({ rows }: Results['log'], session: string | undefined): string[] {
  if (rows.length > 0) return table(rows.map(logRow));
  return [
    session
      ? `No row is about a session ${inert(session)}.`
      : 'Runi has told and decided nothing yet.',
  ];
}

export function registerLog(program: Command): void {
  program
    .command('log')
    .description('show what Runi told sessions and what it decided')
    .option('--session <id>', "only this session: Runi's id or the agent's own")
    .option('--limit <rows>', 'how many of the latest rows', parseCount)
    .addOption(jsonOption())
    .action(async ({ json, ...filter }: LogFlags): Promise<void> => {
      show(await call('log', filter), { json }, (log) => renderLog(log, filter.session));
    });
}

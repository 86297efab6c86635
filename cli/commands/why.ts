import type { Command } from 'commander';
import type { Results } from '../../shared/local-api.js';
import { counted } from '../../shared/text.js';
import { call, here, type JsonFlag, show } from '../ask.js';
import { jsonOption } from '../json-option.js';
import { pathLabel } from '../render/layout.js';
import { renderWhy } from '../render/why.js';

function renderAccepted({ path, count }: Results['accept'], undo: boolean | undefined): string[] {
  const findings = `${counted(count, 'finding')} on ${pathLabel(path)}`;
  if (undo) return [`No longer accepted: ${findings}.`];
  if (count === 0) return [`There is nothing to accept on ${pathLabel(path)}.`];
  return [`Accepted ${findings}: still listed, but failing no check unless it gets worse.`];
}

export function registerWhy(program: Command): void {
  program
    .command('why')
    .description('show who else changes a file, what they did there, and what to do')
    .argument('<path>')
    .addOption(jsonOption())
    .action(async (path: string, flags: JsonFlag): Promise<void> => {
      show(await call('why', { ...here(), path }), flags, renderWhy);
    });

  program
    .command('accept')
    .description("mark a file's present findings as known, so that they fail no check")
    .argument('<path>')
    .option('--undo', 'let them fail a check again')
    .addOption(jsonOption())
    .action(async (path: string, flags: JsonFlag & { undo?: boolean }): Promise<void> => {
      const answer = await call('accept', { ...here(), path, undo: flags.undo });
      show(answer, flags, () => renderAccepted(answer, flags.undo));
    });
}

import type { Command } from 'commander';
import { UsageError } from '../../shared/errors.js';
import { counted } from '../../shared/text.js';
import { call, here, type JsonFlag, show } from '../ask.js';
import { jsonOption } from '../json-option.js';
import { pathLabel } from '../render/layout.js';
import { renderWhy } from '../render/why.js';

function renderAccepted(
  count: number,
  path: string | undefined,
  undo: boolean | undefined,
): string[] {
  const where = path === undefined ? '' : ` on ${pathLabel(path)}`;
  const what = counted(count, path === undefined ? 'gap' : 'finding') + where;
  if (undo) return [`No longer accepted: ${what}.`];
  if (count === 0) return [`There is nothing to accept${where}.`];
  return [`Accepted ${what}: still listed, but failing no check unless it gets worse.`];
}

export function registerWhy(program: Command): void {
  program
    .command('why')
    .description('show who else changes a file, what they did there, and what to do')
    .argument('<path>')
    .addOption(jsonOption())
    .action(async (path: string, flags: JsonFlag): Promise<void> => {
      const why = await call('why', { ...here(), path });
      // An agent reads a command's output from a pipe.
      show(why, flags, () => renderWhy(why, process.stdout.isTTY));
    });

  program
    .command('accept')
    .description("mark a file's present findings as known, so that they fail no check")
    .argument('[path]')
    .option('--gaps', 'in place of a path: the gaps that now fail a check, until they close')
    .option('--undo', 'let them fail a check again')
    .addOption(jsonOption())
    .action(
      async (
        path: string | undefined,
        flags: JsonFlag & { undo?: boolean; gaps?: boolean },
      ): Promise<void> => {
        if ((path === undefined) !== (flags.gaps === true)) {
          throw new UsageError('Give one path, or --gaps.', 'runi accept PATH');
        }
        const answer = await call('accept', { ...here(), path, undo: flags.undo });
        show(answer, flags, () => renderAccepted(answer.count, answer.path ?? path, flags.undo));
      },
    );
}

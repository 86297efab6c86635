import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { messageOf } from '../../shared/errors.js';
import type { Results } from '../../shared/local-api.js';
import { SECOND } from '../../shared/timing.js';
import { answerNo, call, here, type JsonFlag, show } from '../ask.js';
import { jsonOption } from '../json-option.js';
import { renderCheck } from '../render/check.js';

interface Flags extends JsonFlag {
  staged?: boolean;
  commit?: boolean;
  against?: 'target';
}

const COMMIT_WAIT = 15 * SECOND;

function unchecked(cause: string): Results['check'] {
  const problem = { message: `Runi did not check this commit. ${cause}`, fix: 'runi doctor' };
  return { ok: true, relay: 'none', findings: [], problems: [problem] };
}

export function registerCheck(program: Command): void {
  program
    .command('check')
    .description('forecast what this worktree will conflict with')
    .option('--staged', 'also fail on a staged file that another session in this checkout holds')
    .option('--commit', 'for a git hook: fail only on staged files, and pass if Runi cannot check')
    .addOption(
      new Option(
        '--against <what>',
        'for CI: fail only on findings with the integration branch',
      ).choices(['target']),
    )
    .addOption(jsonOption())
    .action(async (flags: Flags): Promise<void> => {
      const { staged, commit, against } = flags;
      const index = process.env.GIT_INDEX_FILE;
      const indexFile = index ? resolve(index) : undefined;
      const finish = (forecast: Results['check']): void => {
        if (!forecast.ok) answerNo();
        show(forecast, flags, () => renderCheck(forecast, flags));
      };
      const asking = call('check', { ...here(), staged, commit, against, indexFile });
      if (!commit) return finish(await asking);
      const giveUp = setTimeout(() => {
        finish(unchecked('The daemon does not answer.'));
        process.exit();
      }, COMMIT_WAIT);
      finish(await asking.catch((error) => unchecked(messageOf(error))));
      clearTimeout(giveUp);
    });
}

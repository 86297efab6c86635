import { type Command, Option } from 'commander';
import { jsonOption } from '../json-option.js';
import { runSync } from '../run-sync.js';
import { runOption } from './try.js';

const OF_A_START = ['onto', 'rebase', 'merge', 'fetch', 'try', 'dryRun', 'edit'];

const EXAMPLES = `Examples:
  runi sync --fetch          bring in the target, and keep what is uncommitted
  runi sync --onto k3f9q2    build on that session's work
  runi sync --edit           leave a conflict in the files, to settle
  runi sync --undo           return to before the last sync
`;

export function registerSync(program: Command): void {
  program
    .command('sync')
    .description('bring the target, or other work, into this worktree: all or nothing')
    .option('--onto <work>', "build on this session's or branch's work")
    .addOption(new Option('--rebase', 'also if the commits are pushed').conflicts('merge'))
    .option('--merge', 'also if they are not')
    .option('--fetch', 'fetch first')
    .option('--try', 'only if the result passes a trial')
    .addOption(runOption().implies({ try: true }))
    .option('--dry-run', 'only say what would happen')
    .addOption(new Option('--edit', 'leave conflicts in the files').conflicts(['dryRun', 'try']))
    .addOption(
      new Option('--continue', 'finish, once they are settled').conflicts([...OF_A_START, 'undo']),
    )
    .addOption(new Option('--undo', 'return to before the last sync').conflicts(OF_A_START))
    .addOption(jsonOption())
    .addHelpText('before', EXAMPLES)
    .action(runSync);
}

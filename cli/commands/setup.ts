import { type Command, Option } from 'commander';
import { SETTINGS } from '../../shared/settings.js';
import type { SetupFlags } from '../setup/setup.js';

const EXAMPLES = `Examples:
  runi setup                        this repository, and every agent that is installed
  runi setup --dry-run              only show what would change
  runi setup --agent claude --yes   one agent, with no questions
  runi setup --mode autonomous      warn agents within a turn, for long or headless runs
`;

export function registerSetup(program: Command): void {
  program
    .command('setup')
    .description('track this repository, and connect your agents')
    .option(
      '--agent <name>',
      'only this agent, even if it is not found; may be repeated',
      (name: string, earlier: string[] = []): string[] => [...earlier, name],
    )
    .option('-y, --yes', 'make the changes without asking')
    .option('--dry-run', 'show the changes, and make none')
    .addOption(
      new Option(
        '--mode <mode>',
        'agents hear at their next prompt, or while they work too',
      ).choices(SETTINGS.mode),
    )
    .option('--statusline', "show conflicts in Claude Code's status line, unless it has one")
    .addOption(
      new Option('--unmerged <mode>', 'a conflict with work whose session has ended').choices(
        SETTINGS.unmerged,
      ),
    )
    .addOption(
      new Option('--edit-notes <mode>', 'notices after edits and shell commands too').choices(
        SETTINGS['edit-notes'],
      ),
    )
    .addOption(
      new Option(
        '--stop-check <mode>',
        'a model that is about to finish hears its conflicts and breaks',
      ).choices(SETTINGS['stop-check']),
    )
    .addHelpText('before', EXAMPLES)
    .action(async (flags: SetupFlags): Promise<void> => {
      const { setup } = await import('../setup/setup.js');
      await setup(flags);
    });
}

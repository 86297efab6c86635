import type { Command } from 'commander';

const EXAMPLES = `Examples:
  runi setup --statusline    use it in Claude Code
  set -g status-right '#(cd #{q:pane_current_path} && ~/.runi/bin/runi statusline)'    in tmux
`;

export function registerStatusLine(program: Command): void {
  program
    .command('statusline')
    .description('print one short line on conflicts, or nothing, for a status line')
    .addHelpText('before', EXAMPLES)
    .action(async (): Promise<void> => {
      const { runStatusLine } = await import('../launcher/run-statusline.js');
      await runStatusLine();
    });
}

import type { Command } from 'commander';
import { DIST } from '../../shared/node/install.js';
import { parentOfHook } from '../../shared/node/processes.js';

export function registerHook(program: Command): void {
  program
    .command('hook')
    .description("pass one of an agent's hook events, read from standard input, to the daemon")
    .argument('<agent>', 'the agent that the hook is registered with')
    .argument('[event]', 'the event, where the payload does not name it')
    .action(async (agent: string, eventName: string | undefined): Promise<void> => {
      const { runHook } = await import('../launcher/run-hook.js');
      await runHook({ agent, eventName, parent: parentOfHook(), dist: DIST });
    });
}

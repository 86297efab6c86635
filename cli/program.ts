import { Command } from 'commander';
import { VERSION } from '../shared/node/install.js';
import { registerApp } from './commands/app.js';
import { registerCheck } from './commands/check.js';
import { registerClaims } from './commands/claims.js';
import { registerConfig } from './commands/config.js';
import { registerDaemon } from './commands/daemon.js';
import { registerDemo } from './commands/demo.js';
import { registerDoctor } from './commands/doctor.js';
import { registerHook } from './commands/hook.js';
import { registerLog } from './commands/log.js';
import { registerMcp } from './commands/mcp.js';
import { registerMessages } from './commands/messages.js';
import { registerMute } from './commands/mute.js';
import { registerOverlap } from './commands/overlap.js';
import { registerPlan } from './commands/plan.js';
import { registerRelay } from './commands/relay.js';
import { registerReport } from './commands/report.js';
import { registerSetup } from './commands/setup.js';
import { registerSharing } from './commands/sharing.js';
import { registerStatus } from './commands/status.js';
import { registerStatusLine } from './commands/statusline.js';
import { registerSync } from './commands/sync.js';
import { registerTeam } from './commands/team.js';
import { registerTracking } from './commands/tracking.js';
import { registerTry } from './commands/try.js';
import { registerUninstall } from './commands/uninstall.js';
import { registerWhy } from './commands/why.js';

const GROUPS: Record<string, ((program: Command) => void)[]> = {
  'Set up:': [registerDemo, registerSetup, registerDoctor, registerUninstall],
  'See what is going on:': [
    registerStatus,
    registerApp,
    registerCheck,
    registerPlan,
    registerReport,
    registerLog,
    registerStatusLine,
  ],
  'Work side by side:': [
    registerWhy,
    registerSync,
    registerTry,
    registerClaims,
    registerOverlap,
    registerMessages,
    registerMute,
  ],
  'Choose what Runi does:': [registerTracking, registerSharing, registerConfig],
  'Work as a team:': [registerTeam, registerRelay],
  'Plumbing:': [registerDaemon, registerMcp, registerHook],
};

const EXAMPLES = `Examples:
  runi demo                  see a warning, without touching your own setup
  runi setup                 track this repository and connect your agents
  runi status                who holds which files, overlaps first
  runi sync                  bring in what has landed, and keep your uncommitted work
  runi try --with BRANCH     build the merge, before anyone makes it
  runi claim 'src/auth/**'   say where you are about to work
  runi join LINK             join your team's relay
  runi doctor src/auth.ts    why warnings do or do not appear
`;

/** Every command. Each loads what only it needs when it runs, so that the others start fast. */
export function createProgram(): Command {
  // Commands copy these settings when they are added, so they come first.
  const program = new Command('runi')
    .description(
      'Tells coding agents at their next prompt that another session holds the same file.',
    )
    .version(VERSION)
    .addHelpText('before', EXAMPLES)
    // Without its flags and arguments, each command fits on one line of the list.
    .configureHelp({ subcommandTerm: (command: Command): string => command.name() })
    .showHelpAfterError('(add --help for usage)')
    .exitOverride();

  for (const [heading, commands] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const register of commands) register(program);
  }
  return program.helpCommand(true);
}

import { join, resolve } from 'node:path';
import type { Mode } from '../../shared/settings.js';
import type { InstallContext, Installer } from '../installer.js';
import { copilotHookFields, serverCommand } from '../settings/commands.js';
import {
  type AgentSetup,
  defineInstaller,
  PROBE_SESSION,
  probeOf,
} from '../settings/define-installer.js';
import { exactly, type HookTable, hookedTools, type Matchers } from '../settings/hook-table.js';
import { JsonRegistration } from '../settings/json-registration.js';
import { hooksTurnedOff, unreadableJson } from '../settings/problems.js';
import { EDIT_TOOLS, READ_TOOL, RUNI_TOOL_PREFIX, SHELL_TOOLS } from './adapter.js';

function eventsOf(mode: Mode): Matchers {
  return {
    userPromptSubmitted: null,
    preToolUse: exactly([...EDIT_TOOLS, ...SHELL_TOOLS, `${RUNI_TOOL_PREFIX}.*`]),
    postToolUse: exactly(hookedTools(mode, [...EDIT_TOOLS, ...SHELL_TOOLS], READ_TOOL)),
    postToolUseFailure: exactly(SHELL_TOOLS),
    preCompact: null,
    agentStop: null,
    sessionEnd: null,
  };
}

/** A payload does not name its event, so the command line does. */
function hookTable(launcher: string, mode: Mode): HookTable {
  const handlers = Object.entries(eventsOf(mode)).map(([event, matcher]) => {
    const command = copilotHookFields(launcher, event);
    return [event, { type: 'command', ...(matcher && { matcher }), ...command, timeoutSec: 5 }];
  });
  return Object.fromEntries(handlers);
}

function locate({ home, env, launcher, mode }: InstallContext): AgentSetup {
  const folder = resolve(env.COPILOT_HOME || join(home, '.copilot'));
  const hooks = new JsonRegistration(home, join(folder, 'hooks', 'runi.json'), {
    version: 1,
    hooks: hookTable(launcher, mode),
  });
  const server = { type: 'local', ...serverCommand(launcher), tools: ['*'] };
  const servers = new JsonRegistration(home, join(folder, 'mcp-config.json'), {
    server: { at: ['mcpServers', 'runi'], value: server },
  });
  return {
    folder,
    registrations: [hooks, servers],
    probe: () => probeOf(hooks, 'agentStop', { sessionId: PROBE_SESSION, cwd: home }),
    problems: () => [
      ...unreadableJson(hooks.path),
      ...hooksTurnedOff(join(folder, 'settings.json'), ['disableAllHooks'], true),
    ],
  };
}

export const copilotInstaller: Installer = defineInstaller({
  name: 'copilot',
  title: 'Copilot CLI',
  programs: ['copilot'],
  folderVariables: ['COPILOT_HOME'],
  locate,
});

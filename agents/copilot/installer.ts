import { join, resolve } from 'node:path';
import type { Mode } from '../../shared/settings.js';
import type { Problem } from '../../shared/status.js';
import type { InstallContext, Installer } from '../installer.js';
import {
  enablesPlugin,
  PLUGIN_ID,
  PLUGIN_MODE,
  pluginHookCommand,
  pluginServer,
} from '../plugin.js';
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
function hookTable(mode: Mode, commandOf: (event: string) => object): HookTable {
  const handlers = Object.entries(eventsOf(mode)).map(([event, matcher]) => {
    const command = commandOf(event);
    return [event, { type: 'command', ...(matcher && { matcher }), ...command, timeoutSec: 5 }];
  });
  return Object.fromEntries(handlers);
}

function locate({ home, env, launcher, mode }: InstallContext): AgentSetup {
  const folder = resolve(env.COPILOT_HOME || join(home, '.copilot'));
  const hooks = new JsonRegistration(home, join(folder, 'hooks', 'runi.json'), {
    version: 1,
    hooks: hookTable(mode, (event) => copilotHookFields(launcher, event)),
  });
  const server = { type: 'local', ...serverCommand(launcher), tools: ['*'] };
  const servers = new JsonRegistration(home, join(folder, 'mcp-config.json'), {
    server: { at: ['mcpServers', 'runi'], value: server },
  });
  const settingsPath = join(folder, 'settings.json');
  const turnedOff = (): Problem[] => hooksTurnedOff(settingsPath, ['disableAllHooks'], true);
  return {
    folder,
    registrations: [hooks, servers],
    probe: () => probeOf(hooks, 'agentStop', { sessionId: PROBE_SESSION, cwd: home }),
    problems: () => [...unreadableJson(hooks.path), ...turnedOff()],
    plugin: { isEnabled: () => enablesPlugin(settingsPath), problems: turnedOff },
  };
}

export const copilotInstaller: Installer = defineInstaller({
  name: 'copilot',
  title: 'Copilot CLI',
  programs: ['copilot'],
  folderVariables: ['COPILOT_HOME'],
  plugin: {
    manifestFolder: '.github/plugin',
    version: 1,
    hooks: hookTable(PLUGIN_MODE, (event) => ({ bash: pluginHookCommand('copilot', event) })),
    // Copilot starts it in the plugin's folder, and puts its own directory in place of the variable.
    server: pluginServer(`cd "\${PWD:-$HOME}"`),
    removal: `copilot plugin uninstall ${PLUGIN_ID}`,
  },
  locate,
});

import { join } from 'node:path';
import type { Mode } from '../../shared/settings.js';
import type { InstallContext, Installer } from '../installer.js';
import { cursorHookCommand, serverCommand } from '../settings/commands.js';
import {
  type AgentSetup,
  defineInstaller,
  PROBE_SESSION,
  probeOf,
} from '../settings/define-installer.js';
import { exactly, type HookTable, hookedTools, type Matchers } from '../settings/hook-table.js';
import { JsonRegistration } from '../settings/json-registration.js';
import { EDIT_TOOLS, READ_TOOL, RUNI_TOOL_PREFIX, SHELL_TOOL } from './adapter.js';

function eventsOf(mode: Mode): Matchers {
  return {
    sessionStart: null,
    beforeSubmitPrompt: null,
    preToolUse: exactly([...EDIT_TOOLS, SHELL_TOOL, `${RUNI_TOOL_PREFIX}.*`]),
    postToolUse: exactly(hookedTools(mode, [...EDIT_TOOLS, SHELL_TOOL], READ_TOOL)),
    postToolUseFailure: SHELL_TOOL,
    afterFileEdit: null,
    preCompact: null,
    stop: null,
    sessionEnd: null,
  };
}

function hookTable(command: string, mode: Mode): HookTable {
  const handlers = Object.entries(eventsOf(mode)).map(([event, matcher]) => [
    event,
    { command, ...(matcher && { matcher }), timeout: 5 },
  ]);
  return Object.fromEntries(handlers);
}

function locate({ home, launcher, mode }: InstallContext): AgentSetup {
  const folder = join(home, '.cursor');
  const hooks = new JsonRegistration(home, join(folder, 'hooks.json'), {
    version: 1,
    hooks: hookTable(cursorHookCommand(launcher), mode),
  });
  const servers = new JsonRegistration(home, join(folder, 'mcp.json'), {
    server: { at: ['mcpServers', 'runi'], value: serverCommand(launcher) },
  });
  const stop = { hook_event_name: 'stop', conversation_id: PROBE_SESSION, workspace_roots: [home] };
  return { folder, registrations: [hooks, servers], probe: () => probeOf(hooks, 'stop', stop) };
}

export const cursorInstaller: Installer = defineInstaller({
  name: 'cursor',
  title: 'Cursor',
  programs: ['cursor', 'cursor-agent'],
  folderVariables: [],
  afterInstall: "Cursor support is untested. Allow Runi's tools when Cursor first asks.",
  locate,
});

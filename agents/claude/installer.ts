import { join, resolve } from 'node:path';
import type { Mode } from '../../shared/settings.js';
import type { Problem } from '../../shared/status.js';
import { ALLOWED_TOOLS } from '../common/runi-tools.js';
import type { InstallContext, Installer } from '../installer.js';
import {
  enablesPlugin,
  PLUGIN_ID,
  PLUGIN_MODE,
  pluginHookCommand,
  pluginServer,
} from '../plugin.js';
import { claudeHookFields, serverCommand, statusLineCommand } from '../settings/commands.js';
import {
  type AgentSetup,
  defineInstaller,
  PROBE_SESSION,
  probeOf,
} from '../settings/define-installer.js';
import {
  exactly,
  type HookTable,
  hookedTools,
  hookGroups,
  type Matchers,
} from '../settings/hook-table.js';
import { JsonRegistration } from '../settings/json-registration.js';
import { hooksTurnedOff, unreadableJson } from '../settings/problems.js';
import { EDIT_TOOLS, READ_TOOL, RUNI_TOOL_PREFIXES, SHELL_TOOLS } from './adapter.js';

const WRITING_TOOLS = [...EDIT_TOOLS, ...SHELL_TOOLS];

function eventsOf(mode: Mode): Matchers {
  return {
    SessionStart: null,
    UserPromptSubmit: null,
    PreToolUse: exactly([...WRITING_TOOLS, ...RUNI_TOOL_PREFIXES.map((prefix) => `${prefix}.*`)]),
    PostToolUse: hookedTools(mode, WRITING_TOOLS, READ_TOOL).join('|'),
    PostToolUseFailure: SHELL_TOOLS.join('|'),
    PostToolBatch: null,
    SubagentStart: null,
    SubagentStop: null,
    Stop: null,
    StopFailure: null,
    SessionEnd: null,
  };
}

function hookTable(mode: Mode, commandOf: (event: string) => object): HookTable {
  return hookGroups(
    (event) => ({ type: 'command', ...commandOf(event), timeout: 5 }),
    eventsOf(mode),
  );
}

function locate({ home, env, launcher, mode, statusLine }: InstallContext): AgentSetup {
  const folder = resolve(env.CLAUDE_CONFIG_DIR || join(home, '.claude'));
  const line = {
    value: { type: 'command', command: statusLineCommand(launcher), refreshInterval: 2 },
    add: statusLine ?? false,
  };
  const settings = new JsonRegistration(home, join(folder, 'settings.json'), {
    hooks: hookTable(mode, () => claudeHookFields(launcher)),
    statusLine: line,
    allow: {
      at: ['permissions', 'allow'],
      names: ALLOWED_TOOLS.map((tool) => `mcp__runi__${tool}`),
    },
  });
  const state = new JsonRegistration(home, resolve(env.CLAUDE_CONFIG_DIR || home, '.claude.json'), {
    server: { at: ['mcpServers', 'runi'], value: { type: 'stdio', ...serverCommand(launcher) } },
  });
  const stop = { hook_event_name: 'Stop', session_id: PROBE_SESSION, cwd: home };
  const problems = (): Problem[] => [
    ...unreadableJson(settings.path, 'byte-order mark'),
    ...hooksTurnedOff(settings.path, ['disableAllHooks'], true),
  ];
  return {
    folder,
    registrations: [settings, state],
    probe: () => probeOf(settings, 'Stop', stop),
    problems,
    plugin: {
      isEnabled: () => enablesPlugin(settings.path),
      registrations: [new JsonRegistration(home, settings.path, { statusLine: line })],
      problems,
    },
  };
}

export const claudeInstaller: Installer = defineInstaller({
  name: 'claude',
  title: 'Claude Code',
  programs: ['claude'],
  folderVariables: ['CLAUDE_CONFIG_DIR'],
  plugin: {
    manifestFolder: '.claude-plugin',
    hooks: hookTable(PLUGIN_MODE, (event) => ({ command: pluginHookCommand('claude', event) })),
    // Beside setup's server, Claude Code would list every tool twice.
    server: pluginServer(
      `! grep -qs '"command": ".*[.]runi/bin/runi"' "\${CLAUDE_CONFIG_DIR:-$HOME}/.claude.json"`,
    ),
    removal: `claude plugin uninstall ${PLUGIN_ID}`,
  },
  locate,
});

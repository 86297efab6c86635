import { join, resolve } from 'node:path';
import type { Mode } from '../../shared/settings.js';
import { ALLOWED_TOOLS } from '../common/runi-tools.js';
import type { InstallContext, Installer } from '../installer.js';
import { claudeHookFields, serverCommand, statusLineCommand } from '../settings/commands.js';
import {
  type AgentSetup,
  defineInstaller,
  PROBE_SESSION,
  probeOf,
} from '../settings/define-installer.js';
import { hookedTools, hookGroups, type Matchers } from '../settings/hook-table.js';
import { JsonRegistration } from '../settings/json-registration.js';
import { hooksTurnedOff, unreadableJson } from '../settings/problems.js';
import { EDIT_TOOLS, READ_TOOL, SHELL_TOOLS } from './adapter.js';

const WRITING_TOOLS = [...EDIT_TOOLS, ...SHELL_TOOLS];

function eventsOf(mode: Mode): Matchers {
  return {
    SessionStart: null,
    UserPromptSubmit: null,
    PreToolUse: WRITING_TOOLS.join('|'),
    PostToolUse: hookedTools(mode, WRITING_TOOLS, READ_TOOL).join('|'),
    PostToolUseFailure: SHELL_TOOLS.join('|'),
    PostToolBatch: null,
    SubagentStart: null,
    SubagentStop: null,
    Stop: null,
    SessionEnd: null,
  };
}

function locate({ home, env, launcher, mode, statusLine }: InstallContext): AgentSetup {
  const folder = resolve(env.CLAUDE_CONFIG_DIR || join(home, '.claude'));
  const handler = { type: 'command', ...claudeHookFields(launcher), timeout: 5 };
  const settings = new JsonRegistration(home, join(folder, 'settings.json'), {
    hooks: hookGroups(handler, eventsOf(mode)),
    statusLine: {
      value: { type: 'command', command: statusLineCommand(launcher), refreshInterval: 2 },
      add: statusLine ?? false,
    },
    allow: {
      at: ['permissions', 'allow'],
      names: ALLOWED_TOOLS.map((tool) => `mcp__runi__${tool}`),
    },
  });
  const state = new JsonRegistration(home, resolve(env.CLAUDE_CONFIG_DIR || home, '.claude.json'), {
    server: { at: ['mcpServers', 'runi'], value: { type: 'stdio', ...serverCommand(launcher) } },
  });
  const stop = { hook_event_name: 'Stop', session_id: PROBE_SESSION, cwd: home };
  return {
    folder,
    registrations: [settings, state],
    probe: () => probeOf(settings, 'Stop', stop),
    problems: () => [
      ...unreadableJson(settings.path, 'byte-order mark'),
      ...hooksTurnedOff(settings.path, ['disableAllHooks'], true),
    ],
  };
}

export const claudeInstaller: Installer = defineInstaller({
  name: 'claude',
  title: 'Claude Code',
  programs: ['claude'],
  folderVariables: ['CLAUDE_CONFIG_DIR'],
  locate,
});

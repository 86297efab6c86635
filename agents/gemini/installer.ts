import { join, resolve } from 'node:path';
import type { Mode } from '../../shared/settings.js';

import type { InstallContext, Installer } from '../installer.js';
import { hookCommand, serverCommand } from '../settings/commands.js';
import {
  type AgentSetup,
  defineInstaller,
  PROBE_SESSION,
  probeOf,
} from '../settings/define-installer.js';
import { exactly, hookedTools, hookGroups, type Matchers } from '../settings/hook-table.js';
import { JsonRegistration } from '../settings/json-registration.js';

import { hooksTurnedOff, unreadableJson } from '../settings/problems.js';
import { EDIT_TOOLS, READ_TOOL, SHELL_TOOL } from './adapter.js';
import { PolicyRegistration } from './policy.js';

const WRITING_TOOLS = [...EDIT_TOOLS, SHELL_TOOL];

function eventsOf(mode: Mode): Matchers {
  return {
    SessionStart: null,
    BeforeAgent: null,
    BeforeTool: exactly(WRITING_TOOLS),
    AfterTool: exactly(hookedTools(mode, WRITING_TOOLS, READ_TOOL)),
    PreCompress: 'manual',
    AfterAgent: null,
    SessionEnd: null,
  };
}

function locate({ home, env, launcher, mode }: InstallContext): AgentSetup {
  const folder = resolve(env.GEMINI_CLI_HOME || home, '.gemini');
  const command = hookCommand(launcher, 'gemini');
  const settings = new JsonRegistration(home, join(folder, 'settings.json'), {
    hooks: hookGroups(
      () => ({ name: 'runi', type: 'command', command, timeout: 5_000 }),
      eventsOf(mode),
    ),
    server: { at: ['mcpServers', 'runi'], value: serverCommand(launcher) },
  });
  const policy = new PolicyRegistration(join(folder, 'policies', 'runi.toml'));
  const stop = { hook_event_name: 'AfterAgent', session_id: PROBE_SESSION, cwd: home };
  return {
    folder,
    registrations: [settings, policy],
    probe: () => probeOf(settings, 'AfterAgent', stop),
    problems: () => [
      ...unreadableJson(settings.path, 'comments'),
      ...hooksTurnedOff(settings.path, ['hooksConfig', 'enabled'], false),
    ],
  };
}

export const geminiInstaller: Installer = defineInstaller({
  name: 'gemini',
  title: 'Gemini CLI',
  programs: ['gemini'],
  folderVariables: ['GEMINI_CLI_HOME'],
  locate,
});

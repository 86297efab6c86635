import { join, resolve } from 'node:path';
import { objectOf } from '../common/payload.js';
import { ALLOWED_TOOLS } from '../common/runi-tools.js';
import type { InstallContext, Installer } from '../installer.js';
import { PLUGIN_ID, pluginHookCommand, pluginServer } from '../plugin.js';
import { hookCommand } from '../settings/commands.js';
import {
  type AgentSetup,
  defineInstaller,
  PROBE_SESSION,
  probeOf,
} from '../settings/define-installer.js';
import { exactly, type HookTable, hookGroups } from '../settings/hook-table.js';
import { JsonRegistration } from '../settings/json-registration.js';
import { unreadableJson } from '../settings/problems.js';
import { RUNI_TOOL_PREFIX } from './adapter.js';
import { ConfigRegistration, readConfig } from './config.js';
import { namesOf, type TrustedHook, trustProblems } from './trust.js';

const EVENTS = {
  SessionStart: null,
  UserPromptSubmit: null,
  PreToolUse: exactly(['apply_patch', 'Bash', `${RUNI_TOOL_PREFIX}.*`]),
  PostToolUse: exactly(['apply_patch', 'Bash']),
  SubagentStop: null,
  Stop: null,
  Interrupt: null,
  SessionEnd: null,
};

function hookTable(commandOf: (event: string) => string): HookTable {
  return hookGroups(
    (event) => ({ type: 'command', command: commandOf(event), timeout: 3 }),
    EVENTS,
  );
}

const PLUGIN_HOOKS = hookTable((event) => pluginHookCommand('codex', event));
/** What Codex calls that file where it notes trust. */
const PLUGIN_HOOKS_NAME = `${PLUGIN_ID}:hooks/codex.json`;

function pluginHooks(): TrustedHook[] {
  return Object.entries(PLUGIN_HOOKS).map(([event, entry]) => ({ event, entry, position: [0, 0] }));
}

function locate({ home, env, launcher }: InstallContext): AgentSetup {
  const folder = resolve(env.CODEX_HOME || join(home, '.codex'));
  const hooks = new JsonRegistration(home, join(folder, 'hooks.json'), {
    hooks: hookTable(() => hookCommand(launcher, 'codex')),
  });
  const config = new ConfigRegistration(join(folder, 'config.toml'), launcher);
  const stop = { hook_event_name: 'Stop', session_id: PROBE_SESSION, cwd: home };
  return {
    folder,
    registrations: [hooks, config],
    probe: () => probeOf(hooks, 'Stop', stop),
    problems: () => [
      ...unreadableJson(hooks.path),
      ...trustProblems(namesOf(hooks.path), hooks.hooks(), readConfig(config.path)),
    ],
    plugin: {
      isEnabled: () =>
        objectOf(objectOf(readConfig(config.path).plugins)[PLUGIN_ID]).enabled === true,
      problems: () => trustProblems([PLUGIN_HOOKS_NAME], pluginHooks(), readConfig(config.path)),
    },
  };
}

export const codexInstaller: Installer = defineInstaller({
  name: 'codex',
  title: 'Codex',
  programs: ['codex'],
  folderVariables: ['CODEX_HOME'],
  afterInstall:
    'Codex will ask once to trust the hooks ("Hooks need review"). It skips them until you do.',
  plugin: {
    manifestFolder: '.codex-plugin',
    hooks: PLUGIN_HOOKS,
    server: {
      ...pluginServer(),
      tools: Object.fromEntries(ALLOWED_TOOLS.map((tool) => [tool, { approval_mode: 'approve' }])),
    },
    removal: `codex plugin remove ${PLUGIN_ID}`,
  },
  locate,
});

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { InstallContext, Installer } from '../installer.js';
import { hookCommand, serverCommand } from '../settings/commands.js';
import { type AgentSetup, defineInstaller, PROBE_SESSION } from '../settings/define-installer.js';
import { namesLauncher } from '../settings/files.js';
import { JsonRegistration } from '../settings/json-registration.js';
import { OwnFile } from '../settings/own-file.js';
import { pluginSource } from './plugin.js';

/** OpenCode reads both names. */
function configFile(folder: string): string {
  const plain = join(folder, 'opencode.json');
  const names = [plain, join(folder, 'opencode.jsonc')];
  return names.find(namesLauncher) ?? names.find((name) => existsSync(name)) ?? plain;
}

function locate({ home, env, launcher, mode }: InstallContext): AgentSetup {
  const configHome = env.XDG_CONFIG_HOME || join(home, '.config');
  const folder = resolve(env.OPENCODE_CONFIG_DIR || join(configHome, 'opencode'));
  const plugin = new OwnFile(
    join(folder, 'plugins', 'runi.js'),
    "Runi's plugin",
    pluginSource(launcher, mode),
  );
  const { command, args } = serverCommand(launcher);
  const server = { at: ['mcp', 'runi'], value: { type: 'local', command: [command, ...args] } };
  const probe = {
    command: hookCommand(launcher, 'opencode', 'session.idle'),
    payload: { directory: home, properties: { sessionID: PROBE_SESSION } },
  };
  return {
    folder,
    registrations: [plugin, new JsonRegistration(home, configFile(folder), { server })],
    probe: () => (plugin.isPresent() ? probe : undefined),
  };
}

export const opencodeInstaller: Installer = defineInstaller({
  name: 'opencode',
  title: 'OpenCode',
  programs: ['opencode'],
  folderVariables: ['XDG_CONFIG_HOME', 'OPENCODE_CONFIG_DIR'],
  locate,
});

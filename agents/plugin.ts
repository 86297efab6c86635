/** What the agents that install the repository's `plugin/` folder have in common. */
import type { Mode } from '../shared/settings.js';
import type { HookTable } from './settings/hook-table.js';
import { readJsonSettings } from './settings/json-registration.js';

/** The plugin's name, and its marketplace's. */
export const PLUGIN_ID = 'runi@runi';

/** The plugin's files cannot follow the mode, so it has the hooks of the one that needs most. */
export const PLUGIN_MODE: Mode = 'autonomous';

/** One agent's part of the plugin. Each has a manifest of its own, and so its own hooks and server. */
export interface PluginPart {
  /** Where the agent looks first, under `plugin/`. */
  manifestFolder: string;
  hooks: HookTable;
  /** Of the format of its file of hooks, where that has one. */
  version?: number;
  server: object;
  /** The agent's own command that removes the plugin. */
  removal: string;
}

export function pluginHookCommand(agent: string, event: string): string {
  return `sh "\${CLAUDE_PLUGIN_ROOT}/hook.sh" ${agent} ${event} 2>/dev/null || true`;
}

/** Offers no tools. Without it, an agent would report a failed server at every start. */
const EMPTY_SERVER = `
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const serverInfo = { name: 'runi', version: '0' };
  const results = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: {}, serverInfo },
    'tools/list': { tools: [] },
    ping: {},
  };
  const error = results[method] ? undefined : { code: -32601, message: 'Method not found' };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method], error }));
});`;

/**
 * It names no file of the plugin, since Codex does not say where that is. Runi's own server starts
 * if the launcher is there and the shell command `provided` succeeds.
 */
export function pluginServer(provided = 'true'): object {
  const launcher = '~/.runi/bin/runi';
  const script = `test -x ${launcher} && ${provided} && exec ${launcher} mcp; exec node -e "$0"`;
  return { command: 'sh', args: ['-c', script, EMPTY_SERVER.replace(/\s+/g, ' ').trim()] };
}

/** For the agents that list their plugins in a JSON file. */
export function enablesPlugin(settingsPath: string): boolean {
  return readJsonSettings(settingsPath).get(['enabledPlugins', PLUGIN_ID]) === true;
}

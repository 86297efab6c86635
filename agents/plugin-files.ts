/** The manifests of the plugin and its marketplace, from the tables that setup uses too. */
import { VERSION } from '../shared/node/install.js';
import { INSTALLERS } from './installers.js';

const ABOUT = {
  name: 'runi',
  description: 'Warns parallel coding agents of overlapping work',
};
const OWNER = { name: 'Runi' };

/**
 * The JSON of each, by its path in the repository. None has a name that an agent reads unasked,
 * since it would then load another's too. A root `plugin.json` makes Codex drop the hooks.
 */
export function pluginFiles(): Record<string, object> {
  const files: Record<string, object> = {
    '.claude-plugin/marketplace.json': {
      ...ABOUT,
      owner: OWNER,
      plugins: [{ ...ABOUT, source: './plugin' }],
    },
  };
  for (const { name, plugin } of INSTALLERS) {
    if (!plugin) continue;
    const [hooks, server] = [`hooks/${name}.json`, `servers/${name}.json`];
    files[`plugin/${hooks}`] = {
      version: plugin.version,
      hooks: Object.fromEntries(Object.entries(plugin.hooks).map(([event, one]) => [event, [one]])),
    };
    files[`plugin/${server}`] = { mcpServers: { runi: plugin.server } };
    files[`plugin/${plugin.manifestFolder}/plugin.json`] = {
      ...ABOUT,
      version: VERSION,
      author: OWNER,
      license: 'MIT',
      hooks: `./${hooks}`,
      mcpServers: `./${server}`,
      skills: './skills/',
    };
  }
  return files;
}

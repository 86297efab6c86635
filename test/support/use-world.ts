import { onTestFinished, vi } from 'vitest';
import { INSTALLERS } from '../../agents/installers.js';
import { scratchEnvironment } from './run.js';
import { World } from './world.js';

/** Each would lead code in the test's own process to the real user's settings. */
const SETTINGS_FOLDERS = [
  'XDG_CONFIG_HOME',
  ...INSTALLERS.flatMap((agent) => agent.folderVariables),
];

/** A world that ends with the running test. */
export function useWorld(): World {
  const world = new World();
  onTestFinished(() => world.close());
  return world;
}

/** The same, and its home is that of the git processes which code in the test's own process starts. */
export function useWorldAsHome(): World {
  const world = useWorld();
  const env = scratchEnvironment(world.root);
  for (const name of ['HOME', 'GIT_CONFIG_NOSYSTEM']) vi.stubEnv(name, env[name]);
  for (const name of ['GIT_CONFIG_GLOBAL', ...SETTINGS_FOLDERS]) vi.stubEnv(name, undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  return world;
}

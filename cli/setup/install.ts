/** Makes the copy of Runi that runs setup the one that the daemon and the agents use. */
import { cpSync, existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { messageOf, RuniError } from '../../shared/errors.js';
import type { Call } from '../../shared/local-api.js';
import { connectToDaemon } from '../../shared/node/client.js';
import { stopDaemon } from '../../shared/node/daemon-process.js';
import type { Home } from '../../shared/node/home.js';
import { DIST, VERSION } from '../../shared/node/install.js';
import { launcherPathOf, writeLauncher } from '../../shared/node/launcher.js';

/** npx runs a package from npm's cache, which people clear at will. */
export const RUNS_FROM_CACHE: boolean = DIST.split(sep).includes('_npx');

export function installFolderOf(home: Home): string {
  return join(home.root, 'install');
}

/** Copies Runi with the libraries beside it, and gives the copy's `dist`. */
function copyFromCache(home: Home): string {
  const libraries = dirname(dirname(DIST));
  const folder = installFolderOf(home);
  const draft = `${folder}.new`;
  try {
    rmSync(draft, { recursive: true, force: true });
    cpSync(libraries, join(draft, 'node_modules'), { recursive: true, verbatimSymlinks: true });
    rmSync(folder, { recursive: true, force: true });
    renameSync(draft, folder);
  } catch (error) {
    throw new RuniError(
      `Cannot copy Runi to ${folder}: ${messageOf(error)}`,
      'Free some disk space or close your agents, and run the command again.',
    );
  }
  return join(folder, 'node_modules', relative(libraries, DIST));
}

/** Resolves once a daemon of this build, or of a newer version, serves the home. */
export async function useThisInstall(home: Home): Promise<Call> {
  const running = connectToDaemon({ home });
  const { version, startedAt } = await running('health', {});
  const daemonIsNewer = version !== VERSION;
  if (daemonIsNewer && existsSync(launcherPathOf(home))) return running;

  const dist = RUNS_FROM_CACHE ? copyFromCache(home) : DIST;
  writeLauncher(home, { node: process.execPath, dist });
  // Builds from two commits can have one version number.
  const isOutdated = Date.parse(startedAt) < statSync(dist).mtimeMs;
  if (daemonIsNewer || !isOutdated) return running;

  await stopDaemon(home);
  const call = connectToDaemon({ home, dist });
  await call('health', {});
  return call;
}

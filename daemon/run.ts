import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { messageOf, RuniError } from '../shared/errors.js';
import { startFailurePath } from '../shared/node/daemon-process.js';
import type { Home } from '../shared/node/home.js';
import { addNetworkSettings, readNetworkSettings } from '../shared/node/network-settings.js';
import { takePidFile } from '../shared/node/pid-file.js';
import { isAnswering } from '../shared/node/socket.js';
import { inert } from '../shared/text.js';

const FAILURE_LENGTH = 1_000;

function recordFailure(home: Home, error: unknown): void {
  const fix = (error instanceof RuniError && error.fix) || 'runi daemon run shows more.';
  const lines = [messageOf(error), fix].map((line) => inert(line, FAILURE_LENGTH));
  try {
    writeFileSync(startFailurePath(home), `${lines.join('\n')}\n`);
  } catch {
    // The starter then reports the exit code, and `runi daemon run` the cause.
  }
}

/**
 * Makes this process the daemon of a home that exists, and resolves once it serves. It then exits
 * by itself when stopped. False if the home has a daemon already.
 */
export async function runDaemon(home: Home): Promise<boolean> {
  try {
    chmodSync(home.root, 0o700);
    // A daemon in another pid namespace looks dead in the pid file, but answers.
    if ((await isAnswering(home)) || !takePidFile(home)) return false;
    addNetworkSettings(home, process.env);
    const { XDG_CONFIG_HOME } = readNetworkSettings(home);
    if (XDG_CONFIG_HOME) process.env.XDG_CONFIG_HOME ||= XDG_CONFIG_HOME;
    // Loaded late, so that the losers among many starters cost little.
    const { serve } = await import('./server/serve.js');
    await serve(home);
    rmSync(startFailurePath(home), { force: true });
    return true;
  } catch (error) {
    recordFailure(home, error);
    throw error;
  }
}

/** Runs doctor's checks together. It starts nothing and changes nothing. */

import { setTimeout as sleep } from 'node:timers/promises';
import { findCheckout } from '../../actions/sync/checkout.js';
import { unfinishedSync } from '../../actions/sync/interrupted.js';
import { inspect } from '../../daemon/inspect.js';
import { messageOf, RuniError } from '../../shared/errors.js';
import { connectToDaemon } from '../../shared/node/client.js';
import type { Home } from '../../shared/node/home.js';
import { SECOND } from '../../shared/timing.js';
import { checkAgents } from './agents.js';
import { type Check, checkOf, type Finding, fail, skipped } from './check.js';
import { checkDaemon, checkRelay, checkWatcher, findDaemon } from './daemon.js';
import { checkGitVersion } from './git.js';
import { checkIgnore, checkRepository, checkSessions } from './repository.js';
import { checkUntold } from './untold.js';

const CHECK_TIMEOUT = 20 * SECOND;

async function timeOut(): Promise<never> {
  await sleep(CHECK_TIMEOUT, undefined, { ref: false });
  throw new Error(`The check took more than ${CHECK_TIMEOUT / SECOND} s.`);
}

/** A check that crashes or hangs is a result, and not the end of the run. */
async function settle(id: string, check: () => Promise<Finding[]>): Promise<Check> {
  try {
    return checkOf(id, await Promise.race([check(), timeOut()]));
  } catch (error) {
    const fix = (error instanceof RuniError && error.fix) || 'Run runi doctor again.';
    return checkOf(id, [fail(messageOf(error), fix)]);
  }
}

async function checkSync(cwd: string): Promise<Finding[]> {
  const checkout = await findCheckout({ cwd, env: process.env }).catch(() => undefined);
  const problem = checkout && (await unfinishedSync(checkout.gitDir));
  return problem ? [fail(problem.message, problem.fix)] : [];
}

export function examine(home: Home, cwd: string, path?: string): Promise<Check[]> {
  const inspecting = inspect(home, cwd, path);
  // The first check reports a failure to inspect, and the others do without.
  const inspected = inspecting.catch((): undefined => undefined);
  const daemon = findDaemon(home);

  async function sessions(): Promise<Finding[]> {
    if (!(await inspected)?.repository?.tracked) return [skipped('needs a tracked repository')];
    if ((await daemon).state !== 'running') return [skipped('needs the daemon')];
    const call = connectToDaemon({ home, start: false, timeout: CHECK_TIMEOUT });
    const [status, { rows }, settings] = await Promise.all([
      call('status', { cwd, caller: { pid: process.pid }, cached: true }),
      call('log', { limit: Number.MAX_SAFE_INTEGER }),
      call('config', {}),
    ]);
    return [...checkSessions(status), ...checkUntold(rows, settings, Date.now())];
  }

  const checks: Record<string, () => Promise<Finding[]>> = {
    repository: async () => [
      ...checkRepository(await inspecting),
      ...(await checkGitVersion()),
      ...(await checkSync(cwd)),
    ],
    sessions,
    ignore: async () => checkIgnore(await inspected, path),
    daemon: async () => checkDaemon(home, await daemon, await inspected),
    relay: async () => checkRelay(await daemon, await inspected),
    agents: async () => checkAgents(home, await daemon),
    watcher: async () => checkWatcher(await daemon),
  };
  return Promise.all(Object.entries(checks).map(([id, check]) => settle(id, check)));
}

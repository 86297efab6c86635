/** The daemon as a process: its socket, its signals and its end. */

import { once } from 'node:events';
import { chmodSync, existsSync, rmSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, RuniError } from '../../shared/errors.js';
import {
  hasSpareDescriptor,
  isOutOfDescriptors,
  OUT_OF_DESCRIPTORS,
} from '../../shared/node/descriptors.js';
import type { Home } from '../../shared/node/home.js';
import { clearUnanswered } from '../../shared/node/hung-daemon.js';
import { DIST, VERSION } from '../../shared/node/install.js';
import { writeLauncher } from '../../shared/node/launcher.js';
import { createLogger, type Logger } from '../../shared/node/logger.js';
import { holdsPidFile } from '../../shared/node/pid-file.js';
import { SOCKET_NAME, socketPathOf } from '../../shared/node/socket.js';
import { SECOND } from '../../shared/timing.js';
import { systemWorld } from '../engine/world.js';
import { HookInbox } from './hook-inbox.js';
import { createRouter } from './router.js';
import { createService, type Service } from './service.js';

const CHECK_INTERVAL = SECOND;
/** For the hooks and calls under way. A long poll is not waited for. */
const DRAIN_TIME = 300;
const STOP_TIMEOUT = 4 * SECOND;
const USES_PIPE = process.platform === 'win32';

async function listen(server: Server, home: Home): Promise<void> {
  try {
    if (USES_PIPE) {
      await once(server.listen(socketPathOf(home)), 'listening');
      return;
    }
    // By a relative name, since a socket's path is limited to about 100 bytes.
    process.chdir(home.root);
    rmSync(SOCKET_NAME, { force: true });
    await once(server.listen(SOCKET_NAME), 'listening');
    chmodSync(SOCKET_NAME, 0o600);
  } catch (error) {
    const fix = 'Remove what is at that path, and keep ~/.runi on a disk that allows sockets.';
    throw new RuniError(`Cannot listen on ${socketPathOf(home)}: ${messageOf(error)}`, fix);
  }
}

function refreshLauncher(home: Home, service: Service): void {
  try {
    writeLauncher(home, { node: process.execPath, dist: DIST });
  } catch (error) {
    if (!(error instanceof RuniError)) throw error;
    service.report({ message: error.message, fix: error.fix ?? 'runi setup' });
  }
}

function handleCrashes(log: Logger, report: Service['report']): void {
  process.on('unhandledRejection', (err): void => log.error({ err }, 'unhandled rejection'));
  process.on('uncaughtException', (err): void => {
    // Node then gives a child no streams, and libraries fail before they listen for its error.
    if (isOutOfDescriptors(err)) {
      report(OUT_OF_DESCRIPTORS);
      return;
    }
    log.fatal({ err }, 'crashed');
    // The next hook starts another from the stored state.
    process.exit(1);
  });
}

export async function serve(home: Home): Promise<void> {
  const log = createLogger(home);
  const service = createService(systemWorld(home, log));
  handleCrashes(log, service.report);
  const inbox = new HookInbox(home, service, log);
  const server = createServer(createRouter({ service, inbox, log, stop }));
  let stopping = false;

  async function finish(): Promise<void> {
    await Promise.race([once(server.close(), 'close'), sleep(DRAIN_TIME)]);
    await service.stop();
  }

  function stop(reason: string): void {
    if (stopping) return;
    stopping = true;
    log.info({ reason }, 'stopping');
    Promise.race([finish(), sleep(STOP_TIMEOUT)])
      .catch((err: unknown): void => log.error({ err }, 'could not stop cleanly'))
      .finally((): void => process.exit(0));
  }

  function checkHome(): void {
    // Stopping cleanly would write the state back into a home that its owner has deleted.
    if (!holdsPidFile(home)) process.exit(0);
    if (stopping) return;
    clearUnanswered(home);
    if (!hasSpareDescriptor()) service.report(OUT_OF_DESCRIPTORS);
    if (!USES_PIPE && !existsSync(socketPathOf(home))) stop('the socket was deleted');
    else void inbox.replaySpool();
  }

  refreshLauncher(home, service);
  await listen(server, home);
  server.on('error', (err): void => log.error({ err }, 'the socket failed'));
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, stop);
  setInterval(checkHome, CHECK_INTERVAL);
  log.info({ version: VERSION, node: process.version }, 'started');
  void inbox.replaySpool();
}

import { once } from 'node:events';
import { createServer } from 'node:http';
import { HookInbox } from '../../daemon/server/hook-inbox.js';
import { createRouter } from '../../daemon/server/router.js';
import type { Service } from '../../daemon/server/service.js';
import type { Home } from '../../shared/node/home.js';
import { DIST } from '../../shared/node/install.js';
import { writeLauncher } from '../../shared/node/launcher.js';
import type { Logger } from '../../shared/node/logger.js';
import { socketPathOf } from '../../shared/node/socket.js';

/** Lets the built CLI, MCP server and launcher reach a daemon in the test's own process. */
export function withSocket(service: Service, home: Home, log: Logger): Service {
  const inbox = new HookInbox(home, service, log);
  const stop = (): never => {
    throw new Error('This daemon has no process to stop. Use a machine of useWorld().');
  };
  const server = createServer(createRouter({ service, inbox, log, stop }));
  server.listen(socketPathOf(home));
  writeLauncher(home, { node: process.execPath, dist: DIST });
  return {
    ...service,
    async stop(): Promise<void> {
      server.close().closeAllConnections();
      await Promise.all([once(server, 'close'), service.stop()]);
    },
  };
}

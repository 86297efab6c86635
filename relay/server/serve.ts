import { type AddressInfo, isIPv6 } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import type { Log } from '../core/context.js';
import { Relay } from '../core/relay.js';
import { RELAY_TIMING } from '../limits.js';
import { type Location, openBackend } from '../store/open.js';
import { endpoints } from './endpoints.js';
import { createListener, listen, type TlsFiles } from './listener.js';
import { metricsOf } from './metrics.js';
import { acceptSockets } from './sockets.js';

export interface ServeOptions {
  location: Location;
  host: string;
  /** 0 for any that is free. */
  port: number;
  tls?: TlsFiles;
  log?: Log;
  now?: () => number;
}

export interface RunningRelay {
  url: string;
  /** Drains the relay and closes its store. */
  stop(): Promise<void>;
}

export async function serve(options: ServeOptions): Promise<RunningRelay> {
  const { location, host, tls, log, now = Date.now } = options;
  const server = createListener(tls);
  const { store, bus, warning, close } = await openBackend(location, 'serve');
  const relay = new Relay({ store, bus, now, log });
  server.on('request', endpoints(relay.health, metricsOf(relay)));
  acceptSockets(server, relay);
  try {
    await listen(server, host, options.port);
  } catch (error) {
    await close();
    throw error;
  }
  server.on('error', (error) => log?.error({ err: error }, 'failed to accept a connection'));
  const ticker = setInterval(() => relay.tick(setImmediate), RELAY_TIMING.tick);

  const { port } = server.address() as AddressInfo;
  const url = `${tls ? 'wss' : 'ws'}://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  log?.info({ url }, 'listening');
  if (warning) log?.warn(warning);

  const stop = async (): Promise<void> => {
    log?.info(relay.gauges, 'draining');
    clearInterval(ticker);
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await relay.drain();
    await closed;
    await close();
    log?.info('stopped');
  };
  return { url, stop };
}

/** Where the app listens, and under what name. */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { RuniError } from '../../shared/errors.js';

/**
 * A program that once served a page at an address can leave a service worker or a cached script
 * there, which would get the next link's token. Ports are few, so each daemon takes a name that
 * nobody could have guessed. On macOS Safari may ask the network for such a name, so there the port
 * alone is new.
 */
export function newHostName(platform: NodeJS.Platform): string {
  return platform === 'darwin' ? '127.0.0.1' : `runi-${randomBytes(8).toString('hex')}.localhost`;
}

async function listen(port: number, address: string): Promise<Server> {
  const server = createServer().listen(port, address);
  await once(server, 'listening');
  return server;
}

/** On both loopback addresses, since a browser tries both for a name under `localhost`. */
export async function listenOnLoopback(wanted = 0): Promise<{ port: number; servers: Server[] }> {
  const first = await listen(wanted, '127.0.0.1');
  const { port } = first.address() as AddressInfo;
  try {
    return { port, servers: [first, await listen(port, '::1')] };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const lacksIpv6 = code === 'EADDRNOTAVAIL' || code === 'EAFNOSUPPORT';
    if (lacksIpv6) return { port, servers: [first] };
    first.close();
    const fix = 'Run `runi app` again, which takes another port.';
    throw new RuniError(`The app cannot listen on [::1]:${port} (${code}).`, fix);
  }
}

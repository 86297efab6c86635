import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import type { Registry } from 'prom-client';
import type { StoreHealth } from '../core/store-health.js';

type Answer = [status: number, contentType: string, body: string];

const TEXT = 'text/plain; charset=utf-8';

export function endpoints(health: StoreHealth, metrics: Registry): RequestListener {
  const answer = async (path: string | undefined): Promise<Answer> => {
    if (path === '/metrics') return [200, metrics.contentType, await metrics.metrics()];
    if (path !== '/healthz') {
      return [404, TEXT, 'This is a Runi relay. To use an invite link, run: runi join LINK\n'];
    }
    await health.check();
    // The cause is in the log, since anyone who reaches the port can read this.
    return health.problem ? [503, TEXT, 'The store takes no writes.\n'] : [200, TEXT, 'ok\n'];
  };
  return async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const [status, contentType, body] = await answer(request.url?.split('?')[0]);
    response.writeHead(status, { 'content-type': contentType }).end(body);
  };
}

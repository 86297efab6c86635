/** Serves the app on loopback. Its files hold no data, and every call needs credentials. */
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { Logger } from 'pino';
import sirv from 'sirv';
import { z } from 'zod';
import { RuniError } from '../../shared/errors.js';
import type { Call, PagePlace } from '../../shared/local-api.js';
import { DIST } from '../../shared/node/install.js';
import { MINUTE } from '../../shared/timing.js';
import type { Clock } from '../platform/clock.js';
import { Access, type Secrets, TOKEN_LIFETIME, type TokenFault } from './access.js';
import { Refusal, readBody, readCookie, sendJson } from './http.js';
import { isPageMethod, PAGE_METHODS } from './methods.js';

const API_PATH = '/runi/';
const NEW_LINK = 'Run `runi app` for a new link.';
/** A forwarded port may have another number, and only a name can make another site the origin. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost):\d+$/;

const TOKEN_FAULTS: Record<TokenFault, string> = {
  used: 'This link has already been used, and a link works once.',
  expired: `This link has expired, since a link lasts ${TOKEN_LIFETIME / MINUTE} minutes.`,
  unknown: 'This link is incomplete, or older than the running daemon.',
};

const SECURITY_HEADERS = new Map([
  [
    'content-security-policy',
    [
      "default-src 'none'",
      "script-src 'self'",
      "style-src 'self'",
      "img-src 'self'",
      "connect-src 'self'",
      "base-uri 'none'",
      "form-action 'none'",
      "frame-ancestors 'none'",
      "require-trusted-types-for 'script'",
    ].join('; '),
  ],
  ['cross-origin-opener-policy', 'same-origin'],
  ['cross-origin-resource-policy', 'same-origin'],
  ['referrer-policy', 'same-origin'],
  ['x-content-type-options', 'nosniff'],
]);

export interface WebServer {
  /** A URL with a fresh one-time token. */
  link(place: PagePlace): string;
  close(): Promise<void>;
}

interface WebOptions {
  /** Zero for any that is free. */
  port: number;
  secrets: Secrets;
  call: Call;
  clock: Clock;
  log: Logger;
  /** A signed-in page has made a call. */
  onUse(port: number): void;
}

export async function startWebServer(options: WebOptions): Promise<WebServer> {
  const { secrets, call, clock, log } = options;
  const access = new Access(secrets);
  // `dev` looks files up per request, so an upgrade under a running daemon leaves none stale.
  const serveFile = sirv(join(DIST, 'app'), { dev: true, etag: true });
  const server = createServer().listen(options.port, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  // A host's ports share their cookies, and a computer may run several daemons.
  const cookieName = `runi-${port}`;

  async function signIn(request: IncomingMessage, response: ServerResponse): Promise<object> {
    const { token } = await readBody(request, z.object({ token: z.string() }));
    const fault = access.redeem(token, clock.now());
    if (fault) throw new Refusal(401, TOKEN_FAULTS[fault], NEW_LINK);
    const attributes = `Path=${API_PATH}; HttpOnly; SameSite=Strict`;
    response.setHeader('set-cookie', `${cookieName}=${secrets.cookie}; ${attributes}`);
    return { key: access.key, secret: secrets.secret };
  }

  async function forward(method: string, request: IncomingMessage): Promise<object> {
    const cookie = readCookie(request, cookieName);
    const key = request.headers['x-runi-key']?.toString();
    if (!access.admits({ cookie, key })) {
      throw new Refusal(401, 'This browser is not signed in.', NEW_LINK);
    }
    options.onUse(port);
    if (!isPageMethod(method)) throw new Refusal(404, 'The page has no such method.');
    return call(method, await readBody<object>(request, PAGE_METHODS[method]));
  }

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { host = '', origin } = request.headers;
    const { url = '/' } = request;
    if (!LOOPBACK_HOST.test(host))
      throw new Refusal(403, 'The app answers only at its own address.');
    if (request.method === 'GET' && !url.startsWith(API_PATH)) {
      // The files are small, and sirv throws on a range that ends before it starts.
      delete request.headers.range;
      return serveFile(request, response);
    }
    if (origin !== `http://${host}`) throw new Refusal(403, 'The app answers only its own page.');
    if (request.method !== 'POST' || !url.startsWith(API_PATH)) {
      throw new Refusal(405, `A call is a POST under ${API_PATH}.`);
    }
    const method = url.slice(API_PATH.length);
    const result = method === 'sign-in' ? signIn(request, response) : forward(method, request);
    sendJson(response, 200, await result);
  }

  function fail(response: ServerResponse, error: unknown): void {
    if (error instanceof RuniError) {
      const status = error instanceof Refusal ? error.status : 422;
      const run = status === 401 ? access.run : undefined;
      sendJson(response, status, { message: error.message, fix: error.fix, run });
      return;
    }
    log.error({ err: error }, 'A request from the app failed');
    if (response.headersSent) response.destroy();
    else sendJson(response, 500, { message: 'The daemon failed.', fix: 'Run `runi doctor`.' });
  }

  server.on('request', (request, response) => {
    response.setHeaders(SECURITY_HEADERS);
    route(request, response).catch((error) => fail(response, error));
  });

  return {
    link({ repository, worktree }: PagePlace): string {
      const url = new URL(`http://127.0.0.1:${port}/`);
      if (repository) url.searchParams.set('repo', repository);
      if (worktree) url.searchParams.set('worktree', worktree);
      // A fragment is sent nowhere, so no link preview or prefetch can use the token up.
      url.hash = `token=${access.issueToken(clock.now())}`;
      return url.href;
    },
    async close(): Promise<void> {
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
  };
}

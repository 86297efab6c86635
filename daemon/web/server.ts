/** Serves the app on loopback. Its files hold no data, and every call needs credentials. */

import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { join } from 'node:path';
import type { Logger } from 'pino';
import sirv from 'sirv';
import { z } from 'zod';
import { RuniError } from '../../shared/errors.js';
import type { Call, PagePlace } from '../../shared/local-api.js';
import { DIST } from '../../shared/node/install.js';
import type { SignedIn } from '../../shared/page-api.js';
import { MINUTE } from '../../shared/timing.js';
import type { Clock } from '../platform/clock.js';
import type { StateFiles } from '../platform/state-files.js';
import { Access, TOKEN_LIFETIME, type TokenFault } from './access.js';
import { Refusal, readBody, readCookie, sendJson } from './http.js';
import { listenOnLoopback, newHostName } from './loopback.js';
import { isPageMethod, PAGE_METHODS, placeSchema } from './methods.js';
import { type OpenTabs, openTabsFile } from './open-tabs.js';
import { Reconnections, sealedSchema } from './reconnect.js';
import { shareOffered } from './share-offered.js';

const API_PATH = '/runi/';
const NEW_LINK = 'Run `runi app` for a new link.';
/** A forwarded port may have another number, and only a name can make another site the origin. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|(runi-[0-9a-f]+\.)?localhost):\d+$/;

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

export interface WebOptions {
  call: Call;
  clock: Clock;
  log: Logger;
  files: StateFiles;
  /** Those of the last daemon, which ask at its port. */
  tabs?: OpenTabs;
}

export async function startWebServer(options: WebOptions): Promise<WebServer> {
  const { call, clock, log, files, tabs } = options;
  const access = new Access();
  // `dev` looks files up per request, so an upgrade under a running daemon leaves none stale.
  const serveFile = sirv(join(DIST, 'app'), { dev: true, etag: true });
  const hostName = newHostName(process.platform);
  const { port, servers } = await listenOnLoopback(tabs?.port);
  // A host's ports share their cookies, and a computer may run several daemons.
  const cookieName = `runi-${port}`;
  const reconnections = new Reconnections(tabs?.key, () => ({
    hostName,
    token: access.issueToken(clock.now()),
  }));

  /** The next daemon takes the same port, so only a tab that came by a name of its own may follow. */
  function reconnectKeyFor({ headers: { host } }: IncomingMessage): string | undefined {
    if (!host?.startsWith('runi-')) return undefined;
    try {
      openTabsFile(files).write({ port, key: access.reconnectKey });
      return access.reconnectKey;
    } catch (error) {
      log.warn({ err: error }, 'The app’s tabs will not follow a restart');
      return undefined;
    }
  }

  async function signIn(request: IncomingMessage, response: ServerResponse): Promise<SignedIn> {
    const { token } = await readBody(request, z.object({ token: z.string() }));
    const fault = access.redeem(token, clock.now());
    if (fault) throw new Refusal(401, TOKEN_FAULTS[fault], NEW_LINK);
    const attributes = `Path=${API_PATH}; HttpOnly; SameSite=Strict`;
    const { cookie, key } = access.credentials;
    response.setHeader('set-cookie', `${cookieName}=${cookie}; ${attributes}`);
    return { key, reconnectKey: reconnectKeyFor(request) };
  }

  async function forward(method: string, request: IncomingMessage): Promise<object> {
    const cookie = readCookie(request, cookieName);
    const key = request.headers['x-runi-key']?.toString();
    if (!access.admits({ cookie, key })) {
      throw new Refusal(401, 'This browser is not signed in.', NEW_LINK);
    }
    if (method === 'share-offered') return shareOffered(call, await readBody(request, placeSchema));
    if (!isPageMethod(method)) throw new Refusal(404, 'The page has no such method.');
    return call(method, await readBody<object>(request, PAGE_METHODS[method]));
  }

  async function answer(
    method: string,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<object> {
    if (method === 'sign-in') return signIn(request, response);
    if (method === 'reconnect')
      return reconnections.answer((await readBody(request, sealedSchema)).sealed);
    return forward(method, request);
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
    sendJson(response, 200, await answer(url.slice(API_PATH.length), request, response));
  }

  function fail(response: ServerResponse, error: unknown): void {
    if (error instanceof RuniError) {
      const status = error instanceof Refusal ? error.status : 422;
      sendJson(response, status, { message: error.message, fix: error.fix });
      return;
    }
    log.error({ err: error }, 'A request from the app failed');
    if (response.headersSent) response.destroy();
    else sendJson(response, 500, { message: 'The daemon failed.', fix: 'Run `runi doctor`.' });
  }

  for (const server of servers) {
    server.on('request', (request, response) => {
      response.setHeaders(SECURITY_HEADERS);
      route(request, response).catch((error) => fail(response, error));
    });
  }

  return {
    link({ repository, worktree }: PagePlace): string {
      const url = new URL(`http://${hostName}:${port}/`);
      if (repository) url.searchParams.set('repo', repository);
      if (worktree) url.searchParams.set('worktree', worktree);
      // A fragment is sent nowhere, so no link preview or prefetch can use the token up.
      url.hash = `token=${access.issueToken(clock.now())}`;
      return url.href;
    },
    async close(): Promise<void> {
      for (const server of servers) server.close().closeAllConnections();
      await Promise.all(servers.map((server) => once(server, 'close')));
    },
  };
}

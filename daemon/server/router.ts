/** HTTP on the local socket: `/hook`, `/statusline`, `/call/METHOD` and `/stop`. */

import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import gt from 'semver/functions/gt.js';
import valid from 'semver/functions/valid.js';
import { idOf, objectOf, textOf } from '../../agents/common/payload.js';
import { messageOf, RuniError } from '../../shared/errors.js';
import type { Call, Method, Params } from '../../shared/local-api.js';
import type { Failure } from '../../shared/node/client.js';
import { readPayload } from '../../shared/node/hook-payload.js';
import { VERSION } from '../../shared/node/install.js';
import type { Logger } from '../../shared/node/logger.js';
import {
  DIRECTORY_HEADER,
  MAKING_WAY,
  STATUS_LINE_PATH,
  VERSION_HEADER,
} from '../../shared/node/socket.js';
import type { HookInbox } from './hook-inbox.js';
import { answerHook } from './hook-route.js';
import type { Service } from './service.js';

export interface RouterParts {
  service: Service;
  inbox: HookInbox;
  log: Logger;
  stop(reason: string): void;
}

function reply(response: ServerResponse, status: number, body: unknown): void {
  const text = JSON.stringify(body);
  response.writeHead(status, { 'content-type': 'application/json' }).end(text);
}

export function createRouter({ service, inbox, log, stop }: RouterParts): RequestListener {
  async function call(
    path: string,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    const params = (await json(request)) as Params<Method>;
    const client = request.headers[VERSION_HEADER];
    if (typeof client === 'string' && isNewer(client, VERSION)) {
      reply(response, MAKING_WAY, {});
      stop(`version ${client} takes over`);
      return;
    }
    await inbox.replaySpool();
    reply(response, 200, await service.call(path.replace('/call/', '') as Method, params));
  }

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = '', query] = (request.url ?? '').split('?');
    if (path === '/hook') return answerHook(inbox, new URLSearchParams(query), request, response);
    if (path === STATUS_LINE_PATH)
      return void response.end(await statusLineFor(service.call, request));
    if (path !== '/stop') return call(path, request, response);
    reply(response, 200, {});
    stop('asked to');
  }

  function failureOf(err: unknown): Failure {
    if (err instanceof RuniError) return { message: err.message, fix: err.fix, usage: err.usage };
    log.error({ err }, 'a request failed');
    return { message: `The daemon failed: ${messageOf(err)}`, fix: 'See ~/.runi/logs/daemon.log' };
  }

  return (request, response): void => {
    route(request, response).catch((error: unknown): void => {
      const failure = failureOf(error);
      if (response.headersSent) response.destroy();
      else reply(response, error instanceof RuniError ? 400 : 500, failure);
    });
  };
}

/** The body is what the command found on its standard input, and the reply is what it prints. */
async function statusLineFor(call: Call, request: IncomingMessage): Promise<string> {
  const input = objectOf(await readPayload(request).catch((): undefined => undefined));
  // Node reads a header's bytes as Latin-1.
  const directory = Buffer.from(textOf(request.headers[DIRECTORY_HEADER]), 'latin1').toString();
  const cwd = textOf(input.cwd) || directory;
  const { line } = await call('statusline', { cwd, session: idOf(input.session_id) });
  return line && `${line}\n`;
}

export function isNewer(version: string, than: string): boolean {
  return valid(version) !== null && gt(version, than);
}

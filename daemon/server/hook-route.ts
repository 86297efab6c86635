import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Hook } from '../../agents/adapter.js';
import { readHook } from '../../agents/adapters.js';
import { PROBE_SESSION } from '../../agents/settings/define-installer.js';
import { probeReceipt, readPayload, refusalOf } from '../../shared/node/hook-payload.js';
import { findAgentProcess, type ProcessId } from '../../shared/node/processes.js';
import { SECOND } from '../../shared/timing.js';
import { within } from '../platform/waiting.js';
import type { HookInbox } from './hook-inbox.js';

/** A hook leaves as soon as it has its answer. One that is suspended must not hold up its session. */
const LEAVING_WAIT = SECOND;

/** curl prints nothing until it has sent everything, so a reply before that reaches nobody. */
function wasSentWhole(request: IncomingMessage): boolean | Promise<boolean> {
  if (request.complete || request.destroyed) return request.complete;
  return new Promise((resolve): void => {
    request.on('close', (): void => resolve(request.complete));
  });
}

/**
 * A write can succeed just as the hook reaches its deadline and leaves. Linux resets a connection
 * that is closed with data unread, so the way that it ends tells whether the answer was taken.
 */
async function wasRead(socket: Socket): Promise<boolean> {
  await within(LEAVING_WAIT, new Promise((resolve) => socket.once('close', resolve)));
  return !socket.errored;
}

/** Resolves to whether the client took it. */
async function deliver(response: ServerResponse, body: string, since: number): Promise<boolean> {
  const { socket } = response;
  if (!socket?.writable) return false;
  response.writeHead(200, {
    // The client is the one to close, or `wasRead` would learn nothing.
    connection: 'keep-alive',
    'content-length': Buffer.byteLength(body),
    'server-timing': `hook;dur=${(performance.now() - since).toFixed(3)}`,
  });
  response.end(body);
  return body === '' || wasRead(socket);
}

/** `/hook?agent=AGENT&event=EVENT&parent=PID&pid=PID`. The reply's body is what the hook prints. */
export async function answerHook(
  inbox: HookInbox,
  query: URLSearchParams,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const startedAt = performance.now();
  // The payload is sent only after this, so the hook is still waiting and its tool has not begun.
  const at = Date.now();
  const left = new Promise<void>((resolve) => response.once('close', resolve));
  const agent = query.get('agent') ?? '';
  let hook: Hook | undefined;
  try {
    hook = readHook(agent, query.get('event') || undefined, await readPayload(request));
  } catch (error) {
    // A hook that left before it was asked for its payload spools it.
    if (request.complete || request.readableDidRead) inbox.refuse(refusalOf(agent, error));
    // Not a closed connection, which the launcher would take for a dead daemon.
    response.writeHead(400).end();
    return;
  }
  inbox.hasPayloadOf(query.get('pid'));
  if (!hook || hook.event.session === PROBE_SESSION) {
    await deliver(response, hook ? probeReceipt('daemon') : '', startedAt);
    return;
  }
  const findAgent = (): ProcessId | undefined => findAgentProcess(Number(query.get('parent')));
  await inbox.receive(hook.event, { at, findAgent, left }, async (answer) => {
    const output = hook.reply(answer);
    const body = output ? JSON.stringify(output) : '';
    return (await wasSentWhole(request)) && deliver(response, body, startedAt);
  });
}

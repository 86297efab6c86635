/** Where the daemon listens, and one HTTP exchange with it. */
import { request } from 'node:http';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Home } from './home.js';
import { IS_WINDOWS } from './systems/current.js';
import { daemonPipeOf } from './systems/windows-pipes.js';

export const SOCKET_NAME = 'daemon.sock';
/** A client's version. An older daemon answers it with `MAKING_WAY`, and stops. */
export const VERSION_HEADER = 'runi-version';
export const MAKING_WAY = 409;
export const STATUS_LINE_PATH = '/statusline';
/** Where the launcher ran, for a status line whose input names no directory. */
export const DIRECTORY_HEADER = 'runi-directory';
/** Makes `hook.cjs` print the status line. */
export const STATUS_LINE_FLAG = '--statusline';
/** How long a hook waits, unless RUNI_HOOK_TIMEOUT says otherwise. It then ends within 300 ms. */
export const HOOK_SECONDS = 0.25;

/** `sun_path` on macOS, less its terminator. Linux allows four more. */
const MAX_SOCKET_PATH_BYTES = 103;

export function socketPathOf(home: Home): string {
  return IS_WINDOWS ? daemonPipeOf(home) : join(home.root, SOCKET_NAME);
}

function dial(home: Home): Socket {
  const path = socketPathOf(home);
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return connect(path);
  // The limit is on the name as given, and Node makes the system call before `connect` returns.
  const previous = process.cwd();
  process.chdir(home.root);
  try {
    return connect(SOCKET_NAME);
  } finally {
    process.chdir(previous);
  }
}

/** Whether the request failed before any daemon saw it, so that it is safe to send again. */
export function foundNobody(error: unknown): boolean {
  const { code, syscall } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT' || code === 'ECONNREFUSED') return true;
  // Linux resets a connection only if its peer went away with the request unread.
  const wasReset = syscall !== undefined && (code === 'ECONNRESET' || code === 'EPIPE');
  return wasReset && process.platform === 'linux';
}

export interface Exchange {
  path: string;
  body: string;
  timeout: number;
  headers?: Record<string, string>;
  /** If given, the body is held back until the daemon asks for it, and this is called as it goes. */
  onSend?: () => void;
}

export interface Reply {
  status: number;
  body: string;
}

/** Rejects with a system error, or with the code `ABORT_ERR` at the timeout. */
export function post(home: Home, exchange: Exchange): Promise<Reply> {
  const { path, body, timeout, onSend } = exchange;
  const headers = { ...exchange.headers, ...(onSend && { expect: '100-continue' }) };
  return new Promise((resolve, reject): void => {
    const socket = dial(home);
    const signal = AbortSignal.timeout(timeout);
    const createConnection = (): Socket => socket;
    const sending = request({ method: 'POST', path, headers, signal, createConnection })
      .on('response', (response): void => {
        const status = response.statusCode ?? 0;
        text(response).then((body): void => resolve({ status, body }), reject);
      })
      .on('continue', (): void => {
        onSend?.();
        sending.end(body);
      })
      .on('error', reject);
    if (!onSend) sending.end(body);
  });
}

/** Whether something accepts connections there, as a hung daemon still does. */
export function isAnswering(home: Home): Promise<boolean> {
  return new Promise((resolve): void => {
    const socket = dial(home);
    socket.on('error', (): void => resolve(false));
    socket.on('connect', (): void => {
      socket.destroy();
      resolve(true);
    });
  });
}

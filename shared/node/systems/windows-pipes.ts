/** Named pipes stand in for a socket on Windows, and for the start of a process. */
import { closeSync, openSync } from 'node:fs';
import { createServer } from 'node:net';
import { codeOf } from '../../errors.js';
import type { Home } from '../home.js';
import type { ProcessId } from './process-table.js';

const PIPES = '\\\\.\\pipe\\';

export function daemonPipeOf(home: Home): string {
  // Loaded only here, since it would slow every command's start.
  const { createHash } = process.getBuiltinModule('node:crypto');
  const digest = createHash('sha256').update(home.root.toLowerCase()).digest('hex');
  return `${PIPES}runi-${digest.slice(0, 16)}`;
}

function pipeOf({ pid, started }: ProcessId): string {
  return `${PIPES}runi-process-${pid}-${started}`;
}

/**
 * Opens a pipe named after this process's pid and start. Windows removes it when the process
 * ends, however it ends, and keeps it while the process hangs.
 */
export function identifyByPipe(): ProcessId {
  const self = { pid: process.pid, started: String(Math.round(performance.timeOrigin)) };
  createServer((socket) => socket.destroy())
    // Without its pipe the process cannot be proven to run, so nobody signals it.
    .on('error', (): void => {})
    .listen(pipeOf(self))
    .unref();
  return self;
}

export function holdsItsPipe(id: ProcessId): boolean {
  try {
    closeSync(openSync(pipeOf(id), 'r+'));
    return true;
  } catch (error) {
    return codeOf(error) === 'EBUSY';
  }
}

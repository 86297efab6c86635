/** Starting and stopping the daemon from outside. */
import { type ChildProcess, spawn } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Problem } from '../status.js';
import { SECOND } from '../timing.js';
import { type Home, makePrivateDirectory } from './home.js';
import { readDaemonPid } from './pid-file.js';
import { post } from './socket.js';

/** Node 20 spends more on optimising code that runs in bursts than that saves. Later ones refuse the flag. */
export const OPTIMISE_LATE = process.version.startsWith('v20.')
  ? ['--interrupt-budget=1000000']
  : [];

/** The daemon runs all day beside an editor, so it trades a little speed for a small heap. */
const NODE_FLAGS = [
  '--max-semi-space-size=2',
  '--heap-growing-percent=10',
  '--max-old-space-size=1024',
  ...OPTIMISE_LATE,
];

/** glibc otherwise keeps freed memory for each thread, and each start of git copies it. */
const ONE_ARENA = { MALLOC_ARENA_MAX: '1' };

/** Agents pass their keys to hooks, and a process that outlives the agent should not keep them. */
const CREDENTIAL = /(_KEY|TOKEN|SECRET|PASSWORD)$/i;

const STOP_PATIENCE = 5 * SECOND;
const PAUSE_AFTER_FAILURE = 10 * SECOND;

/** Starts a daemon that outlives the caller. It exits at once if the home already has one. */
export function spawnDaemon(home: Home, dist: string, env: NodeJS.ProcessEnv): ChildProcess {
  makePrivateDirectory(home.root);
  const kept = Object.entries(env).filter(([name]): boolean => !CREDENTIAL.test(name));
  const child = spawn(process.execPath, [...NODE_FLAGS, join(dist, 'daemon.cjs'), home.user], {
    cwd: home.user,
    env: { ...ONE_ARENA, ...Object.fromEntries(kept) },
    detached: true,
    // An agent waits for every process that holds its hook's pipes.
    stdio: 'ignore',
    windowsHide: true,
  });
  // A spawn that fails also sets `exitCode`, which is where callers look.
  child.on('error', (): void => {});
  child.unref();
  return child;
}

/** By the pid file's proof, since the pid alone may pass to another process meanwhile. */
async function exits(home: Home, pid: number, patience: number): Promise<boolean> {
  const deadline = performance.now() + patience;
  while (readDaemonPid(home) === pid) {
    if (performance.now() > deadline) return false;
    await sleep(20);
  }
  return true;
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has just exited.
  }
}

/** Asks the daemon to stop, and kills one that does not. Returns its pid, if one was running. */
export async function stopDaemon(home: Home): Promise<number | undefined> {
  const pid = readDaemonPid(home);
  if (pid === undefined) return undefined;
  // Asking comes first, since on Windows every signal is a kill.
  await post(home, { path: '/stop', body: '', timeout: SECOND }).catch((): void => {
    if (readDaemonPid(home) === pid) signal(pid, 'SIGTERM');
  });
  if (!(await exits(home, pid, STOP_PATIENCE))) {
    signal(pid, 'SIGKILL');
    await exits(home, pid, STOP_PATIENCE);
  }
  return pid;
}

/** Where a daemon that could not start leaves the cause on one line and the fix on the next. */
export function startFailurePath(home: Home): string {
  return join(home.root, 'start-failure.txt');
}

/** Hooks then start no other, or each tool call would pay for a start that fails. */
export function hasJustFailedToStart(home: Home, now: number): boolean {
  const failure = statSync(startFailurePath(home), { throwIfNoEntry: false });
  return failure !== undefined && Math.abs(now - failure.mtimeMs) < PAUSE_AFTER_FAILURE;
}

export function readStartFailure(home: Home): Problem | undefined {
  try {
    const [message, fix] = readFileSync(startFailurePath(home), 'utf8').split('\n');
    return message && fix ? { message, fix } : undefined;
  } catch {
    return undefined;
  }
}

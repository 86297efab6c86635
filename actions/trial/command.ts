/** Runs one shell command so that nothing of it outlives it, or the process that started it. */

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { sep } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { RuniError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import { quoted } from '../../shared/text.js';
import { SECOND, shortAge } from '../../shared/timing.js';

export interface Surroundings {
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeout: number;
  signal?: AbortSignal | undefined;
}

/** A command has given no verdict. */
export class Undecided extends RuniError {
  output?: string;
  log?: string;
}

/** The pipe on descriptor 3 closes when Runi ends, even by SIGKILL, and the first process then ends the group. */
const WATCHED = '(read -r _ <&3; kill -s KILL 0) & exec 3<&- /bin/sh -c "$0"';

function start(command: string, { cwd, env }: Surroundings, log: number): ChildProcess {
  if (process.platform === 'win32')
    return spawn(command, {
      cwd,
      env,
      shell: true,
      stdio: ['ignore', log, log],
      windowsHide: true,
    });
  return spawn('/bin/sh', ['-c', WATCHED, command], {
    cwd,
    env,
    detached: true,
    stdio: ['ignore', log, log, 'pipe'],
  });
}

function endGroup(child: ChildProcess): void {
  if (process.platform !== 'win32') child.stdio[3]?.destroy();
  else if (child.exitCode === null)
    spawn('taskkill', ['/T', '/F', '/PID', String(child.pid)], { windowsHide: true });
  try {
    if (child.pid) process.kill(-child.pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}

/** With paths as they are in the repository. */
function endOf(log: number, cwd: string): string {
  const { size } = fstatSync(log);
  const bytes = Buffer.alloc(Math.min(size, 4 * LIMITS.trialOutputLength));
  readSync(log, bytes, { position: size - bytes.length });
  const text = stripVTControlCharacters(bytes.toString())
    .replaceAll(`${cwd}${sep}`, '')
    .replaceAll(cwd, '.')
    .trimEnd();
  const end = text.slice(-LIMITS.trialOutputLength);
  return end.length < text.length ? end.slice(end.indexOf('\n') + 1) : end;
}

/** Writes all that it prints to the file `log`. */
export async function runCommand(
  command: string,
  around: Surroundings,
  log: string,
): Promise<{ code: number | null; output: string }> {
  const { cwd, timeout, signal } = around;
  signal?.throwIfAborted();
  const file = openSync(log, 'w+', 0o600);
  const child = start(command, around, file);
  let undecided: Undecided | undefined;
  const stop = (cause: string, fix: string): void => {
    undecided ??= new Undecided(`${quoted(command)} ${cause}.`, fix);
    endGroup(child);
  };
  const interrupt = (): void => stop('was interrupted', 'Run the command again.');
  const deadline = setTimeout(
    () => stop(`took more than ${shortAge(timeout)}`, 'Raise "timeout" under "try" in .runi.json.'),
    timeout,
  );
  const sizeWatch = setInterval(() => {
    if (fstatSync(file).size > LIMITS.trialLogBytes)
      stop('printed more than the limit', 'Make it print less.');
  }, SECOND / 4);
  signal?.addEventListener('abort', interrupt);
  try {
    const [code] = await once(child, 'exit');
    const output = endOf(file, cwd);
    if (undecided) throw Object.assign(undecided, { output, log });
    return { code, output };
  } finally {
    signal?.removeEventListener('abort', interrupt);
    clearTimeout(deadline);
    clearInterval(sizeWatch);
    endGroup(child);
    closeSync(file);
  }
}

/**
 * One daemon per home. `~/.runi/pid` holds one empty file, named after the daemon's process. A
 * successor renames a dead daemon's file to its own name: only one of many starters can, and it
 * takes neither a timeout nor any space on the disk.
 */
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, RuniError } from '../errors.js';
import type { Home } from './home.js';
import { identifyProcess, isRunning, type ProcessId } from './processes.js';
import { IS_WINDOWS } from './systems/current.js';
import { holdsItsPipe, identifyByPipe } from './systems/windows-pipes.js';

const PID_FILE = /^(\d+)\.([\w-]+)$/;
const TRIES = 5;

/** Windows does not tell another process's start, so there the daemon shows its own. */
const identifySelf = IS_WINDOWS ? identifyByPipe : () => identifyProcess(process.pid);
const isProvenRunning = IS_WINDOWS ? holdsItsPipe : isRunning;

function directoryOf(home: Home): string {
  return join(home.root, 'pid');
}

function nameOf({ pid, started }: ProcessId): string {
  return `${pid}.${started}`;
}

function readHolder(home: Home): ProcessId | undefined {
  let names: string[];
  try {
    names = readdirSync(directoryOf(home));
  } catch {
    return undefined;
  }
  const [, pid, started] = names.map((name) => PID_FILE.exec(name)).find(Boolean) ?? [];
  return started === undefined ? undefined : { pid: Number(pid), started };
}

/** The daemon's pid, only if that very process still lives. */
export function readDaemonPid(home: Home): number | undefined {
  const holder = readHolder(home);
  return holder && isProvenRunning(holder) ? holder.pid : undefined;
}

/** The first daemon moves a whole directory into place, which fails once a rival's is there. */
function createFirst(directory: string, name: string): void {
  const draft = `${directory}.${name}`;
  try {
    mkdirSync(draft, { mode: 0o700 });
    writeFileSync(join(draft, name), '');
    renameSync(draft, directory);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** Makes this process the home's daemon until it exits. False if another one is. */
export function takePidFile(home: Home): boolean {
  const directory = directoryOf(home);
  const self = identifySelf();
  if (!self)
    throw new RuniError('Cannot read the list of processes.', 'Mount /proc or install ps.');
  let failure: unknown;
  for (let tries = 0; tries < TRIES; tries++) {
    const holder = readHolder(home);
    if (holder && isProvenRunning(holder)) return holder.pid === self.pid;
    try {
      if (holder) renameSync(join(directory, nameOf(holder)), join(directory, nameOf(self)));
      else createFirst(directory, nameOf(self));
      return true;
    } catch (error) {
      failure = error;
    }
  }
  throw new RuniError(
    `Cannot write ${directory} (${codeOf(failure)}).`,
    'Free some disk space, or delete that folder.',
  );
}

/** False once the home has been deleted or replaced. */
export function holdsPidFile(home: Home): boolean {
  try {
    return readdirSync(directoryOf(home)).some((name) => name.startsWith(`${process.pid}.`));
  } catch (error) {
    // Running out of descriptors, say, is no sign that the file has gone.
    return codeOf(error) !== 'ENOENT';
  }
}

/**
 * One daemon per home. `~/.runi/pid` holds one file, named after the daemon's process. A
 * successor renames a dead daemon's file to its own name: only one of many starters can, and it
 * takes neither a timeout nor any space on the disk. Its first line, where there was room to write
 * one, is the home that the daemon serves, since a copy of the home has the file too.
 */
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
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

function isServing(home: Home, holder: ProcessId): boolean {
  if (!isProvenRunning(holder)) return false;
  try {
    const [served] = readFileSync(join(directoryOf(home), nameOf(holder)), 'utf8').split('\n');
    return !served || served === realpathSync.native(home.root);
  } catch {
    return true;
  }
}

function recordHome(home: Home, file: string): void {
  try {
    // Never creates the file, which a rival may have just renamed.
    writeFileSync(file, `${realpathSync.native(home.root)}\n`, { flag: 'r+' });
  } catch {
    // A full disk must not keep a daemon from starting.
  }
}

/** The daemon's pid, only if that very process still lives. */
export function readDaemonPid(home: Home): number | undefined {
  const holder = readHolder(home);
  return holder && isServing(home, holder) ? holder.pid : undefined;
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
    if (holder && isServing(home, holder)) return holder.pid === self.pid;
    try {
      const own = join(directory, nameOf(self));
      if (holder) {
        // Before the rename, or a rival would take this daemon for the other home's.
        recordHome(home, join(directory, nameOf(holder)));
        renameSync(join(directory, nameOf(holder)), own);
      } else {
        createFirst(directory, nameOf(self));
        recordHome(home, own);
      }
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

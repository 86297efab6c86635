/** Hook events that no daemon has taken. One file each, so that hooks need no lock, named by time. */
import { existsSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Problem } from '../status.js';
import { type Home, makePrivateDirectory } from './home.js';
import type { ProcessId } from './processes.js';

export const SPOOL_VERSION = 1;
export const SPOOL_NAME = 'spool';
/** Makes `hook.cjs` spool the payload that a hook has left unread. */
export const SPOOL_FLAG = '--spool';
/** A hook that runs out of time leaves `PID.coming`, which stands until its event is spooled. */
export const NOTE_SUFFIX = '.coming';
/** Reached only while the daemon cannot start. The oldest then make room. */
const MAX_ENTRIES = 1_000;

export type SpoolEntry<Event> =
  { at: number; event: Event; agentProcess?: ProcessId } | { at: number; refused: Problem };

export function spoolDirectoryOf(home: Home): string {
  return join(home.root, SPOOL_NAME);
}

function namesIn(directory: string): string[] {
  try {
    // Every hook comes this way, and an exception costs more than a second look.
    return existsSync(directory) ? readdirSync(directory).sort() : [];
  } catch {
    return [];
  }
}

export interface Note {
  /** The hook's process. */
  pid: string;
  at: number;
}

/** Oldest first. */
export function spooledFiles(home: Home): string[] {
  const directory = spoolDirectoryOf(home);
  return namesIn(directory)
    .filter((name) => name.endsWith('.json'))
    .map((name) => join(directory, name));
}

export function oldestSpooledAt(home: Home): number | undefined {
  const [oldest] = spooledFiles(home);
  return Number.parseInt(basename(oldest ?? ''), 10) || undefined;
}

export function notesIn(home: Home): Note[] {
  const directory = spoolDirectoryOf(home);
  return namesIn(directory)
    .filter((name) => name.endsWith(NOTE_SUFFIX))
    .flatMap((name) => {
      const stats = statSync(join(directory, name), { throwIfNoEntry: false });
      return stats ? [{ pid: basename(name, NOTE_SUFFIX), at: stats.mtimeMs }] : [];
    });
}

export function removeNote(home: Home, pid: string): void {
  rmSync(join(spoolDirectoryOf(home), `${pid}${NOTE_SUFFIX}`), { force: true });
}

/** Tells apart what one process spools within a millisecond, and keeps its order. */
let written = 0;

/** Returns the entry's file. */
export function spool<Event>(home: Home, entry: SpoolEntry<Event>): string {
  const directory = spoolDirectoryOf(home);
  makePrivateDirectory(directory);
  for (const name of namesIn(directory).slice(0, 1 - MAX_ENTRIES)) {
    rmSync(join(directory, name), { force: true });
  }
  const serial = String(written++).padStart(9, '0');
  const draft = join(directory, `${entry.at}-${process.pid}-${serial}`);
  writeFileSync(draft, JSON.stringify({ version: SPOOL_VERSION, ...entry }), { mode: 0o600 });
  renameSync(draft, `${draft}.json`);
  return `${draft}.json`;
}

import { type Dirent, lstatSync, readdirSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../shared/errors.js';
import { parentOf } from '../../shared/paths.js';
import { MINUTE, SECOND } from '../../shared/timing.js';

/** A file's time is read from a clock that lags by up to one tick of the kernel. */
export const CLOCK_LAG = 4;
const QUIET = { throwIfNoEntry: false };

/** Undefined for whatever cannot be looked at, such as a path that leads through a file. */
export function look(path: string, { follow = false } = {}): Stats | undefined {
  try {
    return follow ? statSync(path, QUIET) : lstatSync(path, QUIET);
  } catch {
    return undefined;
  }
}

/** Whether the system cannot say if anything is there, as behind a directory without access. */
export function isOutOfReach(path: string): boolean {
  try {
    lstatSync(path, QUIET);
    return false;
  } catch (error) {
    return codeOf(error) !== 'ENOTDIR';
  }
}

/** As opposed to a failure of the moment, such as a lack of descriptors, which is no answer. */
export function isAboutThePath(error: unknown): boolean {
  return /^E(NOENT|NOTDIR|ISDIR|ACCES|PERM|LOOP|INVAL|NAMETOOLONG)$/.test(codeOf(error) ?? '');
}

/** Undefined where the path cannot be read. Any other failure is thrown. */
export function ifReadable<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (!isAboutThePath(error)) throw error;
    return undefined;
  }
}

export function listFolder(folder: string): Dirent[] {
  return ifReadable(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** Differs whenever the file was written, replaced or removed. */
export function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : '-';
}

export function stampFiles(paths: readonly string[]): string {
  return paths.map(stampThroughLink).join(' ');
}

/** A link to nothing is not the same as no file. */
function stampThroughLink(path: string): string {
  const stats = look(path);
  return stampOf(stats?.isSymbolicLink() ? (look(path, { follow: true }) ?? stats) : stats);
}

/** File times come from a clock that moves in steps. */
const CLOCK_STEP = 10;
const COARSE_CLOCK_STEP = 2 * SECOND;

/** Empty while another write could still get the same time. `now` is before `stats` were taken. */
export function lastingStamp(stats: Stats | undefined, now: number): string {
  const step = stats && stats.ctimeMs % SECOND === 0 ? COARSE_CLOCK_STEP : CLOCK_STEP;
  const age = now - (stats?.ctimeMs ?? 0);
  // A time far ahead is another computer's, and says nothing of how recent the write was.
  return age < step && age > -MINUTE ? '' : stampOf(stats);
}

/** Gives the symbolic link on the way to a path under `root`, if any. Looks at each directory once. */
export function linkFinder(root: string): (path: string) => string | undefined {
  const known = new Map<string, string | undefined>([['', undefined]]);
  return function linkAbove(path: string): string | undefined {
    const parent = parentOf(path);
    if (!known.has(parent)) {
      const isLink = (): boolean => look(join(root, parent))?.isSymbolicLink() === true;
      known.set(parent, linkAbove(parent) ?? (isLink() ? parent : undefined));
    }
    return known.get(parent);
  };
}

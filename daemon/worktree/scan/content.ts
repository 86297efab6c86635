/** Reads a changed file for what can be known of it without git. */
import { readFileSync, readlinkSync, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import { MINUTE, SECOND } from '../../../shared/timing.js';
import type { ObjectFormat } from '../../git/config.js';
import { objectId } from '../../git/objects.js';
import { isAboutThePath, look, stampOf } from '../../platform/stamp.js';

export interface Content {
  /** The blob id of the bytes as they are. */
  id: string;
  size: number;
  binary: boolean;
  hasCarriageReturn: boolean;
  lineCount: number;
}

const MAX_HASHED_BYTES = 16 * 1024 * 1024;
/** How far git looks for a zero byte. */
const BINARY_PROBE_BYTES = 8_000;
/** File times come from a clock that moves in steps. */
const CLOCK_STEP = 10;
const COARSE_CLOCK_STEP = 2 * SECOND;

/** Undefined for a file that is too large, unreadable, or gone since `stats`. */
export function readContent(path: string, stats: Stats, format: ObjectFormat): Content | undefined {
  if (stats.size > MAX_HASHED_BYTES) return undefined;
  try {
    const bytes = stats.isSymbolicLink() ? readlinkSync(path, 'buffer') : readFileSync(path);
    return {
      id: objectId(format, 'blob', bytes),
      size: bytes.length,
      binary: bytes.subarray(0, BINARY_PROBE_BYTES).includes(0),
      hasCarriageReturn: bytes.includes('\r'),
      lineCount: countLines(bytes),
    };
  } catch (error) {
    if (!isAboutThePath(error)) throw error;
    return undefined;
  }
}

/** Undefined for whatever git would not store as a file. */
export function lookAtFile(path: string): Stats | undefined {
  const stats = look(path);
  return stats?.isFile() || stats?.isSymbolicLink() ? stats : undefined;
}

/** Empty while another write could still get the same time. `now` is before `stats` were taken. */
export function lastingStamp(stats: Stats | undefined, now: number): string {
  const step = stats && stats.ctimeMs % SECOND === 0 ? COARSE_CLOCK_STEP : CLOCK_STEP;
  const age = now - (stats?.ctimeMs ?? 0);
  // A time far ahead is another computer's, and says nothing of how recent the write was.
  return age < step && age > -MINUTE ? '' : stampOf(stats);
}

/** No later than this was a file removed: when the nearest folder that is left last changed. */
export function removedBy(path: string): number {
  const folder = dirname(path);
  return look(folder)?.ctimeMs ?? (folder === path ? 0 : removedBy(folder));
}

function countLines(bytes: Buffer): number {
  let count = 0;
  for (let start = 0; start < bytes.length; count++)
    start = bytes.indexOf(0x0a, start) + 1 || bytes.length;
  return count;
}

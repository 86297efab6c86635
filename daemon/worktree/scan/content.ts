/** Reads a changed file for what can be known of it without git. */

import { readFileSync, readlinkSync, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import { hasDuplicateKey, isLockfile } from '../../../shared/lockfiles.js';
import { ifReadable, look } from '../../platform/stamp.js';

export interface Content {
  bytes: Buffer;
  binary: boolean;
  hasMarkers: boolean;
  /** Only a lockfile is looked at for that. */
  hasDuplicateKey: boolean;
  lineCount: number;
}

const MAX_HASHED_BYTES = 16 * 1024 * 1024;
/** How far git looks for a zero byte. */
const BINARY_PROBE_BYTES = 8_000;
const MARKERS = ['<<<<<<<', '>>>>>>>'];

/** Undefined for a file that is too large, unreadable, or gone since `stats`. */
export function readContent(path: string, stats: Stats): Content | undefined {
  if (stats.size > MAX_HASHED_BYTES) return undefined;
  const isLink = stats.isSymbolicLink();
  const bytes = ifReadable(() => (isLink ? readlinkSync(path, 'buffer') : readFileSync(path)));
  if (!bytes) return undefined;
  const binary = bytes.subarray(0, BINARY_PROBE_BYTES).includes(0);
  const hasMarkers = MARKERS.some((marker) => startsALine(marker, bytes));
  // Between markers, both sides' keys are there until the conflict is settled.
  const repeats = !binary && !hasMarkers && isLockfile(path) && hasDuplicateKey(bytes.toString());
  return { bytes, binary, hasMarkers, hasDuplicateKey: repeats, lineCount: countLines(bytes) };
}

/** Undefined for whatever git would not store as a file. */
export function lookAtFile(path: string): Stats | undefined {
  const stats = look(path);
  return stats?.isFile() || stats?.isSymbolicLink() ? stats : undefined;
}

/** No later than this was a file removed: when the nearest folder that is left last changed. */
export function removedBy(path: string): number {
  const folder = dirname(path);
  return look(folder)?.ctimeMs ?? (folder === path ? 0 : removedBy(folder));
}

function startsALine(text: string, bytes: Buffer): boolean {
  return bytes.toString('latin1', 0, text.length) === text || bytes.includes(`\n${text}`);
}

function countLines(bytes: Buffer): number {
  let count = 0;
  for (let start = 0; start < bytes.length; count++)
    start = bytes.indexOf(0x0a, start) + 1 || bytes.length;
  return count;
}

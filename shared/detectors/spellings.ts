/** Two new files whose names differ only in case. git merges both, and the volume keeps one. */
import type { Grade } from '../overlap-kinds.js';
import { foldPath } from '../paths.js';
import type { WorkFile } from '../work.js';
import type { Detector, FileInWork } from './detector.js';

function keysOf({ path, change }: WorkFile): string[] {
  return change?.kind === 'added' ? [foldPath(path)] : [];
}

function seeks(file: WorkFile): string[] {
  return file.change?.foldsCase ? keysOf(file) : [];
}

function judge(a: FileInWork, b: FileInWork): Grade | undefined {
  // A side that has both names has the collision by itself, or has renamed one to the other.
  if (a.work.files.has(b.file.path) || b.work.files.has(a.file.path)) return undefined;
  return { kind: 'same-file', reason: 'two-spellings' };
}

export const spellings: Detector = { name: 'spellings', keysOf, seeks, judge };

import { LIMITS } from './limits.js';

const EMPTY_OR_DOT_SEGMENT = /(?:^|\/)\.{0,2}(?:\/|$)/;

/** Whether `path` is relative to a repository's root, with no empty, `.` or `..` segment. */
export function isRepositoryPath(path: string): boolean {
  return (
    path.length <= LIMITS.pathLength && !path.includes('\0') && !EMPTY_OR_DOT_SEGMENT.test(path)
  );
}

/** The empty string for a path at the root. */
export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

declare const shown: unique symbol;

/** A path or a pattern that the reader's own rules let it see. Only the daemon's reader door makes one. */
export type ShownPath = string & { readonly [shown]: true };

/** The same for all spellings that are one file on a volume that folds case and Unicode form. */
export function foldPath(path: string): string {
  return path.normalize('NFC').toLowerCase();
}

/** A name that is not UTF-8 has lost bytes in decoding, and no longer leads to its file. */
export function isDecoded(path: string): boolean {
  return !path.includes('\ufffd');
}

/** What may be shown whole may be shown in part. */
export function partOfPath(path: ShownPath, start: number, end?: number): ShownPath {
  return path.slice(start, end) as ShownPath;
}

/** Nearest first, and without the root. */
export function directoriesAbove(path: string): string[] {
  const directories: string[] = [];
  for (let above = parentOf(path); above !== ''; above = parentOf(above)) directories.push(above);
  return directories;
}

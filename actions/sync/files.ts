/** Files of a worktree, by names in any encoding. Each is put in place whole, or not at all. */

import { hash } from 'node:crypto';
import {
  copyFileSync,
  cpSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  symlinkSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { codeOf } from '../../shared/errors.js';
import { directoriesAbove } from '../../shared/paths.js';
import type { RawPath } from '../git.js';

export function inside(root: string, path: RawPath): Buffer {
  return Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, 'latin1')]);
}

/** Undefined where there is nothing, also below a file. */
export function statOf(file: Buffer): Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

export function contentOf(file: Buffer, stats: Stats): Buffer {
  return stats.isSymbolicLink() ? readlinkSync(file, 'buffer') : readFileSync(file);
}

/** Equal for the same bytes and kind of file. Empty for none, and for a directory. */
export function signatureOf(file: Buffer): string {
  const stats = statOf(file);
  if (!stats || stats.isDirectory()) return '';
  return `${(stats.mode & 0o170100).toString(8)} ${hash('sha1', contentOf(file, stats))}`;
}

function makeDirectoryFor(file: Buffer): void {
  mkdirSync(Buffer.from(dirname(file.toString('latin1')), 'latin1'), { recursive: true });
}

export function copyFile(from: Buffer, to: Buffer): void {
  makeDirectoryFor(to);
  if (statOf(from)?.isSymbolicLink()) symlinkSync(readlinkSync(from, 'buffer'), to);
  else copyFileSync(from, to);
}

export function moveFile(from: Buffer, to: Buffer): void {
  makeDirectoryFor(to);
  try {
    renameSync(from, to);
  } catch (error) {
    if (codeOf(error) !== 'EXDEV') throw error;
    // A linked worktree can be on another disk than its git directory.
    const draft = `${to}.tmp`;
    cpSync(from.toString(), draft, { verbatimSymlinks: true, preserveTimestamps: true });
    renameSync(draft, to);
    rmSync(from);
  }
}

/** The directory at `path` and all in it, which have to go before a file can take its place. */
export function directoriesAt(root: string, path: RawPath): RawPath[] {
  if (!statOf(inside(root, path))?.isDirectory()) return [];
  const names = readdirSync(inside(root, path), 'latin1');
  return [path, ...names.flatMap((name) => directoriesAt(root, `${path}/${name}`))];
}

/** Removes the directories at and above `paths` that are empty, as git does, but for the one that the user is in. */
export function removeEmpty(root: string, paths: RawPath[], cwd: string): void {
  const all = new Set(paths.flatMap((path) => [path, ...directoriesAbove(path)]));
  for (const path of [...all].sort((a, b) => b.length - a.length)) {
    const directory = inside(root, path);
    if (!statOf(directory)?.isDirectory() || readdirSync(directory).length > 0) continue;
    if (directory.toString() !== cwd) rmdirSync(directory);
  }
}

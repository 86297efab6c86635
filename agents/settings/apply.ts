/** Writes planned changes to other programs' files: all of them, or none. */
import {
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import { codeOf, messageOf, RuniError } from '../../shared/errors.js';
import { replaceFile } from '../../shared/node/replace-file.js';
import type { FileChange } from '../installers.js';

/** Follows links, also to a file that is not there yet. */
function targetOf(path: string): string {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return targetOf(resolve(realpathSync(dirname(path)), readlinkSync(path)));
}

function missingFolders(folder: string): string[] {
  return existsSync(folder) ? [] : [folder, ...missingFolders(dirname(folder))];
}

/** Returns the folders that it had to make. */
function write(path: string, text: string | null): string[] {
  const target = targetOf(path);
  const exists = existsSync(target);
  // A rename would replace even a file that its owner has made read-only.
  if (exists && !(statSync(target).mode & constants.S_IWUSR)) throw new Error('it is read-only');
  if (text === null) {
    rmSync(target, { force: true });
    return [];
  }
  const made = missingFolders(dirname(target));
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  // Agents go on to keep keys in these files, so a new one is private.
  replaceFile(target, text, exists ? {} : { mode: 0o600 });
  return made;
}

/** Returns the folders that it had to make. */
export function applyChanges(changes: FileChange[]): string[] {
  const done: FileChange[] = [];
  const made: string[] = [];
  for (const change of changes) {
    try {
      made.push(...write(change.path, change.after));
      done.unshift(change);
    } catch (error) {
      for (const { path, before } of done) write(path, before);
      throw new RuniError(
        `Cannot write ${change.path} (${codeOf(error) ?? messageOf(error)}). No file has changed.`,
        'Make it writable or free some disk space, and try again.',
      );
    }
  }
  return made;
}

import { basename, dirname, isAbsolute, posix, resolve } from 'node:path';
import { RuniError, UsageError } from '../../shared/errors.js';
import type { ShownPath } from '../../shared/paths.js';
import { resolvePattern } from '../../shared/patterns/resolve.js';
import { quoted } from '../../shared/text.js';
import { asGitSpells, locate } from '../git/locate.js';
import { look } from '../platform/stamp.js';
import { openDoor } from '../privacy/reader-door.js';
import type { Here } from './scopes.js';

interface Place extends Pick<Here, 'tree' | 'directory'> {
  /** A file's name is first looked for from the root. */
  fromRoot?: boolean | undefined;
}

/** A pattern as it was typed in a directory, relative to the repository. */
export function patternIn({ tree, directory }: Place, typed: string): string {
  const windows = process.platform === 'win32';
  // An absolute path may lead through a symlink, or into another worktree of the same clone.
  const located = isAbsolute(typed) ? locate(typed) : undefined;
  if (located?.checkout.commonDir === tree.clone.commonDir) {
    return resolvePattern(`./${located.path}`, { root: tree.root, directory: '', windows });
  }
  return resolvePattern(typed, { root: tree.root, directory, windows });
}

/** One file as it was typed in a directory, in any worktree of the clone. It has no wildcards. */
export function pathIn({ tree, directory, fromRoot }: Place, typed: string): string {
  const isChanged = (from: string): unknown =>
    tree.worktree.work?.files.has(posix.join(from, typed));
  const isIn = (from: string): unknown => isChanged(from) || look(resolve(tree.root, from, typed));
  // Runi prints paths from the root, and they are pasted in any directory.
  const [first, second] = fromRoot ? ['', directory] : [directory, ''];
  const from = !isIn(first) && isIn(second) ? second : first;
  const absolute = resolve(tree.root, from, typed);
  if (look(absolute)?.isDirectory() && !isChanged(from)) {
    const fix = 'Name one file. runi status lists those that collide.';
    throw new UsageError(`${quoted(typed)} is a directory.`, fix);
  }
  // The file may itself be a link, which is not to be followed.
  const folder = locate(dirname(absolute));
  if (folder?.checkout.commonDir !== tree.clone.commonDir)
    throw new UsageError(
      `${quoted(typed)} is not in this repository.`,
      'Name a file in this worktree.',
    );
  return posix.join(folder.path, asGitSpells(basename(absolute)));
}

/** The same, for a file that is to be named. */
export async function fileIn(where: Place, typed: string): Promise<ShownPath> {
  const path = pathIn(where, typed);
  const { privacy } = where.tree.worktree;
  const shown = (await openDoor(privacy, [path])).show(path);
  if (shown) return shown;
  const rule = (await privacy.explain(path)) ?? 'a rule';
  const fix = 'runi doctor PATH';
  throw new RuniError(`That path is hidden by ${rule}, so Runi shows nothing of it.`, fix);
}

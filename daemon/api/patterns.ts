import { isAbsolute } from 'node:path';
import { resolvePattern } from '../../shared/patterns/resolve.js';
import { locate } from '../git/locate.js';
import type { Tree } from '../model/tree.js';

/** A pattern as it was typed in a directory, relative to the repository. */
export function patternIn(
  { tree, directory }: { tree: Tree; directory: string },
  typed: string,
): string {
  const windows = process.platform === 'win32';
  // An absolute path may lead through a symlink, or into another worktree of the same clone.
  const located = isAbsolute(typed) ? locate(typed) : undefined;
  if (located?.checkout.commonDir === tree.clone.commonDir) {
    return resolvePattern(`./${located.path}`, { root: tree.root, directory: '', windows });
  }
  return resolvePattern(typed, { root: tree.root, directory, windows });
}

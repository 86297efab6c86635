/**
 * `git add -A` settles a conflict, and would put every untracked file into the commit that has it.
 * That includes ignored ones, while their rule is set aside.
 */

import { directoriesAbove } from '../../shared/paths.js';
import { asInput, type Git, type RawPath, rawFields } from '../git.js';
import type { Journal } from './journal.js';

/** With those that are ignored. A directory ends in a slash. */
export async function listUntracked(git: Git): Promise<RawPath[]> {
  const args = ['ls-files', '-z', '--others', '--directory', '--no-empty-directory'];
  return rawFields((await git(args)).stdout);
}

/** Takes what was untracked when the sync began out of the index, and counts it. */
export async function unstageUntracked(git: Git, { waiting, indexes }: Journal): Promise<number> {
  const untracked = new Set(waiting?.untracked);
  if (untracked.size === 0) return 0;
  const args = ['diff-index', '--cached', '-z', '--name-only', '--diff-filter=A'];
  const added = rawFields((await git([...args, indexes.at(-1) ?? ''])).stdout);
  const wasUntracked = (path: RawPath): boolean =>
    untracked.has(path) || directoriesAbove(path).some((above) => untracked.has(`${above}/`));
  const taken = added.filter(wasUntracked);
  if (taken.length > 0)
    await git(['update-index', '-z', '--force-remove', '--stdin'], { input: asInput(taken) });
  return taken.length;
}

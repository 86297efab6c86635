/** While a sync waits, the rule that ignores a file may be set aside, and `git add -A` then takes the file. */

import { directoriesAbove } from '../../shared/paths.js';
import { asInput, type Git, type RawPath, rawFields } from '../git.js';
import type { Journal } from './journal.js';

/** A directory ends in a slash. */
export async function listIgnored(git: Git): Promise<RawPath[]> {
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  return rawFields((await git(args)).stdout);
}

/** Takes what was ignored when the sync began out of the index, and counts it. */
export async function unstageIgnored(git: Git, { waiting, indexes }: Journal): Promise<number> {
  const ignored = new Set(waiting?.ignored);
  if (ignored.size === 0) return 0;
  const args = ['diff-index', '--cached', '-z', '--name-only', '--diff-filter=A'];
  const added = rawFields((await git([...args, indexes.at(-1) ?? ''])).stdout);
  const wasIgnored = (path: RawPath): boolean =>
    ignored.has(path) || directoriesAbove(path).some((above) => ignored.has(`${above}/`));
  const taken = added.filter(wasIgnored);
  if (taken.length > 0)
    await git(['update-index', '-z', '--force-remove', '--stdin'], { input: asInput(taken) });
  return taken.length;
}

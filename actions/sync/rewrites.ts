/** Whether commits that their branch no longer has live on there, so that a sync may drop its copies. */

import { groupBy } from '../../shared/collections.js';
import { type Git, gitLines } from '../git.js';
import { mergeTrees, treeOf } from '../trees.js';

export const DROP_OR_KEEP =
  'Run this sync in a shell. To keep them, add --merge. To drop them here too, add --rebase.';

/** Whether each commit of `old` that `now` lacks has a successor there, with its author, date and subject. */
export async function hasSuccessorsOf(
  git: Git,
  now: string,
  old: string,
  only: string[] = [],
): Promise<boolean> {
  const format = ['--no-commit-header', '--format=%m%at %ae %s', '--left-right'];
  const lines = await gitLines(git, ['rev-list', ...format, ...only, `${old}...${now}`, '--']);
  const byAuthorship = groupBy(lines, (line) => line.slice(1));
  const countOf = (side: string, some: string[]): number =>
    some.filter((line) => line.startsWith(side)).length;
  return [...byAuthorship.values()].every((some) => countOf('<', some) <= countOf('>', some));
}

/** Whether a merge of `old` would add nothing to `now`, as after a rebase, a squash or a new message. */
export async function hasChangesOf(git: Git, now: string, old: string): Promise<boolean> {
  const { tree, conflicts } = await mergeTrees(git, now, old);
  return conflicts.size === 0 && tree === (await treeOf(git, now));
}

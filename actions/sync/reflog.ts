/** git's reflog, and what a sync writes there to know it again. */

import { type Git, gitLines } from '../git.js';

export const STOPPED = 'runi sync: stopped';
export const UNDONE = 'runi sync: undone';

/** Newest first. */
export async function readReflog(
  git: Git,
  ref: string,
): Promise<{ commit: string; reason: string }[]> {
  const format = ['--no-show-signature', '--format=%H%x00%gs'];
  const lines = await gitLines(git, ['log', '--walk-reflogs', ...format, ref, '--']);
  return lines.map((line) => {
    const [commit = '', reason = ''] = line.split('\0');
    return { commit, reason };
  });
}

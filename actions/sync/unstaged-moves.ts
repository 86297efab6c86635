/** git takes a file that was moved without it for deleted, and to settle that as such would drop the other side's change. */

import { type Git, type RawPath, rawFields, spelled } from '../git.js';
import type { Taken } from './checkout.js';
import type { Setting } from './combine.js';
import { Obstacle } from './obstacles.js';
import type { Stop } from './replay.js';
import { withUntracked } from './untracked.js';

/** Their old names and their new ones. A merge pairs no empty files. */
async function renamedBetween(git: Git, from: string, to: string): Promise<RawPath[]> {
  const renames = ['-M', '--no-rename-empty', '--name-status', '--diff-filter=R'];
  const { stdout } = await git(['diff-tree', '-r', '-z', ...renames, from, to]);
  return rawFields(stdout).filter((_, place) => place % 3 > 0);
}

export async function requireStagedMoves(setting: Setting, from: Taken, stop: Stop): Promise<void> {
  const deleted = stop.open.filter(({ stages: [base, yours, theirs] }) => base && !yours && theirs);
  if (deleted.length === 0) return;
  const whole = await withUntracked(setting, from.disk);
  if (whole === from.index) return;
  // Either half of a move may be staged.
  const names = await Promise.all(
    [from.head, from.index].map((tree) => renamedBetween(setting.checkout.git, tree, whole)),
  );
  const renamed = new Set(names.flat());
  const moved = deleted.find(({ path }) => renamed.has(path));
  if (!moved) return;
  throw new Obstacle(
    spelled(moved.path),
    'FILE is part of a move that is not staged, so their change would not follow it.',
    'Stage the old names and the new ones, as with git add -A, and sync again.',
  );
}

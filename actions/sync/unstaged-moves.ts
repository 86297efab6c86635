/** git takes a file that was moved without it for deleted, and to settle that as such would drop the other side's change. */

import { rawFields, spelled } from '../git.js';
import type { Taken } from './checkout.js';
import type { Setting } from './combine.js';
import { Obstacle } from './obstacles.js';
import type { Stop } from './replay.js';
import { withUntracked } from './untracked.js';

export async function requireStagedMoves(setting: Setting, from: Taken, stop: Stop): Promise<void> {
  const deleted = stop.open.filter(({ stages: [base, yours, theirs] }) => base && !yours && theirs);
  if (deleted.length === 0) return;
  const whole = await withUntracked(setting, from.disk);
  const renames = ['diff-tree', '-r', '-z', '-M', '--name-status', '--diff-filter=R'];
  const fields = rawFields((await setting.checkout.git([...renames, from.head, whole])).stdout);
  const sources = new Set(fields.filter((_, place) => place % 3 === 1));
  const moved = deleted.find(({ path }) => sources.has(path));
  if (!moved) return;
  throw new Obstacle(
    spelled(moved.path),
    'FILE has been moved, and the move is not staged, so their change to it would not follow.',
    'Stage both its old name and its new one with git add, and sync again.',
  );
}

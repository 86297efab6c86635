import { DAY, TIMING } from '../../shared/timing.js';
import type { Tree } from '../model/tree.js';
import type { BranchWork } from '../work/work.js';

/** A tree as its one writer sees it. */
export type OpenTree = { -readonly [Key in keyof Tree]: Tree[Key] } & {
  /** When a session or a command was last seen in it, to the day. */
  seenAt: number;
  watchedSince: number;
};

export function isInUse({ seenAt, worktree }: OpenTree, now: number): boolean {
  if (now - seenAt < TIMING.unmergedKept + DAY) return true;
  const files = [...(worktree.work?.files.values() ?? [])];
  return files.some(({ modifiedAt }) => now - modifiedAt < TIMING.unmergedKept);
}

export function handOver(
  branches: readonly (BranchWork | undefined)[],
  sibling: Tree | undefined,
): void {
  for (const work of branches) if (work?.branch) sibling?.worktree.park(work.branch);
}

/** `runi check --commit` stops a commit only for what that commit would have in it. */

import { isUncompared } from '../../shared/finding.js';
import type { CheckFinding } from '../../shared/local-api.js';
import type { Tree } from '../model/tree.js';
import { readTreeDiff } from '../work/tree-diff.js';

type Weighed = Pick<CheckFinding, 'kind' | 'reason' | 'generated' | 'muted'>;

export async function commitGuard(
  { worktree: { work, readers } }: Tree,
  staged: string[],
): Promise<(finding: Weighed, path: string) => boolean> {
  const { snapshots = [], files, baseCommit, isMidOperation } = work?.withHidden ?? work ?? {};
  const edited = staged.length > 0 ? snapshots.filter(({ id, head }) => id !== head) : [];
  const diffs = await Promise.all(
    edited.flatMap((snapshot) => (baseCommit ? readTreeDiff(readers, baseCommit, snapshot) : [])),
  );
  // A change that only HEAD has is what the commit takes back, as when a migration gets a new number.
  const isKept = (path: string): boolean => {
    if (diffs.length === 1 && files?.get(path)?.change.earlier) return false;
    return diffs.length === 0 || diffs.some(({ entries }) => entries.has(path));
  };
  const stagedSet = new Set(staged);
  return (finding, path) => {
    if (!stagedSet.has(path) || isUncompared(finding)) return false;
    if (finding.reason === 'unresolved') return true;
    // In mid-merge the findings are from before it, and this commit may be what settles them.
    return !isMidOperation && isKept(path) && !finding.generated && !finding.muted;
  };
}

/** `runi check --commit` stops a commit only for the files that it changes, as it would leave them. */

import { isUncompared } from '../../shared/finding.js';
import type { CheckFinding } from '../../shared/local-api.js';
import { namesOf } from '../../shared/work.js';
import type { BlobPair } from '../git/blob-diff.js';
import type { Staged } from '../git/index-files.js';
import { addsMarkers } from '../git/patch.js';
import type { Tree } from '../model/tree.js';
import type { BranchWork } from '../work/work.js';

type Weighed = Pick<CheckFinding, 'kind' | 'reason' | 'generated' | 'muted'>;

/** The work's unresolved files are so in any of their versions, of which a commit takes one. */
async function unresolvedAsStaged(
  { worktree: { readers } }: Tree,
  { unresolved = [], isMidOperation, files }: BranchWork,
  staged: Staged,
): Promise<string[]> {
  const isUnresolved = async (path: string): Promise<boolean> => {
    const { before, after, isUnmerged = false } = staged.get(path) ?? {};
    if (!after) return isUnmerged;
    const from = isMidOperation ? before?.blob : files.get(path)?.change.baseBlob;
    const pair: BlobPair = [from, after.blob];
    const [patch = {}] = await readers.blobs.compare([pair]);
    return addsMarkers(patch, true);
  };
  const answers = await Promise.all(unresolved.map(isUnresolved));
  return unresolved.filter((_, place) => answers[place]);
}

export async function commitGuard(
  tree: Tree,
  staged: Staged,
): Promise<(finding: Weighed, path: string) => boolean> {
  const work = tree.worktree.work?.withHidden ?? tree.worktree.work;
  const unresolved = new Set(work && (await unresolvedAsStaged(tree, work, staged)));
  // A finding is listed under the name that its file has in the base.
  const isStaged = (path: string): boolean =>
    namesOf({ path, change: work?.files.get(path)?.change }).some((name) => staged.has(name));
  return (finding, path) => {
    if (finding.reason === 'unresolved') return unresolved.has(path);
    // In mid-merge the findings are from before it, and this commit may be what settles them.
    if (work?.isMidOperation || isUncompared(finding)) return false;
    return isStaged(path) && !finding.generated && !finding.muted;
  };
}

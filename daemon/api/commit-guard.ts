/** `runi check --commit` stops a commit only for what the branch would have after it. */

import { failsCheck, isUncompared } from '../../shared/finding.js';
import type { CheckFinding } from '../../shared/local-api.js';
import type { Engine } from '../engine/engine.js';
import { asCommitted } from '../engine/forecast/supposed.js';
import type { TreeChanges } from '../git/commits.js';
import type { Forecast } from '../model/findings/find.js';
import type { Tree } from '../model/tree.js';

type Weighed = Pick<CheckFinding, 'id' | 'kind' | 'reason' | 'generated' | 'muted'>;

/** The ids of the findings that the commit would settle, or that are of edits which it leaves out. */
async function avoidedBy(
  { forecaster }: Engine,
  tree: Tree,
  { findings }: Forecast,
  staged: TreeChanges,
): Promise<Set<string>> {
  // A trial builds what is on the disk, so its break is of no version that can be supposed.
  const suspects = findings.filter(
    (one) => failsCheck(one) && one.reason !== 'trial' && staged.has(one.sides[0].path),
  );
  const supposed = suspects.length > 0 ? await asCommitted(tree, staged) : undefined;
  if (!supposed) return new Set();
  const after = await forecaster.settledFindings(tree, { supposed });
  const left = [...after.findings, ...(after.repeats ?? [])].filter(
    (one) => failsCheck(one) && !isUncompared(one),
  );
  const leftIds = new Set(left.map(({ id }) => id));
  return new Set(suspects.map(({ id }) => id).filter((id) => !leftIds.has(id)));
}

export async function commitGuard(
  engine: Engine,
  tree: Tree,
  forecast: Forecast,
  staged: TreeChanges,
): Promise<(finding: Weighed, path: string) => boolean> {
  const avoided = await avoidedBy(engine, tree, forecast, staged);
  return (finding, path) => {
    if (!staged.has(path) || isUncompared(finding)) return false;
    if (finding.reason === 'unresolved') return true;
    // In mid-merge the findings are from before it, and this commit may be what settles them.
    if (tree.worktree.work?.isMidOperation) return false;
    return !avoided.has(finding.id) && !finding.generated && !finding.muted;
  };
}

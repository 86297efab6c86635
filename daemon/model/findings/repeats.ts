/** A ref and a worktree can have the same commit: an upstream, or the local copy of main. */

import type { Finding, Side } from '../../../shared/finding.js';
import { isRef, turned } from '../../../shared/finding.js';

/** Equal where two findings say the same thing to `mine`, of one commit or one content. */
function keysOf({ detector, kind }: Finding, mine: Side, theirs: Side): string[] {
  const about = [detector, kind, mine.work, mine.path, theirs.branch, theirs.path].join('\0');
  return [`${about} ${theirs.file.change?.digest}`, `${about} ${theirs.head} ${mine.lines}`];
}

/** Spares the finding with a live session or the reader's `checkout`, or else that with the ref, which is told by default. */
export function repeatsAmong(findings: Finding[], checkout: string): Set<Finding> {
  const withRefs = new Map<string, Finding>();
  for (const finding of findings) {
    const [mine, theirs] = isRef(finding.sides[0]) ? finding.sides.toReversed() : finding.sides;
    if (!mine || !theirs || isRef(mine) || !isRef(theirs)) continue;
    for (const key of keysOf(finding, mine, theirs)) withRefs.set(key, finding);
  }
  const repeats = new Set<Finding>();
  if (withRefs.size === 0) return repeats;

  for (const finding of findings.filter(({ sides }) => !sides.some(isRef))) {
    for (const [mine, theirs] of [finding.sides, turned(finding).sides]) {
      const same = keysOf(finding, mine, theirs).flatMap((key) => withRefs.get(key) ?? [])[0];
      const isNearer = theirs.source === 'session' || theirs.checkout === checkout;
      if (same) repeats.add(isNearer ? same : finding);
    }
  }
  return repeats;
}

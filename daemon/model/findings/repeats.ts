/** A ref and a worktree can have the same commit: an upstream, or the local copy of main. */

import { ensure } from '../../../shared/collections.js';
import { type Finding, isRef, type Side, turned } from '../../../shared/finding.js';
import { MANUAL } from '../../../shared/overlaps.js';

/** Equal where two findings say the same thing to `mine`, of one commit or one content. */
function keysOf({ detector, kind, reason }: Finding, mine: Side, theirs: Side): string[] {
  const verdict = reason === 'restack' ? reason : kind;
  const about = [detector, verdict, mine.work, mine.path, theirs.branch, theirs.path].join('\0');
  return [`${about} ${theirs.file.change?.digest}`, `${about} ${theirs.head} ${mine.lines}`];
}

function hasAgent({ holdings }: Side): boolean {
  return holdings.some(({ entry }) => entry.info.agent !== MANUAL);
}

/** Spares the finding with a live session or the reader's `checkout`, or else that with the ref, which is told by default. */
export function withoutRepeats(
  findings: Finding[],
  checkout: string,
): Record<'findings' | 'repeats', Finding[]> {
  const withRefs = new Map<string, Finding>();
  for (const finding of findings) {
    const [mine, theirs] = isRef(finding.sides[0]) ? finding.sides.toReversed() : finding.sides;
    if (!mine || !theirs || isRef(mine) || !isRef(theirs)) continue;
    for (const key of keysOf(finding, mine, theirs)) withRefs.set(key, finding);
  }
  if (withRefs.size === 0) return { findings, repeats: [] };

  const repeats = new Set<Finding>();
  const alsoKnownAs = new Map<Finding, string[]>();

  for (const finding of findings.filter(({ sides }) => !sides.some(isRef))) {
    for (const [mine, theirs] of [finding.sides, turned(finding).sides]) {
      const same = keysOf(finding, mine, theirs).flatMap((key) => withRefs.get(key) ?? [])[0];
      if (!same) continue;
      // What a person has merged into their copy of the integration branch has landed.
      const hasLanded =
        same.sides.some(({ source }) => source === 'integration') && !hasAgent(theirs);
      const isNearer = (theirs.source === 'session' && !hasLanded) || theirs.checkout === checkout;
      const [kept, repeat] = isNearer ? [finding, same] : [same, finding];
      repeats.add(repeat);
      ensure(alsoKnownAs, kept, () => []).push(repeat.id);
    }
  }
  const kept = findings
    .filter((one) => !repeats.has(one))
    .map((one) => (alsoKnownAs.has(one) ? { ...one, repeatIds: alsoKnownAs.get(one) } : one));
  return { findings: kept, repeats: [...repeats] };
}

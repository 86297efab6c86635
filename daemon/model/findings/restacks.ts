/** A branch that builds on commits which the branch below it has rewritten. */

import type { Pair } from '../../../shared/collections.js';
import type { Finding } from '../../../shared/finding.js';
import type { Piece } from './piece.js';

/** The side that builds on commits which the other has rewritten, unless the other is to be pushed over it. */
export function sideToRestack([a, b]: Pair<Piece>): 0 | 1 | undefined {
  const buildsOnOld = (upper: Piece, lower: Piece): boolean =>
    lower.upstream !== upper.key &&
    (upper.lineage?.commits.some((commit) => lower.lineage?.replaced.includes(commit)) ?? false);
  const [first, second] = [buildsOnOld(a, b), buildsOnOld(b, a)];
  if (first === second) return undefined;
  return first ? 0 : 1;
}

/** Whether `upper` builds on a third branch, as that is or was, above what `lower` has rewritten. */
function hasBranchBetween(upper: Piece, lower: Piece, pieces: Piece[]): boolean {
  const commits = upper.lineage?.commits ?? [];
  const rewritten = commits.findIndex((commit) => lower.lineage?.replaced.includes(commit));
  const above = commits.slice(0, Math.max(0, rewritten));
  const isBetween = ({ branch, lineage }: Piece): boolean =>
    branch !== upper.branch &&
    branch !== lower.branch &&
    above.some(
      (commit, place) =>
        lineage?.replaced.includes(commit) || (place > 0 && commit === lineage?.commits[0]),
    );
  return pieces.some(isBetween);
}

/** A move onto the lower branch would copy the commits of the one between. */
export function withIndirectMarked(findings: Finding[], pieces: Piece[]): Finding[] {
  return findings.map((finding) => {
    if (finding.reason !== 'restack') return finding;
    const sides = finding.actor === 0 ? finding.sides : finding.sides.toReversed();
    const [upper, lower] = sides.map(({ work }) => pieces.find(({ key }) => key === work));
    const isIndirect = upper && lower && hasBranchBetween(upper, lower, pieces);
    return isIndirect ? { ...finding, isIndirect } : finding;
  });
}

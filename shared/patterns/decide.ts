import type { Claim, ClaimConflict, ClaimDraft } from '../protocol.js';
import { type Budget, overlapWithin } from './overlap.js';

/** Positions that one decision may visit, so that no member can keep a relay busy. */
const DECISION_CEILING = 300_000;
/** And for each live claim enough for an everyday pair, so that a large team is not refused. */
const ALLOWANCE_PER_CLAIM = 200;
/** One is enough to refuse. A few more tell the caller who else is there. */
const CONFLICTS_PER_PATTERN = 10;

/**
 * The live claims that stand in the way of those that `machine` wants: none when all can be
 * granted. A pair that is still open when the work runs out is a conflict with no witness.
 */
export function findConflicts(
  wanted: ClaimDraft[],
  live: Iterable<Claim>,
  machine: string,
): ClaimConflict[] {
  const claims = [...live];
  const budget: Budget = { left: DECISION_CEILING + ALLOWANCE_PER_CLAIM * claims.length };

  return wanted.flatMap((draft) => {
    const { pattern, repository } = draft;
    const conflicts: ClaimConflict[] = [];
    for (const against of claims) {
      if (against.repository !== repository) continue;
      if (against.machine === machine && areOfOneLine(draft, against)) continue;
      const { overlap, witness } = overlapWithin(budget, pattern, against.pattern);
      if (overlap) conflicts.push({ pattern, against, witness });
      if (conflicts.length === CONFLICTS_PER_PATTERN) break;
    }
    return conflicts;
  });
}

/** One session, or one that started the other. */
function areOfOneLine(a: ClaimDraft, b: ClaimDraft): boolean {
  return (
    a.session === b.session || Boolean(a.under?.includes(b.session) || b.under?.includes(a.session))
  );
}

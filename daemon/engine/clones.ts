import { LRUCache } from 'lru-cache';
import { MINUTE } from '../../shared/timing.js';
import type { Checkout } from '../git/checkout.js';
import { readIdentity } from '../git/identity.js';
import type { Clone } from '../model/repositories.js';
import type { Clock } from '../platform/clock.js';

export async function readClone(checkout: Checkout): Promise<Clone> {
  return { ...(await readIdentity(checkout)), commonDir: checkout.commonDir };
}

/** Remembers clones' identities for a while, so that hooks in untracked ones start no git. */
export function rememberClones(
  clock: Clock,
): (checkout: Checkout, afresh?: boolean) => Promise<Clone> {
  const known = new LRUCache<string, Clone, Checkout>({
    max: 1_000,
    ttl: MINUTE,
    perf: clock,
    ignoreFetchAbort: true,
    fetchMethod: (_commonDir, _stale, { context }) => readClone(context),
  });
  return (checkout, afresh = false) => {
    // A reading that is under way may have begun before the change that is asked about.
    if (afresh) known.delete(checkout.commonDir);
    return known.forceFetch(checkout.commonDir, { context: checkout });
  };
}

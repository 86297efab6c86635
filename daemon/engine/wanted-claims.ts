import { LRUCache } from 'lru-cache';
import { groupBy } from '../../shared/collections.js';
import type { Direct } from '../../shared/direct.js';
import { LIMITS } from '../../shared/limits.js';
import type { Event } from '../model/effects.js';
import type { Model } from '../model/model.js';
import type { Workspace } from '../team/workspace.js';
import { rootOfClaim } from './own-claims.js';

/** Tells a session that another was refused over its claim: once, however often the other asks. */
export class WantedClaims {
  private readonly told = new LRUCache<string, true>({ max: 10 * LIMITS.claimsPerMachine });

  notices(
    model: Model,
    workspace: Workspace,
    machine: string,
    { holder, wanted }: Direct & { kind: 'claim-wanted' },
  ): Event[] {
    const own = new Map(workspace.claims.granted.map((claim) => [claim.id, claim]));
    const keyOf = (claim: string): string => `${claim} ${machine} ${holder}`;
    const fresh = wanted.filter(({ claim }) => own.has(claim) && !this.told.has(keyOf(claim)));
    for (const { claim } of fresh) this.told.set(keyOf(claim), true);
    const byHolder = groupBy(fresh, ({ claim }) => own.get(claim)?.holder);
    return [...byHolder.values()].flatMap((refused): Event[] => {
      const claim = own.get(refused[0]?.claim ?? '');
      const root = claim && rootOfClaim(model, claim);
      if (!root) return [];
      const patterns = [...new Set(refused.map(({ pattern }) => pattern))];
      const { member } = workspace.whereabouts(machine);
      const notice = { type: 'claim-wanted' as const, root, patterns, member, holder };
      return [{ type: 'noticed', session: claim.session, notice }];
    });
  }
}

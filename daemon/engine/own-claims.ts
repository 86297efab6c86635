/** Keeps this machine's claims in step with their worktrees, and tells their sessions of rivals. */

import { LRUCache } from 'lru-cache';
import { groupBy } from '../../shared/collections.js';
import type { DirectOf } from '../../shared/direct.js';
import { LIMITS } from '../../shared/limits.js';
import { randomId } from '../../shared/node/ids.js';
import type { Claim } from '../../shared/protocol/entries.js';
import type { ClaimDraft } from '../../shared/protocol.js';
import type { Event } from '../model/effects.js';
import type { Model } from '../model/model.js';
import { placeAt } from '../model/sessions/session.js';
import type { Tracked, Tree } from '../model/tree.js';
import type { Refusal } from '../team/claim-book.js';
import { draftOf } from '../team/gate.js';
import type { Workspace } from '../team/workspace.js';

function isIn({ sessions }: Model, tree: Tree, claim: ClaimDraft): boolean {
  return placeAt(sessions.get(claim.session), tree.root)?.id === claim.holder;
}

/** A new ignore rule ends the claims that name what it hides. Unreadable rules only hold them back. */
export async function screenClaims(model: Model, tree: Tree): Promise<void> {
  const { claims } = tree.workspace;
  const own = claims.granted.filter((claim) => isIn(model, tree, claim));
  if (own.length === 0) return;
  const verdictOn = await tree.worktree.privacy.judge(own.map(({ pattern }) => pattern));
  claims.applyVerdicts(new Map(own.map(({ id, pattern }) => [id, verdictOn(pattern)])));
}

/** They get new ids, since the relay may still know the old ones as another machine's. */
export function moveClaims(model: Model, tree: Tree, from: Tracked): void {
  const moving = from.workspace.claims.release((claim) => isIn(model, tree, claim));
  const repository = tree.repository.id;
  tree.workspace.claims.adopt(moving.map((claim) => ({ ...claim, id: randomId(), repository })));
}

/** Enters claims that were handed to sessions here. Those whose session has ended meanwhile are given up. */
export function takeOver(model: Model, workspace: Workspace, handed: Claim[]): Event[] {
  const isLive = ({ session }: Claim): boolean =>
    (model.sessions.get(session)?.state ?? 'ended') !== 'ended';
  const isKnown = (claim: Claim): boolean =>
    workspace.claims.granted.some(({ id, holder }) => id === claim.id && holder === claim.holder);
  const fresh = handed.filter((claim) => isLive(claim) && !isKnown(claim));
  const isReplaced = ({ id, holder, pattern }: ClaimDraft): boolean =>
    fresh.some((claim) => claim.id !== id && claim.holder === holder && claim.pattern === pattern);
  workspace.claims.release(isReplaced);
  workspace.claims.adopt(
    fresh.map((claim) => ({
      ...draftOf(claim),
      under: model.sessions.get(claim.session)?.startedBy,
      group: claim.id,
    })),
  );
  return [...groupBy(fresh, ({ holder }) => holder).values()].flatMap((claims): Event[] => {
    const [{ session, handedBy: member = '' }] = claims;
    const root = rootOfClaim(model, claims[0]);
    const patterns = claims.map(({ pattern }) => pattern);
    return root
      ? [{ type: 'noticed', session, notice: { type: 'claim-handed', root, patterns, member } }]
      : [];
  });
}

function rootOfClaim({ sessions }: Model, claim: ClaimDraft): string | undefined {
  return sessions.get(claim.session)?.places.find(({ id }) => id === claim.holder)?.root;
}

export function noticeOfLoss(model: Model, claims: ClaimDraft[], why: Refusal): Event[] {
  const [first] = claims;
  const root = first && rootOfClaim(model, first);
  if (!root) return [];
  const [conflict] = 'conflicts' in why ? why.conflicts : [];
  const notice = {
    type: 'claim-lost' as const,
    root,
    patterns: claims.map(({ pattern }) => pattern),
    member: conflict?.against.member,
    witness: conflict?.witness ?? undefined,
    failure: 'failure' in why ? why.failure : undefined,
  };
  return [{ type: 'noticed', session: first.session, notice }];
}

type Wanted = DirectOf<'claim-wanted'>;

/** Tells a session that another was refused over its claim: once, however often the other asks. */
export class WantedClaims {
  private readonly told = new LRUCache<string, true>({ max: 10 * LIMITS.claimsPerMachine });

  notices(model: Model, workspace: Workspace, machine: string, asked: Wanted): Event[] {
    const { holder, wanted } = asked;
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

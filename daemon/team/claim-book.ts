/**
 * This machine's claims in one workspace. A claim is confirmed only on the connection on which
 * the relay granted it, so on every connect all of them are submitted again.
 */

import { groupBy } from '../../shared/collections.js';
import { messageOf, RuniError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import { randomId } from '../../shared/node/ids.js';
import type { ShownPath } from '../../shared/paths.js';
import { findConflicts } from '../../shared/patterns/decide.js';
import type { Claim, ClaimConflict, ClaimDraft } from '../../shared/protocol.js';
import type { Verdict } from '../privacy/reader-door.js';
import { draftOf, type Gated, passClaims } from './gate.js';
import type { Replica } from './replica.js';
import { Unsettled } from './requests.js';
import type { Uplink } from './uplink.js';

/** The claims of one request stand or fall together. */
export interface KeptClaim extends ClaimDraft {
  group: string;
}

export interface Decision {
  decidedBy: 'relay' | 'local' | 'offline';
  conflicts: ClaimConflict[];
}

export type Refusal = { conflicts: ClaimConflict[] } | { failure: string };

export interface ClaimBookParts {
  self: { machine: string; member: string };
  replica: Replica;
  uplink: Uplink | undefined;
  now(): number;
  saved: KeptClaim[];
  /** Tries again by itself, if the disk refuses. */
  save(claims: KeptClaim[]): void;
  saveOrThrow(claims: KeptClaim[]): void;
  /** Claims that had been granted without the relay, or before a gap, and that it now refuses. */
  lost(claims: ClaimDraft[], why: Refusal): void;
  listChanged(): void;
  changed(): void;
}

interface OwnClaim extends Claim, KeptClaim {
  /** `asking`: its caller is still waiting to hear whether it is granted. */
  state: 'asking' | 'unconfirmed' | 'submitted' | 'confirmed' | 'withheld';
}

function keptOf(claims: OwnClaim[]): KeptClaim[] {
  return claims
    .filter((claim) => claim.state !== 'asking')
    .map((claim) => ({ ...draftOf(claim), group: claim.group }));
}

export class ClaimBook {
  private readonly claims = new Map<string, OwnClaim>();
  private paused = false;
  /** The relay may have claims of this machine that the book no longer has. */
  private mustRetain = true;
  /** Rises with every disconnect and pause. An answer asked for before one confirms nothing. */
  private era = 0;

  constructor(private readonly parts: ClaimBookParts) {
    for (const claim of parts.saved) this.enter(claim);
  }

  private get all(): OwnClaim[] {
    return [...this.claims.values()];
  }

  /** Granted claims, whether or not the relay has confirmed them. */
  get granted(): Claim[] {
    return this.all.filter(({ state }) => state !== 'asking');
  }

  /** The holders that have a claim or are asking for one. */
  get holders(): string[] {
    return Array.from(this.claims.values(), ({ holder }) => holder);
  }

  /** What the relay is told. */
  get preview(): ClaimDraft[] {
    return this.pass(this.all.filter(({ state }) => state !== 'asking'));
  }

  isConfirmed(id: string): boolean {
    return !this.parts.uplink || this.claims.get(id)?.state === 'confirmed';
  }

  /**
   * A draft with the id of a granted claim renews it. `patience` resolves when the caller would
   * rather be answered from the replica.
   */
  async claim(
    drafts: (ClaimDraft & { pattern: ShownPath })[],
    patience: () => Promise<unknown>,
  ): Promise<Decision> {
    const added = drafts.filter(({ id }) => !this.claims.has(id));
    if (this.claims.size + added.length > LIMITS.claimsPerMachine) {
      const message = `A machine may have ${LIMITS.claimsPerMachine} claims, and this one has ${this.claims.size}.`;
      throw new RuniError(message, 'Release some, or claim a directory in place of its files.');
    }
    const relay = this.relay();
    const decidedBy = this.parts.uplink ? 'offline' : 'local';
    const local = findConflicts(drafts, this.known(relay !== undefined), this.parts.self.machine);
    if (local.length > 0) return { decidedBy: relay ? 'relay' : decidedBy, conflicts: local };

    const { era } = this;
    const common = { ...this.parts.self, group: randomId(), state: 'asking' as const };
    const claims: OwnClaim[] = drafts.map((draft) => ({ ...draft, ...common }));
    // A claim that is being renewed stands as it was, unless the renewal is granted.
    for (const claim of claims) if (!this.claims.has(claim.id)) this.claims.set(claim.id, claim);
    try {
      const answer = relay && (await this.ask(relay, claims, patience));
      const conflicts = answer ?? this.replicaConflicts(drafts);
      const state = answer && era === this.era ? 'confirmed' : 'unconfirmed';
      if (conflicts.length === 0) this.grant(claims, state);
      return { decidedBy: answer ? 'relay' : decidedBy, conflicts };
    } finally {
      this.release((claim) => claims.some((own) => own === claim && own.state === 'asking'));
    }
  }

  release(which: (claim: Claim) => boolean): KeptClaim[] {
    const released = this.all.filter(which);
    if (released.length === 0) return released;
    for (const { id } of released) this.claims.delete(id);
    this.mustRetain = true;
    this.settle();
    this.save();
    return released;
  }

  /** Takes over claims that were granted elsewhere or to another session, and asks for them here. */
  adopt(claims: KeptClaim[]): void {
    this.mustRetain = true;
    for (const claim of claims) this.enter(claim);
    this.save();
    this.settle();
  }

  /** By claim: what its worktree's rules say of its pattern. */
  applyVerdicts(verdicts: Map<string, Verdict>): void {
    this.release(({ id }) => verdicts.get(id) === 'hidden');
    for (const [id, verdict] of verdicts) {
      const claim = this.claims.get(id);
      if (!claim || (claim.state === 'withheld') === (verdict === 'unknown')) continue;
      claim.state = verdict === 'unknown' ? 'withheld' : 'unconfirmed';
      this.mustRetain = true;
    }
    this.settle();
  }

  setPaused(paused: boolean): void {
    if (paused === this.paused) return;
    this.paused = paused;
    this.doubt();
    this.settle();
  }

  /** The connection is over, and with it the relay's word. */
  doubt(): void {
    this.era++;
    this.mustRetain = true;
    for (const claim of this.all) {
      if (claim.state === 'submitted' || claim.state === 'confirmed') claim.state = 'unconfirmed';
    }
  }

  /** The relay no longer has these, so it is asked again, and says who does. */
  doubtThese(ids: string[]): void {
    for (const id of ids) {
      const claim = this.claims.get(id);
      if (claim?.state === 'confirmed') claim.state = 'unconfirmed';
    }
  }

  /** Brings the relay up to date with the book. Does nothing when it is. */
  settle(): void {
    const { uplink } = this.parts;
    if (!uplink?.connected) return;
    if (this.mustRetain) {
      this.mustRetain = false;
      const ids = this.pass(this.all).map(({ id }) => id);
      uplink.request({ op: 'retain', ids }).catch(() => {
        this.mustRetain = true;
      });
    }
    if (this.paused) return;
    const doubtful = this.all.filter(({ state }) => state === 'unconfirmed');
    for (const group of groupBy(doubtful, (claim) => claim.group).values()) {
      void this.resubmit(uplink, group);
    }
  }

  expire(): void {
    const now = this.parts.now();
    this.release((claim) => claim.expiresAt <= now);
  }

  private pass(claims: OwnClaim[]): Gated<ClaimDraft>[] {
    return passClaims(claims, { paused: this.paused, offset: this.parts.uplink?.offset ?? 0 });
  }

  private relay(): Uplink | undefined {
    return this.parts.uplink?.connected && !this.paused ? this.parts.uplink : undefined;
  }

  private enter(claim: KeptClaim): void {
    this.claims.set(claim.id, { ...claim, ...this.parts.self, state: 'unconfirmed' });
  }

  /** With a relay at hand, only what it may not have heard of is decided here. */
  private known(onlyUnconfirmed: boolean): Claim[] {
    const now = this.parts.now();
    const live = this.all.filter(({ expiresAt }) => expiresAt > now);
    return onlyUnconfirmed ? live.filter(({ state }) => state !== 'confirmed') : live;
  }

  private replicaConflicts(drafts: ClaimDraft[]): ClaimConflict[] {
    const now = this.parts.now();
    const others = [...this.parts.replica.claims.values()].filter((claim) => claim.expiresAt > now);
    return findConflicts(drafts, [...this.known(false), ...others], this.parts.self.machine);
  }

  private async submit(uplink: Uplink, claims: OwnClaim[]): Promise<ClaimConflict[]> {
    return (await uplink.request({ op: 'claim', claims: this.pass(claims) })).conflicts;
  }

  /** The relay's answer, or undefined if it gave none in time. */
  private async ask(
    uplink: Uplink,
    claims: OwnClaim[],
    patience: () => Promise<unknown>,
  ): Promise<ClaimConflict[] | undefined> {
    try {
      return await Promise.race([this.submit(uplink, claims), patience().then(() => undefined)]);
    } catch (error) {
      if (error instanceof Unsettled) return undefined;
      throw error;
    }
  }

  private grant(claims: OwnClaim[], state: 'confirmed' | 'unconfirmed'): void {
    const asked = claims.filter(({ id }) => this.claims.has(id));
    const granted = asked.map((claim) => ({ ...claim, state }));
    // A claim that a restart would lose is refused.
    const after = new Map([...this.claims, ...granted.map((claim) => [claim.id, claim] as const)]);
    this.parts.saveOrThrow(keptOf([...after.values()]));
    for (const claim of granted) this.claims.set(claim.id, claim);
    this.parts.listChanged();
    this.parts.changed();
  }

  private async resubmit(uplink: Uplink, claims: OwnClaim[]): Promise<void> {
    const { era } = this;
    for (const claim of claims) claim.state = 'submitted';
    const conclude = (state: OwnClaim['state']): void => {
      if (era !== this.era) return;
      for (const claim of claims) if (claim.state === 'submitted') claim.state = state;
      this.parts.changed();
    };
    const lose = (why: Refusal): void => {
      const lost = claims.filter(({ id }) => this.claims.has(id));
      if (lost.length > 0) this.parts.lost(lost, why);
      this.release((claim) => lost.some(({ id }) => id === claim.id));
    };
    try {
      const conflicts = await this.submit(uplink, claims);
      if (conflicts.length === 0) conclude('confirmed');
      else lose({ conflicts });
    } catch (error) {
      if (error instanceof Unsettled) conclude('unconfirmed');
      else lose({ failure: messageOf(error) });
    }
  }

  private save(): void {
    this.parts.save(keptOf(this.all));
    this.parts.listChanged();
    this.parts.changed();
  }
}

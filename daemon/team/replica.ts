/** What the relay has said about the rest of the team, kept so that no hook needs a round trip. */
import type { HolderPatch, PresenceUpdate } from '../../shared/presence.js';
import type { Claim, Member, RelayFrame } from '../../shared/protocol.js';
import type { ReadFrame } from '../../shared/read-frame.js';
import { isLive, Roster, type RosterChange, type RosterEntry } from '../../shared/roster.js';
import type { Problem } from '../../shared/status.js';
import { TIMING } from '../../shared/timing.js';
import { Awaited } from './awaited.js';
import { shiftClaim, shiftUpdate } from './relay-time.js';
import { relayWords } from './requests.js';

type Presence = Extract<RelayFrame, { type: 'presence' }>;

export interface Whereabouts {
  member: string;
  machine: string;
}

export class Replica {
  /** Also has this machine's own holders, which enter directly. */
  readonly roster = new Roster();
  /** Other machines' claims. */
  readonly claims = new Map<string, Claim>();
  members: Member[] = [];
  /** The mode that an admin recommends. */
  recommended: string | undefined;
  /** Why the relay can keep no claim or message just now. */
  storeProblem: Problem | undefined;
  /** While the relay is out of reach: the sessions that were live on other machines, and when. */
  lastSeen: { at: number; sessions: RosterEntry[] } | undefined;
  readonly awaited = new Awaited();
  private isSynced = false;
  private readonly online = new Set<string>();
  private readonly names = new Map<string, Whereabouts>();
  private readonly leftAt = new Map<string, number>();
  private readonly machines = new Map<string, Member['machines'][number]>();
  /** The machines, or the relay's own lists, of which something could not be read. */
  private readonly unread = new Set<string>();
  /** The machines of which all that they held was known at some time. */
  private readonly seen = new Set<string>();
  /** The others, where the relay does not know it either. */
  private readonly unseen = new Set<string>();
  /** Between `welcome` and `synced`: the machines that the relay has not mentioned yet. */
  private unmentioned = new Set<string>();

  constructor(private readonly self: string) {}

  isOnline(machine: string): boolean {
    return this.online.has(machine);
  }

  /** Whether all that the machine holds is known, so that a file missing from it was let go. */
  isInSight(machine: string): boolean {
    return this.isOnline(machine) && !this.unread.has(machine);
  }

  /** The same for a machine that may be offline, as of its last word. */
  knowsAllOf(machine: string): boolean {
    return !this.unseen.has(machine) && !this.unread.has(machine);
  }

  /** It then publishes neither its work nor its mode. One that is offline counts for as long as its work would. */
  isPaused(machine: string, now: number): boolean {
    const known = this.machines.get(machine);
    if (machine === this.self || known?.profile?.mode) return false;
    if (this.online.has(machine)) return true;
    return known?.profile !== undefined && now - this.lastSeenAt(known) < TIMING.unmergedKept;
  }

  get problems(): Problem[] {
    return Array.from(this.unread, (source) => ({
      message: `Runi cannot read all that ${this.names.get(source)?.member ?? 'the relay'} sends, so overlaps may be missed.`,
      fix: 'Upgrade Runi on this machine.',
    }));
  }

  /** A machine that was never in sight has no last state that could stand. */
  get gaps(): Problem[] {
    return [...this.unseen]
      .flatMap((machine) => this.names.get(machine) ?? [])
      .map(({ member, machine }) => ({
        message: `The relay does not know all that ${member} holds on ${machine}, so overlaps may be missed.`,
        fix: 'That ends when the machine connects again.',
      }));
  }

  whereabouts(machine: string): Whereabouts | undefined {
    return this.names.get(machine);
  }

  lastSeenAt(machine: Member['machines'][number]): number {
    return Math.max(machine.lastSeenAt, this.leftAt.get(machine.id) ?? 0);
  }

  setMembers(members: Member[]): void {
    this.members = members;
    this.names.clear();
    this.machines.clear();
    for (const { name: member, machines } of members) {
      for (const { id, name } of machines) this.names.set(id, { member, machine: name });
      for (const machine of machines) this.machines.set(machine.id, machine);
    }
    for (const machine of [...this.others(), ...this.online, ...this.leftAt.keys()]) {
      if (this.names.has(machine)) continue;
      this.roster.drop(machine);
      this.online.delete(machine);
      this.leftAt.delete(machine);
      this.unread.delete(machine);
    }
  }

  apply(frame: ReadFrame, offset: number, now: number): RosterChange[] {
    this.noteUnread(frame);
    switch (frame.type) {
      case 'profile':
        Object.assign(this.machines.get(frame.machine) ?? {}, { profile: frame.profile });
        return [];
      case 'workspace':
        this.recommended = frame.mode;
        return [];
      case 'health':
        this.storeProblem = frame.problem && {
          message: relayWords(frame.problem.message),
          fix: relayWords(frame.problem.fix),
        };
        return [];
      case 'welcome':
        this.unread.clear();
        this.unseen.clear();
        this.unmentioned = new Set(this.others());
        return [];
      case 'synced':
        for (const machine of this.unmentioned) this.roster.drop(machine);
        this.isSynced = true;
        this.lastSeen = undefined;
        this.awaited.reconnected(now, (id) => this.machines.get(id)?.lastSeenAt ?? 0);
        return [];
      case 'presence':
        return this.applyPresence(frame, offset, now).filter(
          ({ left }) => !frame.partial || left !== 'unknown',
        );
      case 'offline':
        this.setOffline(frame.machine, now);
        this.roster.drop(frame.machine, isLive);
        return [];
      case 'claims':
        if (frame.full) this.claims.clear();
        for (const id of frame.removed) this.claims.delete(id);
        for (const claim of frame.added) {
          // One of this machine's may have been another's until it was handed over.
          if (claim.machine === this.self) this.claims.delete(claim.id);
          else this.claims.set(claim.id, shiftClaim(claim, -offset));
        }
        return [];
      default:
        return [];
    }
  }

  /** Without a relay nobody else is known to be live. Their work and their claims stay. */
  loseSight(now: number, heardAt: number = now): void {
    this.storeProblem = undefined;
    if (this.isSynced) {
      const live = [...this.online].flatMap((id) => this.roster.ofMachine(id)).filter(isLive);
      // The roster changes its entries in place, and a prompt could no longer be withdrawn.
      const sessions = live.map((entry) => ({
        ...entry,
        info: { ...entry.info, prompt: undefined },
      }));
      this.lastSeen = { at: now, sessions };
      this.awaited.lost(sessions, heardAt);
    }
    this.isSynced = false;
    for (const machine of [...this.online]) {
      this.setOffline(machine, now);
      this.keepAsLastSeen(machine);
    }
  }

  expire(now: number): void {
    for (const claim of this.claims.values()) {
      if (claim.expiresAt <= now) this.claims.delete(claim.id);
    }
    for (const machine of this.unseen) {
      const lastSeenAt = this.machines.get(machine)?.lastSeenAt ?? 0;
      if (now - lastSeenAt > TIMING.unmergedKept) this.unseen.delete(machine);
    }
    for (const machine of this.others()) {
      if (this.online.has(machine)) continue;
      this.roster.drop(machine, ({ info }) => now - info.lastActiveAt > TIMING.unmergedKept);
    }
  }

  private noteUnread(frame: ReadFrame): void {
    const source = frame.type === 'presence' ? frame.machine : frame.type;
    const isWhole =
      frame.type === 'presence' ? frame.update.full : !('full' in frame) || frame.full;
    if (frame.partial) this.unread.add(source);
    else if (isWhole) this.unread.delete(source);
  }

  private applyPresence(frame: Presence, offset: number, now: number): RosterChange[] {
    const { machine, online, incomplete, update } = frame;
    if (machine === this.self) return [];
    this.unmentioned.delete(machine);
    if (online) {
      this.online.add(machine);
      this.awaited.returned(machine);
    } else this.setOffline(machine, now);
    const said = shiftUpdate(update, -offset);
    if (!incomplete) {
      this.seen.add(machine);
      this.unseen.delete(machine);
      return this.roster.apply(machine, said);
    }
    if (!this.seen.has(machine)) this.unseen.add(machine);
    this.keepAsLastSeen(machine);
    return this.roster.apply(machine, this.additionsIn(machine, said));
  }

  /** What the machine's sessions held becomes unmerged work, as the relay makes it when one leaves. */
  private keepAsLastSeen(machine: string): void {
    this.roster.drop(machine, (entry) => isLive(entry) && entry.files.size === 0);
    const live = this.roster.ofMachine(machine).filter(isLive);
    const holders = live.map(({ info: { prompt: _ofLiveOnly, ...info } }): HolderPatch => {
      return { info: { ...info, state: 'unmerged' }, files: [], released: [] };
    });
    this.roster.apply(machine, { full: false, holders, gone: [] });
  }

  /** Of a word that may leave things out, only what is not older than the roster's counts. */
  private additionsIn(machine: string, update: PresenceUpdate): PresenceUpdate {
    const holders = update.holders.filter(
      ({ info }) =>
        info.lastActiveAt >= (this.roster.get(machine, info.id)?.info.lastActiveAt ?? 0),
    );
    return { full: false, holders, gone: [] };
  }

  private setOffline(machine: string, now: number): void {
    if (this.online.delete(machine)) this.leftAt.set(machine, now);
  }

  private others(): string[] {
    return this.roster.machineIds.filter((machine) => machine !== this.self);
  }
}

/**
 * Everyone whose work this machine compares its own with, for some of its repositories: a team
 * behind a relay, or this machine alone. It has no timer and no I/O of its own.
 */

import { type Direct, readDirect } from '../../shared/direct.js';
import { type Reasons, updateBetween } from '../../shared/holders.js';
import type { Holder } from '../../shared/presence.js';
import type { Claim, Identity, Removal, Repository } from '../../shared/protocol.js';
import type { ReadFrame } from '../../shared/read-frame.js';
import type { Roster, RosterChange, RosterEntry } from '../../shared/roster.js';
import type { RelayState } from '../../shared/status.js';
import { SECOND } from '../../shared/timing.js';
import { Announcer } from './announcer.js';
import { ClaimBook, type ClaimBookParts, type KeptClaim } from './claim-book.js';
import type { Sendable } from './gate.js';
import { Mailbox, type Outcome } from './mailbox.js';
import { shiftClaim, shiftMember } from './relay-time.js';
import { Removals } from './removals.js';
import { Replica, type Whereabouts } from './replica.js';
import type { Agreement, Directory, Mail } from './stored.js';
import { type Credentials, type Surroundings, Uplink } from './uplink.js';

export interface Slot<T> {
  read(): T | undefined;
  write(data: T): void;
}

export interface WorkspaceEvents {
  rosterChanged(changes: RosterChange[]): void;
  repositoriesChanged(): void;
  claimsLost: ClaimBookParts['lost'];
  claimsChanged(): void;
  /** Another machine has given these to sessions here. */
  claimsHanded(workspace: Workspace, claims: Claim[]): void;
  heardDirect(workspace: Workspace, machine: string, direct: Direct): void;
  /** The relay has been reached, or lost. */
  reachChanged(workspace: Workspace): void;
  /** Anything that a status shows. */
  changed(): void;
  /** Something could not be saved. It is tried again. */
  failed(error: unknown): void;
}

export interface WorkspaceParts {
  identity: Identity;
  /** Absent for the machine alone. */
  relay?: Credentials;
  around: Surroundings;
  slots: {
    claims: Slot<KeptClaim[]>;
    mail: Slot<Mail>;
    directory: Slot<Directory>;
    removals: Slot<Removal[]>;
  };
  events: WorkspaceEvents;
}

export class Workspace {
  readonly identity: Identity;
  readonly url: string | undefined;
  readonly uplink: Uplink | undefined;
  readonly announcer: Announcer | undefined;
  readonly replica: Replica;
  readonly claims: ClaimBook;
  readonly mailbox: Mailbox;
  readonly removals: Removals;
  /** What the workspace tracks. Any member, or the relay, can add to it or alter an entry. */
  repositories: Repository[];
  /** What this machine's owner shares with it. Nothing that the relay says adds to these. */
  agreements: Agreement[];
  private own: ReadonlyMap<string, Holder> = new Map();
  private tidiedAt = 0;
  /** Frames whose effect the disk refused, by what they are about. */
  private readonly unsaved = new Map<string, () => void>();

  constructor(private readonly parts: WorkspaceParts) {
    const { identity, relay, around, slots, events } = parts;
    this.identity = identity;
    this.url = relay?.url;
    this.uplink =
      relay &&
      new Uplink(relay, around, { frame: (frame) => this.hear(frame), lost: () => this.lose() });
    this.announcer = this.uplink && new Announcer(this.uplink);
    this.replica = new Replica(identity.machine);
    const directory = slots.directory.read();
    this.replica.setMembers(directory?.members ?? []);
    this.repositories = directory?.repositories ?? [];
    this.agreements = directory?.agreements ?? [];

    const self = { machine: identity.machine, member: identity.member };
    const common = { self, uplink: this.uplink, now: around.now, changed: events.changed };
    this.claims = new ClaimBook({
      ...common,
      replica: this.replica,
      saved: slots.claims.read() ?? [],
      save: (claims) => this.insist('claims', () => slots.claims.write(claims)),
      saveOrThrow: (claims) => {
        slots.claims.write(claims);
        this.unsaved.delete('claims');
      },
      listChanged: events.claimsChanged,
      lost: events.claimsLost,
    });
    const hasOtherMachines = (): boolean =>
      this.replica.members.some(
        ({ name, machines }) => name === self.member && machines.length > 1,
      );
    this.mailbox = new Mailbox({ ...common, hasOtherMachines, slot: slots.mail });
    this.removals = new Removals(slots.removals.read() ?? [], () =>
      this.insist('removals', () => slots.removals.write(this.removals.all)),
    );
  }

  get roster(): Roster {
    return this.replica.roster;
  }

  /** Null for the machine alone. */
  get name(): string | null {
    return this.uplink ? this.identity.workspace : null;
  }

  get relayState(): RelayState {
    if (!this.uplink) return 'none';
    return this.uplink.connected ? 'connected' : 'offline';
  }

  get isAdmin(): boolean {
    return this.replica.members.some(({ name, admin }) => admin && name === this.identity.member);
  }

  isHere(machine: string): boolean {
    return machine === this.identity.machine;
  }

  ownEntry(id: string): RosterEntry | undefined {
    return this.roster.get(this.identity.machine, id);
  }

  whereabouts(machine: string): Whereabouts {
    const member = this.isHere(machine) ? this.identity.member : 'unknown';
    return this.replica.whereabouts(machine) ?? { member, machine: 'unknown' };
  }

  /** Whether a machine belongs to the team and nothing can be said of its sessions just now. */
  isOutOfSight(machine: string): boolean {
    if (this.isHere(machine) || this.replica.isInSight(machine)) return false;
    return this.replica.whereabouts(machine) !== undefined;
  }

  /** It has left or was removed, or has joined after the backup from which the relay was restored. */
  hasForgotten(machine: string): boolean {
    const isIt = ({ id }: { id: string }): boolean => id === machine;
    return (
      this.relayState === 'connected' &&
      !this.replica.members.some(({ machines }) => machines.some(isIt))
    );
  }

  isPaused(machine: string): boolean {
    return this.replica.isPaused(machine, this.parts.around.now());
  }

  /** The claims in a repository whose sessions are live. */
  liveClaims(repository: string, which: (claim: Claim) => boolean = () => true): Claim[] {
    const now = this.parts.around.now();
    const all = [...this.claims.granted, ...this.replica.claims.values()];
    return all
      .filter((claim) => claim.repository === repository && claim.expiresAt > now)
      .filter((claim) => which(claim) && this.roster.get(claim.machine, claim.holder));
  }

  /** Sets all of this machine's holders. They enter the roster whole, and the wire through the gate. */
  publish(holders: ReadonlyMap<string, Holder>, reasons: Reasons, paused: boolean): void {
    const update = updateBetween(this.own, holders, reasons);
    this.own = holders;
    this.announcer?.announce(holders, reasons, paused);
    this.claims.setPaused(paused);
    if (update) this.notify(this.roster.apply(this.identity.machine, update));
  }

  /** Throws, and changes nothing, if they cannot be saved. */
  setAgreements(agreements: Agreement[]): void {
    this.saveDirectory(agreements);
    this.agreements = agreements;
    this.parts.events.repositoriesChanged();
  }

  markRead(id: string, outcome: Outcome): void {
    this.insist(`read ${id}`, () => this.mailbox.markRead(id, outcome));
  }

  sendDirect(machine: string, direct: Sendable<Direct>): void {
    if (this.isHere(machine)) this.parts.events.heardDirect(this, machine, direct);
    else if (this.uplink?.connected)
      this.uplink.send({ type: 'direct', machine, body: JSON.stringify(direct) });
  }

  tick(): void {
    this.uplink?.tick();
    const now = this.parts.around.now();
    if (Math.abs(now - this.tidiedAt) < SECOND) return;
    this.tidiedAt = now;
    for (const [subject, attempt] of [...this.unsaved]) this.insist(subject, attempt);
    this.replica.expire(now);
    if (this.replica.awaited.expire(now)) this.parts.events.changed();
    this.claims.expire();
    this.claims.settle();
    this.insist('old messages', () => this.mailbox.expire());
    this.mailbox.settle();
    this.repeatRemovals();
  }

  repeatRemovals(): void {
    if (this.uplink?.connected && this.isAdmin) this.removals.repeat(this.uplink);
  }

  private hear(frame: ReadFrame): void {
    const offset = this.uplink?.offset ?? 0;
    const changes = this.replica.apply(frame, offset, this.parts.around.now());
    switch (frame.type) {
      case 'welcome':
        this.announcer?.restart();
        break;
      case 'removal':
        this.removals.hear(frame.removal);
        return;
      case 'synced':
        this.repeatRemovals();
        this.claims.settle();
        this.mailbox.settle();
        this.parts.events.reachChanged(this);
        break;
      case 'direct': {
        const direct = readDirect(frame.body);
        if (direct) this.parts.events.heardDirect(this, frame.machine, direct);
        return;
      }
      case 'branch-messages':
        this.mailbox.offer(frame.messages);
        break;
      case 'workspace':
        this.setDirectory(frame, offset);
        break;
      case 'claims': {
        this.claims.doubtThese(frame.removed);
        // A hand-over can go through after its request has been given up.
        const given = frame.added.filter((claim) => claim.handedBy && !this.isHere(claim.machine));
        if (!frame.full) this.claims.release(({ id }) => given.some((claim) => claim.id === id));
        const handed = frame.added.filter((claim) => claim.handedBy && this.isHere(claim.machine));
        if (handed.length > 0)
          this.parts.events.claimsHanded(
            this,
            handed.map((claim) => shiftClaim(claim, -offset)),
          );
        break;
      }
      case 'message': {
        const message = { ...frame.message, sentAt: Math.max(0, frame.message.sentAt - offset) };
        this.insist(`message ${message.id}`, () => this.mailbox.receive(message));
        break;
      }
      case 'receipt':
        this.insist(`receipt ${frame.id}`, () => this.mailbox.record(frame.id, frame.state));
        break;
    }
    this.notify(changes);
  }

  private setDirectory(frame: ReadFrame & { type: 'workspace' }, offset: number): void {
    const { repositories } = frame;
    const members = frame.members.map((member) => shiftMember(member, -offset));
    const differ = JSON.stringify(repositories) !== JSON.stringify(this.repositories);
    this.replica.setMembers(members);
    this.repositories = repositories;
    // A repository that is untracked, and later tracked again, is offered afresh.
    const tracked = new Set(repositories.map(({ id }) => id));
    if (!frame.partial) this.agreements = this.agreements.filter(({ id }) => tracked.has(id));
    this.insist('directory', () => this.saveDirectory(this.agreements));
    if (differ) this.parts.events.repositoriesChanged();
  }

  private saveDirectory(agreements: Agreement[]): void {
    const { replica, repositories } = this;
    this.parts.slots.directory.write({ members: replica.members, repositories, agreements });
  }

  private lose(): void {
    this.replica.loseSight(this.parts.around.now(), this.uplink?.heardAt);
    this.claims.doubt();
    this.mailbox.disconnected();
    this.removals.disconnected();
    if (!this.uplink?.closed) this.parts.events.reachChanged(this);
    this.parts.events.changed();
  }

  private notify(changes: RosterChange[]): void {
    if (changes.length > 0) this.parts.events.rosterChanged(changes);
    this.parts.events.changed();
  }

  /** Runs something that writes to the disk, and again every second for as long as that fails. */
  private insist(subject: string, attempt: () => void): void {
    try {
      attempt();
      this.unsaved.delete(subject);
    } catch (error) {
      this.unsaved.set(subject, attempt);
      this.parts.events.failed(error);
    }
  }
}

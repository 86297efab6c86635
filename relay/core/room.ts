import { claimsWanted } from '../../shared/direct.js';
import type { RuniError } from '../../shared/errors.js';
import type { PresenceUpdate } from '../../shared/presence.js';
import type { DaemonFrame, Identity, RelayRequest } from '../../shared/protocol.js';
import { copied, replaced, revoked, TryLater } from '../errors.js';
import { RELAY_TIMING } from '../limits.js';
import { expireClaims } from '../rules/claims.js';
import { join } from '../rules/invites.js';
import { assignMessages, messagesToAssign } from '../rules/messages.js';
import { type Circumstances, decideRequest } from '../rules/requests.js';
import { recordSignIn, signOutAbandoned } from '../rules/sign-ins.js';
import { sweep } from '../rules/sweep.js';
import type { Caller, Edit, Workspace } from '../rules/workspace.js';
import { hashOf } from '../secrets.js';
import { Attendance, type Client } from './attendance.js';
import type { Context } from './context.js';
import { Ledger } from './ledger.js';
import { News } from './news.js';
import { Peers } from './peers.js';
import { Reactions } from './reactions.js';
import { Roster } from './roster.js';

const AUDITED = new Set<RelayRequest['op']>([
  'track',
  'untrack',
  'invite',
  'remove',
  'revoke',
  'repeat-removal',
  'recommend',
  'leave',
]);

/** One workspace on one relay. */
export class Room {
  readonly attendance: Attendance;
  private readonly ledger: Ledger;
  private readonly state: Workspace;
  private readonly roster: Roster;
  private readonly news: News;
  private readonly peers: Peers | undefined;
  private readonly reactions: Reactions;
  private sweptAt = 0;

  constructor(
    private readonly context: Context,
    id: string,
    startedAt: number,
  ) {
    this.ledger = new Ledger(context, id, {
      changed: (changes) => {
        this.reactions.to(changes);
        this.news.tell(changes);
      },
      wrote: () => this.peers?.announceWrite(),
      reloaded: () => {
        this.attendance.restartAbsences();
        this.dismissAll(new TryLater("The relay's store restarted."));
      },
    });
    this.state = this.ledger.state;
    this.attendance = new Attendance(context, this.state, startedAt);
    this.roster = new Roster(context, this.state, this.attendance);
    this.news = new News(this.state, this.attendance, this.roster);
    const parts = { ledger: this.ledger, attendance: this.attendance, roster: this.roster };
    this.peers = context.bus && new Peers(context, context.bus, id, parts);
    this.reactions = new Reactions(context.id, this.attendance, this.roster, this.peers);
  }

  /** False if there is no such workspace. */
  async open(): Promise<boolean> {
    await this.ledger.catchUp();
    if (!this.state.workspace.get('self')) return false;
    await this.peers?.start();
    return true;
  }

  close(): void {
    this.peers?.stop();
  }

  get isIdle(): boolean {
    return this.attendance.here.size === 0 && this.roster.absenteesWithUnsavedWork.length === 0;
  }

  async join(code: string, name: string): Promise<{ identity: Identity; token: string }> {
    const joined = await this.ledger.transact((edit) => join(edit, code, name));
    const { workspace, member, machine } = joined.identity;
    this.context.log?.info({ workspace, member, machine }, 'a machine joined');
    return joined;
  }

  async signIn(
    { token, profile, host }: DaemonFrame & { type: 'hello' },
    client: Client,
    admitted: (caller: Caller, greeting: Buffer[]) => void,
  ): Promise<void> {
    const admit = ({ caller, signIn }: { caller: Caller; signIn: number }): void => {
      if (!client.isOpen) return;
      const earlier = this.attendance.here.get(caller.machine);
      this.attendance.here.set(caller.machine, { client, signIn });
      admitted(caller, this.news.greeting(caller, this.context.now(), this.context.health.problem));
      earlier?.client.refuse(replaced());
    };
    const record = (edit: Edit): { caller: Caller; signIn: number } => {
      const caller = this.authenticate(token);
      const isElsewhere = this.state.signIns.get(caller.machine)?.host !== host?.id;
      if (host?.moved && isElsewhere && this.attendance.isConnected(caller.machine)) throw copied();
      const said = { profile, host: host?.id };
      return { caller, signIn: recordSignIn(edit, this.context.id, caller.machine, said) };
    };
    await this.peers?.heard;
    this.checkLease();
    try {
      await this.ledger.transact(record, admit);
    } catch (error) {
      // A lone relay has nobody to tell of the sign-in, so it goes on serving with a full disk.
      if (this.peers || !(error instanceof TryLater)) throw error;
      admit({ caller: this.authenticate(token), signIn: this.context.now() });
    }
  }

  /** The close of a connection that has been replaced changes nothing. */
  depart(machine: string, client: Client): void {
    if (!this.attendance.has(machine, client)) return;
    this.attendance.remove(machine);
    this.roster.keepWorkOf(machine);
    this.roster.dropIfAbsent(machine);
    // Other relays hear of it at once. If the store fails, the next tick writes it.
    if (this.peers) void this.writeDown().catch(() => {});
  }

  dismissAll(reason: RuniError): void {
    for (const machine of this.attendance.dismissAll(reason)) {
      this.roster.keepWorkOf(machine);
      this.roster.dropIfAbsent(machine);
    }
  }

  checkLease(): void {
    if (this.attendance.hasLostLease) this.dismissAll(new TryLater('The relay lost its store.'));
  }

  async publish({ machine, member }: Caller, update: PresenceUpdate): Promise<void> {
    const signIn = this.attendance.here.get(machine)?.signIn;
    if (signIn === undefined) return;
    const shared = this.roster.publish(machine, signIn, update);
    this.peers?.announcePresence(machine, shared);
    const { circumstances } = this;
    if (messagesToAssign(this.state, member, circumstances.isConnected).length === 0) return;
    // On a failure the messages go on waiting, and the next tick tries again.
    await this.ledger
      .transact((edit) => assignMessages(edit, member, circumstances))
      .catch(() => {});
  }

  passDirect(from: string, to: string, body: string): void {
    if (this.attendance.signInElsewhere(to) !== undefined) this.peers?.passDirect(from, to, body);
    else this.attendance.sendTo(to, { type: 'direct', machine: from, body });
  }

  async decide(caller: Caller, client: Client, request: RelayRequest): Promise<unknown> {
    // Frames are handled in order, so there is nothing to wait for, even with the store away.
    if (request.op === 'sync') return {};
    const result = await this.ledger.transact((edit) => {
      // A replaced connection's `retain` would release what the new one has claimed since.
      if (!this.attendance.has(caller.machine, client)) throw replaced();
      const answer = decideRequest(edit, caller, request, this.circumstances);
      client.charge(this.context.now() - edit.now);
      return answer;
    });
    if (request.op === 'claim' && 'conflicts' in result) {
      for (const [owner, body] of claimsWanted(request.claims[0]?.holder ?? '', result.conflicts)) {
        if (owner !== caller.machine) this.passDirect(caller.machine, owner, JSON.stringify(body));
      }
    }
    if (AUDITED.has(request.op)) {
      const workspace = this.circumstances.workspaceName;
      this.context.log?.info({ workspace, ...caller, request }, 'changed the workspace');
    }
    return result;
  }

  /** What must happen on time even while the store does not answer. */
  watch(now: number): void {
    this.checkLease();
    this.attendance.dismissSuperseded();
    for (const machine of this.roster.online.keys()) this.roster.dropIfAbsent(machine);
    this.roster.dropSnapshots();
    this.peers?.tick(now);
  }

  /** Writes what is due, which also catches up with whatever else was written. */
  async keepHouse(): Promise<void> {
    await this.writeDown();
    const { circumstances } = this;
    await this.ledger.transact((edit) => {
      expireClaims(edit);
      for (const member of this.state.members.all.keys())
        assignMessages(edit, member, circumstances);
    });
    if (this.context.now() - this.sweptAt < RELAY_TIMING.sweep) return;
    await this.ledger.transact((edit) => signOutAbandoned(edit, this.context.id));
    await this.ledger.transact((edit) => sweep(edit, circumstances.absence));
    this.sweptAt = this.context.now();
  }

  private async writeDown(): Promise<void> {
    const write = (edit: Edit): (() => void) => {
      edit.lazy = true;
      this.attendance.record(edit, (machine) => this.roster.isSavingWorkLeftBy(machine));
      return this.roster.save(edit);
    };
    await this.ledger.transact(write, (markSaved) => markSaved());
  }

  private get circumstances(): Circumstances {
    return {
      workspaceName: this.state.workspace.get('self')?.name ?? '',
      absence: (machine) => this.attendance.absence(machine),
      isConnected: (machine) => this.attendance.isConnected(machine),
      liveHolders: (machine) => this.roster.liveHolders(machine),
    };
  }

  private authenticate(token: string): Caller {
    const [machine] = this.state.machines.by('tokenHash', hashOf(token)).values();
    if (!machine) throw revoked();
    return { member: machine.member, machine: machine.id };
  }
}

import type { RuniError } from '../../shared/errors.js';
import type { RelayFrame } from '../../shared/protocol.js';
import { replaced } from '../errors.js';
import { RELAY_TIMING } from '../limits.js';
import { liveSignIn, recordedSeenAt, recordSignOut, renewLease } from '../rules/sign-ins.js';
import type { Edit, Workspace } from '../rules/workspace.js';
import type { Context } from './context.js';
import { encode } from './encode.js';

/** A connection, as its workspace sees it. */
export interface Client {
  readonly isOpen: boolean;
  send(frames: Buffer[]): void;
  refuse(reason: RuniError): void;
  /** Counts the time that its request took to decide against its rate. */
  charge(milliseconds: number): void;
}

/** Which of a workspace's machines are connected to this relay, and when the others were seen. */
export class Attendance {
  readonly here = new Map<string, { client: Client; signIn: number }>();
  /** The store has these too, but later, and not while its disk is full. */
  private readonly leftAt = new Map<string, number>();
  /** Nobody is counted absent for the time in which this relay could not have served them. */
  private servingSince: number;

  constructor(
    private readonly context: Context,
    private readonly state: Workspace,
    startedAt: number,
  ) {
    this.servingSince = startedAt;
  }

  has(machine: string, client: Client): boolean {
    return this.here.get(machine)?.client === client;
  }

  remove(machine: string): void {
    this.here.delete(machine);
    this.leftAt.set(machine, this.context.now());
  }

  /** Everyone is gone before anyone is told, so that they do not each hear of all the others. */
  dismissAll(reason: RuniError): string[] {
    const dismissed = [...this.here];
    for (const [machine] of dismissed) this.remove(machine);
    for (const [, { client }] of dismissed) client.refuse(reason);
    return dismissed.map(([machine]) => machine);
  }

  /** A later sign-in that was recorded and then failed leaves a connection that other relays ignore. */
  dismissSuperseded(): void {
    for (const [machine, { client, signIn }] of this.here) {
      if (signIn < (this.state.signIns.get(machine)?.number ?? 0)) client.refuse(replaced());
    }
  }

  sendTo(machine: string, frame: RelayFrame): void {
    this.here.get(machine)?.client.send(encode(frame));
  }

  broadcast(frame: RelayFrame, except?: string): void {
    let frames: Buffer[] | undefined;
    for (const [machine, { client }] of this.here) {
      if (machine === except) continue;
      frames ??= encode(frame);
      client.send(frames);
    }
  }

  /** The sign-in's number, if the machine is connected to another relay that is alive. */
  signInElsewhere(machine: string): number | undefined {
    const { bus, id, now } = this.context;
    if (!bus || this.state.signIns.get(machine)?.relay === id) return undefined;
    return liveSignIn(this.state, machine, now());
  }

  isConnected(machine: string): boolean {
    return this.here.has(machine) || this.signInElsewhere(machine) !== undefined;
  }

  lastSeenAt(machine: string): number {
    if (this.isConnected(machine)) return this.context.now();
    return Math.max(this.leftAt.get(machine) ?? 0, recordedSeenAt(this.state, machine));
  }

  absence(machine: string): number {
    return this.context.now() - Math.max(this.servingSince, this.lastSeenAt(machine));
  }

  restartAbsences(): void {
    this.servingSince = this.context.now();
  }

  /** Other relays may by now take this one for dead. */
  get hasLostLease(): boolean {
    return (
      this.context.bus !== undefined && this.here.size > 0 && this.leaseAge > RELAY_TIMING.lease
    );
  }

  /** Renews the lease when it is due, and writes down who has left. */
  record(edit: Edit, isWorkSaved: (machine: string) => boolean): void {
    const { id, bus } = this.context;
    // A lone relay's lease only dates its machines' last visit after a crash.
    const renewal = bus ? RELAY_TIMING.leaseRenewal : RELAY_TIMING.sweep;
    if (this.here.size > 0 && this.leaseAge >= renewal) renewLease(edit, id);
    for (const machine of this.state.signIns.by('relay', id).keys()) {
      if (this.here.has(machine)) continue;
      recordSignOut(edit, machine, this.leftAt.get(machine) ?? edit.now, isWorkSaved(machine));
    }
  }

  forget(machine: string): void {
    this.here.delete(machine);
    this.leftAt.delete(machine);
  }

  private get leaseAge(): number {
    return this.context.now() - (this.state.leases.get(this.context.id)?.renewedAt ?? 0);
  }
}

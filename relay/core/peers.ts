import type { PresenceUpdate } from '../../shared/presence.js';
import { RELAY_TIMING } from '../limits.js';
import type { Bus } from '../store/store.js';
import type { Attendance } from './attendance.js';
import type { Context } from './context.js';
import type { Ledger } from './ledger.js';
import type { Roster } from './roster.js';

/** Only relays that read the store's format get this far. Each passes over kinds that it lacks. */
type Note =
  | { kind: 'wrote'; revision: number }
  | { kind: 'presence'; machine: string; signIn: number; version: number; update: PresenceUpdate }
  /** Shows up a lost update that no later one would. */
  | { kind: 'roll'; machines: [machine: string, signIn: number, version: number][] }
  | { kind: 'ask'; machines: string[] }
  | { kind: 'direct'; from: string; to: string; body: string };

interface Parts {
  ledger: Ledger;
  attendance: Attendance;
  roster: Roster;
}

/**
 * One workspace's talk with the other relays. The store says who is connected where; the bus only
 * makes news fast and carries presence, and whatever it loses is asked for again.
 */
export class Peers {
  /** Settles once the other relays have said what their machines hold, or have had their time. */
  readonly heard: Promise<void>;
  private stopWaiting: () => void = () => {};
  private readonly openedAt: number;
  private rolledAt = 0;
  private readonly asked = new Set<string>();
  private queue: Promise<void> = Promise.resolve();

  constructor(
    private readonly context: Context,
    private readonly bus: Bus,
    private readonly workspace: string,
    private readonly parts: Parts,
  ) {
    this.openedAt = context.now();
    this.heard = new Promise((resolve) => {
      this.stopWaiting = resolve;
    });
  }

  async start(): Promise<void> {
    await this.bus.subscribe(this.workspace, (text) => {
      if (text.startsWith(this.context.id)) return;
      // In order, since presence may depend on the write that was announced before it. A failure
      // is the store's, and the next tick reports it and catches up.
      this.queue = this.queue.then(() => this.hear(text)).catch(() => {});
    });
    await this.parts.ledger.catchUp();
    this.askForMissing();
  }

  stop(): void {
    this.bus.unsubscribe(this.workspace);
    this.stopWaiting();
  }

  announceWrite(): void {
    this.say({ kind: 'wrote', revision: this.parts.ledger.revision ?? 0 });
  }

  /** Passes on an update, or else everything, of a machine that is connected here. */
  announcePresence(machine: string, update?: PresenceUpdate): void {
    const presence = this.parts.roster.online.get(machine);
    if (!presence || presence.signIn !== this.parts.attendance.here.get(machine)?.signIn) return;
    const { signIn, version } = presence;
    const said = update ?? presence.fullUpdate;
    this.say({ kind: 'presence', machine, signIn, version, update: said });
  }

  passDirect(from: string, to: string, body: string): void {
    this.say({ kind: 'direct', from, to, body });
  }

  tick(now: number): void {
    const { attendance, roster } = this.parts;
    if (now - this.openedAt >= RELAY_TIMING.peerAnswer) this.stopWaiting();
    this.asked.clear();
    this.askForMissing();
    if (now - this.rolledAt < RELAY_TIMING.leaseRenewal || attendance.here.size === 0) return;
    this.rolledAt = now;
    const own = [...roster.online.values()].filter(({ machine }) => attendance.here.has(machine));
    this.say({
      kind: 'roll',
      machines: own.map(({ machine, signIn, version }) => [machine, signIn, version]),
    });
  }

  private say(note: Note): void {
    this.bus.publish(this.workspace, `${this.context.id} ${JSON.stringify(note)}`);
  }

  private async hear(text: string): Promise<void> {
    const note: Note = JSON.parse(text.slice(text.indexOf(' ')));
    const { ledger } = this.parts;
    switch (note.kind) {
      case 'wrote':
        if (note.revision > (ledger.revision ?? 0)) await ledger.catchUp();
        return;
      case 'presence':
        return this.hearPresence(note);
      case 'roll':
        return this.ask(
          note.machines
            .filter(([machine, signIn, version]) => this.versionOf(machine, signIn) < version)
            .map(([machine]) => machine),
        );
      case 'direct':
        return this.parts.attendance.sendTo(note.to, {
          type: 'direct',
          machine: note.from,
          body: note.body,
        });
      case 'ask':
        for (const machine of note.machines) this.announcePresence(machine);
        return;
    }
  }

  private hearPresence({ machine, signIn, version, update }: Note & { kind: 'presence' }): void {
    const known = this.versionOf(machine, signIn);
    if (signIn !== this.parts.attendance.signInElsewhere(machine) || version <= known) return;
    if (!update.full && version !== known + 1) {
      this.ask([machine]);
      return;
    }
    this.parts.roster.mirror(machine, signIn, version, update);
    if (this.asked.delete(machine) && this.asked.size === 0) this.stopWaiting();
  }

  private versionOf(machine: string, signIn: number): number {
    const presence = this.parts.roster.online.get(machine);
    return presence?.signIn === signIn ? presence.version : 0;
  }

  private askForMissing(): void {
    const missing = [...this.parts.ledger.state.signIns.all.keys()].filter((machine) => {
      const signIn = this.parts.attendance.signInElsewhere(machine);
      return signIn !== undefined && this.versionOf(machine, signIn) === 0;
    });
    if (missing.length === 0) this.stopWaiting();
    this.ask(missing);
  }

  /** At most once a tick for each machine, since the answer is all that it holds. */
  private ask(wanted: string[]): void {
    const machines = wanted.filter((machine) => !this.asked.has(machine));
    for (const machine of machines) this.asked.add(machine);
    if (machines.length > 0) this.say({ kind: 'ask', machines });
  }
}

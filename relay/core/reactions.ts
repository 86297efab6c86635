import { replaced, revoked } from '../errors.js';
import type { Attendance } from './attendance.js';
import type { Change } from './ledger.js';
import type { Peers } from './peers.js';
import type { Roster } from './roster.js';

/** What changed records mean for connections and presence, whichever relay wrote them. */
export class Reactions {
  constructor(
    private readonly relay: string,
    private readonly attendance: Attendance,
    private readonly roster: Roster,
    private readonly peers: Peers | undefined,
  ) {}

  to(changes: Change[]): void {
    for (const { table, id, after } of changes) {
      if (table === 'machines' && !after) this.expel(id);
      if (table === 'signIns' && after && after.relay !== this.relay)
        this.handOver(id, after.number);
    }
    for (const { table, id, after } of changes) {
      if (table === 'signIns' && !after?.relay) this.roster.dropIfAbsent(id);
      if (table === 'repositories' && !after) this.withdrawRepository(id);
    }
  }

  private expel(machine: string): void {
    const client = this.attendance.here.get(machine)?.client;
    this.attendance.forget(machine);
    client?.refuse(revoked());
    this.roster.disown(machine);
    this.roster.dropIfAbsent(machine);
  }

  /** The machine has had a later connection at another relay, which may even be over by now. */
  private handOver(machine: string, signIn: number): void {
    this.roster.disown(machine, signIn);
    const here = this.attendance.here.get(machine);
    if (here && here.signIn < signIn) here.client.refuse(replaced());
  }

  /** Each relay withdraws the holders of its own machines, so presence keeps its one writer. */
  private withdrawRepository(repository: string): void {
    for (const [machine, { signIn }] of this.attendance.here) {
      const presence = this.roster.online.get(machine);
      if (presence?.signIn !== signIn) continue;
      const gone = presence.infos
        .filter((info) => info.repository === repository)
        .map(({ id }) => ({ id, reason: 'withdrawn' as const }));
      if (gone.length === 0) continue;
      const update = this.roster.publish(machine, signIn, { full: false, holders: [], gone });
      this.peers?.announcePresence(machine, update);
    }
    for (const machine of this.roster.absenteesWithUnsavedWork) {
      this.roster.announceWorkLeftBy(machine);
    }
  }
}

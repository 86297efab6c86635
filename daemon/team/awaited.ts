/** The machines that an outage cut off along with this one. They work on, and each reconnects in its own time. */

import type { RosterEntry } from '../../shared/roster.js';
import { TIMING } from '../../shared/timing.js';

/** A relay notices a silent machine this much later than this one may have last heard from it. */
const SAME_OUTAGE = TIMING.offlineAfter + TIMING.heartbeat;
/** By then a machine that still runs has tried again. */
const BACK_WITHIN = TIMING.reconnectMax + TIMING.hello;

interface CutOff {
  machine: string;
  repository: string;
  at: number;
}

export class Awaited {
  private all: CutOff[] = [];
  /** When this machine got the relay back, for as long as it has it. */
  private since: number | undefined;

  /** `sessions` were live when the relay was last heard from, at `at`. */
  lost(sessions: RosterEntry[], at: number): void {
    this.all.push(
      ...sessions.map(({ machine, info }) => ({ machine, repository: info.repository, at })),
    );
    this.since = undefined;
  }

  /** One that the relay saw later has left by itself, as while this machine slept. */
  reconnected(now: number, lastSeenAt: (machine: string) => number): void {
    this.all = this.all.filter(({ machine, at }) => lastSeenAt(machine) <= at + SAME_OUTAGE);
    this.since = now;
  }

  returned(machine: string): void {
    this.all = this.all.filter((one) => one.machine !== machine);
  }

  /** Returns whether the wait has ended just now. */
  expire(now: number): boolean {
    if (this.all.length === 0 || Math.abs(now - (this.since ?? now)) < BACK_WITHIN) return false;
    this.all = [];
    return true;
  }

  /** None during the outage, which is stated itself. */
  machinesIn(repository: string): string[] {
    if (this.since === undefined) return [];
    return this.all.filter((one) => one.repository === repository).map(({ machine }) => machine);
  }
}

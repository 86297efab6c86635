/**
 * Who is connected where. A machine's seat names its latest connection and that connection's
 * relay, and the relay's lease vouches for all its seats at once.
 */
import type { Profile } from '../../shared/protocol.js';
import { TIMING } from '../../shared/timing.js';
import type { Row } from './records.js';
import type { Edit, Workspace } from './workspace.js';

/** Returns the seat's number, which rises even if the store has lost its last writes. */
export function takeSeat(
  edit: Edit,
  relay: string,
  machine: string,
  said: Pick<Row<'seats'>, 'profile' | 'host'>,
): number {
  const { state, now } = edit;
  const number = Math.max(now, (state.seats.get(machine)?.number ?? 0) + 1);
  edit.put('seats', machine, { number, relay, seenAt: now, ...said });
  renewLease(edit, relay);
  edit.lazy = true;
  return number;
}

export function describeMachine(edit: Edit, machine: string, profile: Profile): void {
  const seat = edit.state.seats.get(machine);
  if (seat) edit.put('seats', machine, { ...seat, profile });
  edit.lazy = true;
}

export function renewLease(edit: Edit, relay: string): void {
  edit.put('leases', relay, { renewedAt: edit.now });
}

export function vacateSeat(edit: Edit, machine: string, seenAt: number): void {
  const seat = edit.state.seats.get(machine);
  if (!seat) return;
  const { relay: _vacated, ...rest } = seat;
  edit.put('seats', machine, { ...rest, seenAt: Math.max(seenAt, seat.seenAt) });
}

/** Clears up after relays that have stopped serving this workspace, with or without a goodbye. */
export function vacateAbandonedSeats(edit: Edit, self: string): void {
  const { state, now } = edit;
  for (const [relay, { renewedAt }] of state.leases.all) {
    if (relay === self || now - renewedAt <= TIMING.absentClaimGrace) continue;
    edit.delete('leases', relay);
    for (const machine of state.seats.by('relay', relay).keys()) {
      vacateSeat(edit, machine, renewedAt);
    }
  }
}

/** The last moment at which the records show the machine connected. */
export function recordedSeenAt(state: Workspace, machine: string): number {
  const seat = state.seats.get(machine);
  if (!seat) return state.machines.get(machine)?.joinedAt ?? 0;
  return state.leases.get(seat.relay ?? '')?.renewedAt ?? seat.seenAt;
}

/** The number of the machine's seat, if a relay that is alive has its connection. */
export function liveSeat(state: Workspace, machine: string, now: number): number | undefined {
  const seat = state.seats.get(machine);
  const lease = state.leases.get(seat?.relay ?? '');
  return lease && now - lease.renewedAt < TIMING.offlineAfter ? seat?.number : undefined;
}

/**
 * Who is connected where. The record of a machine's latest sign-in names the relay that has the
 * connection, and that relay's lease vouches for all its machines at once.
 */
import type { Profile } from '../../shared/protocol.js';
import { TIMING } from '../../shared/timing.js';
import type { Row } from './records.js';
import type { Edit, Workspace } from './workspace.js';

/** Returns the sign-in's number, which rises even if the store has lost its last writes. */
export function recordSignIn(
  edit: Edit,
  relay: string,
  machine: string,
  said: Pick<Row<'signIns'>, 'profile' | 'host'>,
): number {
  const { state, now } = edit;
  const number = Math.max(now, (state.signIns.get(machine)?.number ?? 0) + 1);
  edit.put('signIns', machine, { number, relay, seenAt: now, ...said });
  renewLease(edit, relay);
  edit.lazy = true;
  return number;
}

export function describeMachine(edit: Edit, machine: string, profile: Profile): void {
  const signIn = edit.state.signIns.get(machine);
  if (signIn) edit.put('signIns', machine, { ...signIn, profile });
  edit.lazy = true;
}

export function renewLease(edit: Edit, relay: string): void {
  edit.put('leases', relay, { renewedAt: edit.now });
}

export function recordSignOut(
  edit: Edit,
  machine: string,
  seenAt: number,
  isWorkSaved: boolean,
): void {
  const signIn = edit.state.signIns.get(machine);
  if (!signIn) return;
  const { relay: _left, ...rest } = signIn;
  edit.put('signIns', machine, {
    ...rest,
    seenAt: Math.max(seenAt, signIn.seenAt),
    ...(isWorkSaved && { workSaved: true }),
  });
}

/** Clears up after relays that have stopped serving this workspace, with or without a goodbye. */
export function signOutAbandoned(edit: Edit, self: string): void {
  const { state, now } = edit;
  for (const [relay, { renewedAt }] of state.leases.all) {
    if (relay === self || now - renewedAt <= TIMING.absentClaimGrace) continue;
    edit.delete('leases', relay);
    for (const machine of state.signIns.by('relay', relay).keys()) {
      recordSignOut(edit, machine, renewedAt, false);
    }
  }
}

/** The last moment at which the records show the machine connected. */
export function recordedSeenAt(state: Workspace, machine: string): number {
  const signIn = state.signIns.get(machine);
  if (!signIn) return state.machines.get(machine)?.joinedAt ?? 0;
  return state.leases.get(signIn.relay ?? '')?.renewedAt ?? signIn.seenAt;
}

/** The number of the machine's sign-in, if a relay that is alive has its connection. */
export function liveSignIn(state: Workspace, machine: string, now: number): number | undefined {
  const signIn = state.signIns.get(machine);
  const lease = state.leases.get(signIn?.relay ?? '');
  return lease && now - lease.renewedAt < TIMING.offlineAfter ? signIn?.number : undefined;
}

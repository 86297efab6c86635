/** Times are on this machine's clock everywhere in the daemon, and on the relay's on the wire. */

import type { PresenceUpdate } from '../../shared/presence.js';
import type { Member } from '../../shared/protocol/entries.js';
import type { ClaimDraft } from '../../shared/protocol.js';

function shifted(time: number, offset: number): number {
  return Math.max(0, Math.round(time + offset));
}

export function shiftUpdate(update: PresenceUpdate, offset: number): PresenceUpdate {
  const holders = update.holders.map(({ info, files, released }) => ({
    info: { ...info, lastActiveAt: shifted(info.lastActiveAt, offset) },
    files: files.map((file) => ({
      ...file,
      since: shifted(file.since, offset),
      editedAt: shifted(file.editedAt, offset),
    })),
    released,
  }));
  return { ...update, holders };
}

export function shiftClaim<C extends ClaimDraft>(claim: C, offset: number): C {
  return { ...claim, expiresAt: shifted(claim.expiresAt, offset) };
}

export function shiftMember(member: Member, offset: number): Member {
  const shift = (at: number): number => shifted(at, offset);
  const machines = member.machines.map((one) => ({ ...one, lastSeenAt: shift(one.lastSeenAt) }));
  return { ...member, machines };
}

export const SECOND = 1_000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Every duration that the manual promises, in milliseconds. */
export const TIMING = {
  heartbeat: 10 * SECOND,
  /** Silence after which either end of a connection gives the other up. */
  offlineAfter: 30 * SECOND,
  hello: 10 * SECOND,
  reconnectMin: 250,
  reconnectMax: 30 * SECOND,
  /** After a refusal that only a person can mend, such as a relay that is too old. */
  reconnectRefused: 5 * MINUTE,
  relayRequest: 5 * SECOND,
  /** How long the relay must be out of reach before sessions hear of it. */
  lostSightAfter: MINUTE,
  /**
   * How long an absent machine's claims still refuse others. Longer than `offlineAfter`, so its
   * daemon has stopped calling them confirmed before the relay gives them away.
   */
  absentClaimGrace: MINUTE,
  sessionIdle: 8 * HOUR,
  /** For agents that send no end event from a process that serves many sessions. */
  sharedProcessIdle: 30 * MINUTE,
  manualIdle: 30 * MINUTE,
  claimDefault: 4 * HOUR,
  claimMax: 7 * DAY,
  /** A git command that runs for longer is a gap, and no answer waits for it. */
  gitStalls: 5 * SECOND,
  /** How long after git or a teammate has given no answer the question is asked again. */
  askAgainAfter: 15 * SECOND,
  /** The parser is dropped after this long without a file to read. */
  parserIdle: 5 * MINUTE,
  /** How long a removal made in mid-turn goes untold, and how long while its author still uses it. */
  removalSettles: 8 * SECOND,
  usedRemovalSettles: 5 * MINUTE,
  /** Of each command of a trial, unless the policy gives another. */
  trialTimeout: 10 * MINUTE,
  unmergedKept: 7 * DAY,
  /** A remote branch is work for this long after its last commit. */
  pushedKept: 14 * DAY,
  /** After each failure a fetch waits twice as long, up to this or to its own interval. */
  fetchBackoffMax: HOUR,
  messageKept: 7 * DAY,
  reportDefault: 7 * DAY,
  historyKept: 90 * DAY,
  inviteDefault: 7 * DAY,
} as const;

export function isoTime(time: number): string {
  return new Date(time).toISOString();
}

/** "40s", "2m", "3h", "5d". */
export function shortAge(milliseconds: number): string {
  const age = Math.max(0, milliseconds);
  if (age < MINUTE) return `${Math.floor(age / SECOND)}s`;
  if (age < HOUR) return `${Math.floor(age / MINUTE)}m`;
  if (age < DAY) return `${Math.floor(age / HOUR)}h`;
  return `${Math.floor(age / DAY)}d`;
}

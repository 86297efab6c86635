import { DAY, HOUR, MINUTE, SECOND } from '../shared/timing.js';

const KIBIBYTE = 1024;
const MEBIBYTE = 1024 * KIBIBYTE;

/** The limits that only a relay enforces. Those that daemons also know are in shared/limits.ts. */
export const RELAY_LIMITS = {
  /** Past this many connections that have said nothing, the oldest is closed. */
  strangers: 2_000,
  strangerFrameBytes: 4 * KIBIBYTE,
  /** A connection is read more slowly past this burst and rate. */
  frameBurst: 5_000,
  framesPerSecond: 500,
  /** A large frame counts once more for each of these. */
  bytesPerFrame: 4 * KIBIBYTE,
  /** Deciding a request counts as well, since a small claim can take a long search. */
  framesPerMillisecond: 1,
  unreadBytes: 16 * MEBIBYTE,
  /** Characters of JSON for all the holders and files of one machine. */
  presenceLength: 32 * MEBIBYTE,
  machinesPerWorkspace: 10_000,
  invitesPerWorkspace: 10_000,
  conflictsPerRefusal: 200,
} as const;

export const RELAY_TIMING = {
  tick: SECOND,
  sweep: MINUTE,
  /** How often workspaces that nobody is connected to are swept. */
  sweepAll: HOUR,
  leaseRenewal: 5 * SECOND,
  /**
   * A relay that shares its store stops serving this long after its last renewal. With
   * `TIMING.offlineAfter` added it is still short of `TIMING.absentClaimGrace`, so no daemon trusts
   * a claim that another relay may give away. The rest is room for clocks that differ.
   */
  lease: 20 * SECOND,
  /** How long the first daemon of a workspace waits for other relays to say who is online. */
  peerAnswer: 2 * SECOND,
  storeCheck: 5 * SECOND,
  storeCommand: 3 * SECOND,
  closeHandshake: 5 * SECOND,
  inviteMax: 365 * DAY,
  /** A spent invite is remembered, so that its refusal can say why. */
  spentInviteKept: 7 * DAY,
  temporaryMachineKept: HOUR,
} as const;

/** A session as the daemon knows it, which is also how it is stored. */
import { z } from 'zod';
import { OVERLAP_KINDS } from '../../../shared/overlap-kinds.js';
import { MANUAL } from '../../../shared/overlaps.js';

/** A Map in memory, and its entries on the disk. */
function mapOf<Value>(value: z.ZodType<Value>): z.ZodType<Map<string, Value>> {
  return z.array(z.tuple([z.string(), value])).transform((entries) => new Map(entries));
}

const holdSchema = z.object({
  since: z.number(),
  editedAt: z.number(),
  uncertain: z.literal(true).optional(),
});
export type Hold = z.infer<typeof holdSchema>;

const placeSchema = z.object({
  id: z.string(),
  root: z.string(),
  holds: mapOf(holdSchema),
  /** Holds whose change was stashed, switched away from or hidden. They return with it. */
  setAside: mapOf(z.object({ hold: holdSchema, digest: z.string().optional() })),
});
/** A session in one worktree. */
export type Place = z.infer<typeof placeSchema>;

const windowSchema = z.object({
  root: z.string(),
  /** The files that an edit tool named. Absent for a shell command, which may write any. */
  paths: z.array(z.string()).optional(),
  call: z.string().optional(),
  subagent: z.string().optional(),
  from: z.number(),
  to: z.number().optional(),
});
/** The time during which one of a session's tools could write. */
export type Window = z.infer<typeof windowSchema>;

const toldSchema = z.object({
  root: z.string(),
  path: z.string(),
  otherPath: z.string().optional(),
  machine: z.string(),
  holder: z.string(),
  member: z.string(),
  /** The worst that the session has been told, since the overlap was last harmless. */
  kind: z.enum(OVERLAP_KINDS),
  /** Why the other side let go, noted when it did. */
  left: z.enum(['reverted', 'landed', 'set-aside', 'ended', 'unknown']).optional(),
  /** The two changes conflicted at the moment when the other one landed. */
  conflicted: z.boolean().optional(),
});
export type Told = z.infer<typeof toldSchema>;

const pendingSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('switched'),
    from: z.string().nullable(),
    to: z.string().nullable(),
    /** A command of the session's own was running too. */
    maybeOwn: z.boolean().optional(),
  }),
  z.object({
    type: z.literal('vanished'),
    root: z.string(),
    paths: z.array(z.string()),
    how: z.enum(['stashed', 'reverted']),
    maybeOwn: z.boolean().optional(),
  }),
  z.object({
    type: z.literal('claim-lost'),
    root: z.string(),
    patterns: z.array(z.string()),
    member: z.string().optional(),
    witness: z.string().optional(),
    failure: z.string().optional(),
  }),
]);
/** Something that happened to a session, kept for its next prompt. */
export type Pending = z.infer<typeof pendingSchema>;

export const sessionSchema = z.object({
  id: z.string(),
  agent: z.string(),
  /** The agent's own id or, for a manual session, its worktree's root. */
  agentSession: z.string(),
  process: z.object({ pid: z.int(), started: z.string() }).optional(),
  endsSilently: z.boolean(),
  /** `clearing`: ended by /clear, and live for a moment more while its successor starts. */
  state: z.enum(['working', 'idle', 'clearing', 'ended']),
  lastActiveAt: z.number(),
  /** When it last began a call to one of Runi's tools. */
  calledAt: z.number().optional(),
  prompt: z.string().optional(),
  places: z.array(placeSchema),
  placesMade: z.int(),
  /** The root of the worktree that it is in. */
  current: z.string().optional(),
  windows: z.array(windowSchema),
  told: mapOf(toldSchema),
  pending: z.array(pendingSchema),
  /** It has been told that the team is out of sight. */
  toldBlind: z.boolean(),
  briefedSubagents: z.array(z.string()),
  /** Under `deny`: the files that it has been warned of, each with the call that was warned. */
  guarded: mapOf(z.string()),
  /** Guard warnings that wait for an event at which the model can hear them. */
  unheard: z.array(z.string()),
});
export type Session = z.infer<typeof sessionSchema>;

export function newSession(id: string, agent: string, agentSession: string, now: number): Session {
  return {
    id,
    agent,
    agentSession,
    endsSilently: false,
    state: 'idle',
    lastActiveAt: now,
    places: [],
    placesMade: 0,
    windows: [],
    told: new Map(),
    pending: [],
    toldBlind: false,
    briefedSubagents: [],
    guarded: new Map(),
    unheard: [],
  };
}

export function isManual(session: Session): boolean {
  return session.agent === MANUAL;
}

export function placeAt(session: Session, root: string): Place | undefined {
  return session.places.find((place) => place.root === root);
}

export function ensurePlace(session: Session, root: string): Place {
  const known = placeAt(session, root);
  if (known) return known;
  const id = ++session.placesMade === 1 ? session.id : `${session.id}.${session.placesMade}`;
  const place: Place = { id, root, holds: new Map(), setAside: new Map() };
  session.places.push(place);
  return place;
}

const MOST_PENDING = 20;

export function addPending(session: Session, pending: Pending): void {
  session.pending = [...session.pending, pending].slice(-MOST_PENDING);
}

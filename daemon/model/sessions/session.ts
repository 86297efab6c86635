/** Who a session is, where it is, and whether it lives. */
import { z } from 'zod';
import type { ProcessId } from '../../../shared/node/processes.js';
import { MANUAL } from '../../../shared/overlaps.js';

const text = z.string();

export const sessionSchema = z.object({
  id: text,
  agent: text,
  /** The agent's own id or, for a manual session, its worktree's root. */
  agentSession: text,
  process: z.object({ pid: z.int(), started: text }).optional(),
  /** The sessions whose processes its own runs under, nearest first. It works under their claims. */
  startedBy: z.array(text).optional(),
  endsSilently: z.boolean(),
  /** `clearing`: ended by /clear, and live for a moment more while its successor starts. */
  state: z.enum(['working', 'idle', 'clearing', 'ended']),
  lastActiveAt: z.number(),
  /** `root` is the worktree where it was typed, whose repository alone may show it. */
  prompt: z.object({ text, root: text }).optional(),
  /** The worktrees that it has been in, each with the id under which it holds files there. */
  places: z.array(z.object({ id: text, root: text })).readonly(),
  placesMade: z.int(),
  /** The root of the worktree that it is in. */
  current: text.optional(),
});

export interface Session extends Readonly<z.infer<typeof sessionSchema>> {
  /** Unknown for one that an earlier daemon saw begin. */
  readonly startedAt?: number;
  /** When it last began a call to one of Runi's tools. */
  readonly calledAt?: number;
  /** How often its turn has come to an end since Runi last made one go on. */
  readonly stopsSinceGoingOn?: number;
  /** Where its latest calls to Runi's tools were made, by the client's id of each. */
  readonly calls?: ReadonlyMap<string, string>;
  /** Where its agent and each subagent that is at work last were. The agent's key is `MAIN_AGENT`. */
  readonly directories?: ReadonlyMap<string, string>;
}

export const MAIN_AGENT = '';

export type Place = Session['places'][number];
export type Sessions = ReadonlyMap<string, Session>;

export function liveSessions(sessions: Sessions): Session[] {
  return [...sessions.values()].filter(({ state }) => state !== 'ended');
}

/** Two live processes can resume one id. Each then has a session, and the latest comes first. */
export function sessionsWithId(sessions: Sessions, agent: string, agentSession: string): Session[] {
  const isEnded = ({ state }: Session): number => Number(state === 'ended');
  return [...sessions.values()]
    .filter((session) => session.agentSession === agentSession && session.agent === agent)
    .sort((a, b) => isEnded(a) - isEnded(b) || b.lastActiveAt - a.lastActiveAt);
}

export function manualSessionAt(sessions: Sessions, root: string): Session | undefined {
  return sessionsWithId(sessions, MANUAL, root)[0];
}

export function isManual(session: Session): boolean {
  return session.agent === MANUAL;
}

export function placeAt(session: Session | undefined, root: string): Place | undefined {
  return session?.places.find((place) => place.root === root);
}

export function isSameProcess(a: ProcessId | undefined, b: ProcessId | undefined): boolean {
  return a !== undefined && a.pid === b?.pid && a.started === b.started;
}

/** Whether it has only shown a sign of life, which a crash may lose and which moves no file. */
export function differsOnlyInActivity(before: Session, after: Session): boolean {
  const stageOf = ({ state }: Session): string => (state === 'working' ? 'idle' : state);
  const lasting = ['agentSession', 'process', 'places', 'current'] as const;
  return stageOf(before) === stageOf(after) && lasting.every((key) => before[key] === after[key]);
}

/** The ids under which it holds files. */
export function holdersOf({ places }: Session): string[] {
  return places.map(({ id }) => id);
}

/** Which sessions time has ended, and which ended ones are not worth keeping. */

import type { ProcessId } from '../../../shared/node/processes.js';
import { SECOND, TIMING } from '../../../shared/timing.js';
import type { Event } from '../effects.js';
import { holdsOf, type PlaceHolds } from '../holds/holds.js';
import { overdueCommands } from '../holds/leaving.js';
import type { Model } from '../model.js';
import { isManual, isSameProcess, liveSessions, type Session } from './session.js';

const SUCCESSOR_WAIT = 3 * SECOND;
/** Ended sessions are kept only so that resuming one restores what it held. */
const MOST_ENDED = 50;
/** Time for the scan that follows a session's last command to credit what it finds. */
const LAST_SCAN_WAIT = 10 * SECOND;

export interface Circumstances {
  /** Processes that are proven to be gone. */
  dead: ProcessId[];
  /** The sessions that have a claim. */
  claiming: ReadonlySet<string>;
}

function idleLimit(session: Session): number {
  if (session.state === 'clearing') return SUCCESSOR_WAIT;
  if (isManual(session)) return TIMING.manualIdle;
  return session.endsSilently ? TIMING.sharedProcessIdle : TIMING.sessionIdle;
}

export function expiries(model: Model, { dead, claiming }: Circumstances, now: number): Event[] {
  const isOver = (session: Session): boolean => {
    if (dead.some((process) => isSameProcess(process, session.process))) return true;
    // A person's claim lasts for the time that they gave it.
    if (isManual(session) && claiming.has(session.id)) return false;
    return now - session.lastActiveAt > idleLimit(session);
  };
  const over = liveSessions(model.sessions).filter(isOver);
  return [
    ...overdueCommands(model, now),
    ...over.map(({ id }): Event => ({ type: 'ended', session: id, at: now })),
    ...notWorthKeeping(model, now).map(({ id }): Event => ({ type: 'forgotten', session: id })),
  ];
}

function hasWork({ held, stashed }: PlaceHolds): boolean {
  return held.size > 0 || stashed.size > 0;
}

function notWorthKeeping({ sessions, holds }: Model, now: number): Session[] {
  const ended = [...sessions.values()]
    .filter(({ state }) => state === 'ended')
    .filter(({ id }) => holdsOf(holds, id).windows.every(({ to = 0 }) => now - to > LAST_SCAN_WAIT))
    .sort((a, b) => b.lastActiveAt - a.lastActiveAt);
  const kept = ended
    .filter(({ id }) => [...holdsOf(holds, id).places.values()].some(hasWork))
    .filter(({ lastActiveAt }) => now - lastActiveAt < TIMING.unmergedKept)
    .slice(0, MOST_ENDED);
  return ended.filter((session) => !kept.includes(session));
}

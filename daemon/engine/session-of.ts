/** Which of the machine's sessions an agent's event belongs to. */

import type { AgentEvent } from '../../agents/events.js';
import type { ProcessId } from '../../shared/node/processes.js';
import {
  isSameProcess,
  type Session,
  type Sessions,
  sessionsWithId,
} from '../model/sessions/session.js';
import type { Processes } from './world.js';

/** Looking for the agent's process costs a little, so it is done only where it can matter. */
export function needsProcess(sessions: Sessions, event: AgentEvent): boolean {
  const [first, second] = sessionsWithId(sessions, event.agent, event.session);
  return event.type === 'start' || !first?.process || second?.process !== undefined;
}

/** Undefined for a new one, as when a second process resumes a session that is still running. */
export async function sessionOf(
  sessions: Sessions,
  event: AgentEvent,
  process: ProcessId | undefined,
  processes: Processes,
): Promise<Session | undefined> {
  const all = sessionsWithId(sessions, event.agent, event.session);
  const own = all.find((session) => isSameProcess(session.process, process));
  const isResuming = event.type === 'start' && event.source === 'resume';
  if (own || !isResuming || !process) return own ?? all[0];
  const dead = await processes.findDead(all.flatMap((session) => session.process ?? []));
  return all.find((session) => !session.process || dead.includes(session.process));
}

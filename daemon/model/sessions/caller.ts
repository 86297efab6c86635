import { RuniError } from '../../../shared/errors.js';
import type { Caller } from '../../../shared/local-api.js';
import { ancestorsOf } from '../../../shared/node/processes.js';
import { quoted } from '../../../shared/text.js';
import { SECOND } from '../../../shared/timing.js';
import type { Sessions } from '../../store/session-files.js';
import { isShell } from '../holds/windows.js';
import { isSameProcess } from './lifetime.js';
import { isManual, type Session } from './session.js';

const CALL_ANNOUNCED_WITHIN = 5 * SECOND;

interface Circumstances {
  root: string | undefined;
  now: number;
}

/** By the agent's own id, by Runi's, or by the id of one of its places. */
export function sessionNamed(sessions: Sessions, id: string): Session | undefined {
  return sessions.live.find(
    (session) =>
      session.id === id ||
      (session.agentSession === id && !isManual(session)) ||
      session.places.some((place) => place.id === id),
  );
}

/** The session that a command or an MCP call comes from. In doubt there is none. */
export function findCaller(
  sessions: Sessions,
  caller: Caller | undefined,
  circumstances: Circumstances,
): Session | undefined {
  if (caller?.session !== undefined) {
    const named = sessionNamed(sessions, caller.session);
    if (named) return named;
    throw new RuniError(
      `No live session on this machine has the id ${quoted(caller.session)}.`,
      'See the ids with: runi status',
    );
  }
  const hinted = caller?.sessionHint && sessionNamed(sessions, caller.sessionHint);
  if (hinted) return hinted;
  const { live } = sessions;
  if (caller?.pid === undefined || live.length === 0) return undefined;
  for (const ancestor of ancestorsOf(caller.pid)) {
    const served = live.filter(({ process }) => isSameProcess(process, ancestor));
    if (served.length > 0) return narrow(served, circumstances);
  }
  return undefined;
}

/** Tells apart the sessions that one process serves. */
function narrow(served: Session[], { root, now }: Circumstances): Session | undefined {
  const clues: ((session: Session) => boolean)[] = [
    ({ state }) => state !== 'clearing',
    ({ calledAt = 0 }) => now - calledAt < CALL_ANNOUNCED_WITHIN,
    ({ windows }) => windows.some((window) => isShell(window) && window.to === undefined),
    ({ current }) => current === root,
  ];
  let candidates = served;
  for (const clue of clues) {
    const fitting = candidates.filter(clue);
    if (fitting.length > 0) candidates = fitting;
  }
  const [only, another] = candidates;
  if (!only || another) return undefined;
  // The announcement is used up, so that it cannot be taken for another session's next call.
  only.calledAt = undefined;
  return only;
}

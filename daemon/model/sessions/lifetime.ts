/** The one writer of sessions: how they begin, move, go on under a new id, and end. */

import type { AgentEvent } from '../../../agents/events.js';
import { LIMITS } from '../../../shared/limits.js';
import { MANUAL } from '../../../shared/overlaps.js';
import { inert } from '../../../shared/text.js';
import type { Effect, Hook } from '../effects.js';
import { type Model, type Outcome, withEach, withEntry } from '../model.js';
import { afterMove, type Move } from '../tree.js';
import {
  holdersOf,
  isManual,
  isSameProcess,
  liveSessions,
  MAIN_AGENT,
  placeAt,
  type Session,
  type Sessions,
} from './session.js';

/** More than a session and its subagents make at once. */
const MOST_CALLS = 50;

export function applyToSessions({ sessions }: Model, effect: Effect): Outcome<Sessions> {
  const put = (session: Session, effects?: Effect[]): Outcome<Sessions> => {
    return { state: withEntry(sessions, session.id, session), effects };
  };
  const known = 'session' in effect ? sessions.get(effect.session) : undefined;
  switch (effect.type) {
    case 'hook': {
      const { event, session, at } = effect;
      const isEnd = event.type === 'end' && !event.cleared;
      const heard = afterHook(known ?? newSession(session, event.agent, event.session, at), effect);
      return put(heard, isEnd ? [{ type: 'ended', session, at }] : []);
    }
    case 'person-active': {
      const { root, at } = effect;
      const session = withPlace(known ?? newSession(effect.session, MANUAL, root, at), root);
      return put({ ...session, state: 'idle', lastActiveAt: Math.max(session.lastActiveAt, at) });
    }
    case 'prompts-unshared':
      return { state: withEach(sessions, (session) => withoutPromptFrom(session, effect.roots)) };
    case 'worktree-closed':
      return leaveWorktree(sessions, effect.root);
    case 'worktree-relocated':
      return { state: withEach(sessions, (session) => relocated(session, effect)) };
  }
  if (!known) return { state: sessions };
  switch (effect.type) {
    case 'entered':
      return put(withPlace(known, effect.root));
    case 'person-inactive':
      return put({ ...known, lastActiveAt: 0 });
    case 'went-on':
      return put({ ...known, state: 'working', stopsSinceGoingOn: 0 });
    case 'called':
      return put({ ...known, calledAt: undefined });
    case 'ended': {
      const ended: Session = { ...known, state: 'ended', process: undefined, prompt: undefined };
      return put(ended, [{ type: 'release-claims', holders: holdersOf(known) }]);
    }
    case 'forgotten':
      return { state: withEntry(sessions, known.id, undefined) };
    default:
      return { state: sessions };
  }
}

/** The session that /clear has just replaced, if only one can be meant. */
export function predecessorOf(
  sessions: Sessions,
  { event, process, root }: Pick<Hook, 'event' | 'process' | 'root'>,
): Session | undefined {
  if (event.type !== 'start' || event.source !== 'clear') return undefined;
  const siblings = liveSessions(sessions).filter(
    (session) => session.agent === event.agent && isSameProcess(session.process, process),
  );
  const announced = siblings.filter(({ state }) => state === 'clearing');
  const nearby = siblings.filter(({ current }) => current === root);
  const [only, another] = announced.length > 0 ? announced : nearby;
  return another ? undefined : only;
}

function newSession(id: string, agent: string, agentSession: string, at: number): Session {
  const nowhere = { places: [], placesMade: 0, endsSilently: false };
  return { id, agent, agentSession, state: 'idle', startedAt: at, lastActiveAt: at, ...nowhere };
}

function afterHook(session: Session, hook: Hook): Session {
  const { event, at, process } = hook;
  const moves = event.subagent === undefined || !session.current;
  const current = moves ? (hook.root ?? hook.targets[0]?.root) : undefined;
  const isNewProcess = process !== undefined && !isSameProcess(process, session.process);
  return {
    ...(current ? { ...withPlace(session, current), current } : session),
    agentSession: event.session,
    process: isNewProcess ? process : session.process,
    startedBy: hook.startedBy ?? session.startedBy,
    endsSilently: event.endsSilently ?? false,
    state: stateAfter(session, event),
    lastActiveAt: Math.max(session.lastActiveAt, at),
    calledAt: event.type === 'activity' ? at : session.calledAt,
    stopsSinceGoingOn: stopsAfter(session, event),
    calls: callsAfter(session, event),
    directories: directoriesAfter(session, event),
    prompt: promptAfter(session, hook),
  };
}

function stopsAfter({ stopsSinceGoingOn: stops }: Session, event: AgentEvent): number | undefined {
  const isEndOfTurn = event.type === 'stop' && event.subagent === undefined;
  return stops !== undefined && isEndOfTurn ? stops + 1 : stops;
}

function callsAfter({ calls = new Map() }: Session, event: AgentEvent): Session['calls'] {
  if (event.type !== 'activity' || event.call === undefined) return calls;
  return new Map([...calls, [event.call, event.cwd] as const].slice(-MOST_CALLS));
}

function directoriesAfter(session: Session, event: AgentEvent): Session['directories'] {
  const { type, subagent, cwd } = event;
  const before = type === 'start' ? undefined : session.directories;
  const hasLeft = type === 'stop' && subagent !== undefined;
  return withEntry(before ?? new Map(), subagent ?? MAIN_AGENT, hasLeft ? undefined : cwd);
}

function stateAfter({ state }: Session, { type, subagent }: AgentEvent): Session['state'] {
  if (type === 'end') return 'clearing';
  if (subagent === undefined) {
    if (type === 'prompt' || type === 'edit-start' || type === 'shell-start') return 'working';
    if (type === 'stop') return 'idle';
  }
  return state === 'working' ? 'working' : 'idle';
}

/** The task is the opening request. A later prompt is often no more than "yes". */
function promptAfter(session: Session, { event, root, sharesPrompts }: Hook): Session['prompt'] {
  if (event.type === 'start' && event.source === 'clear') return undefined;
  if (event.type !== 'prompt' || event.subagent || event.opening === undefined) {
    return session.prompt;
  }
  if (!sharesPrompts || root === undefined) return undefined;
  return session.prompt ?? { text: inert(event.opening, LIMITS.promptLength), root };
}

function withPlace(session: Session, root: string): Session {
  if (placeAt(session, root)) return session;
  const placesMade = session.placesMade + 1;
  const id = placesMade === 1 ? session.id : `${session.id}.${placesMade}`;
  return { ...session, placesMade, places: [...session.places, { id, root }] };
}

function withoutPromptFrom(session: Session, roots: string[]): Session {
  const isFromThere = session.prompt && roots.includes(session.prompt.root);
  return isFromThere ? { ...session, prompt: undefined } : session;
}

function relocated(session: Session, move: Move): Session {
  const { from, to } = move;
  if (!placeAt(session, from)) return session;
  return {
    ...session,
    agentSession: isManual(session) ? to : session.agentSession,
    current: session.current === from ? to : session.current,
    places: session.places.filter(({ root }) => root !== to).map((place) => afterMove(place, move)),
    prompt: session.prompt && afterMove(session.prompt, move),
  };
}

function leaveWorktree(sessions: Sessions, root: string): Outcome<Sessions> {
  const holders = [...sessions.values()].flatMap((session) => placeAt(session, root)?.id ?? []);
  const leave = (session: Session): Session => {
    if (!placeAt(session, root)) return session;
    const places = session.places.filter((place) => place.root !== root);
    return withoutPromptFrom({ ...session, places }, [root]);
  };
  return { state: withEach(sessions, leave), effects: [{ type: 'release-claims', holders }] };
}

/** The session that a command or an MCP call comes from. In doubt there is none. */
import type { ProcessId } from '../../../shared/node/processes.js';
import { SECOND } from '../../../shared/timing.js';
import { holdsOf } from '../holds/holds.js';
import { isShell, type Window } from '../holds/windows.js';
import type { View } from '../model.js';
import {
  isManual,
  isSameProcess,
  liveSessions,
  MAIN_AGENT,
  placeAt,
  type Session,
  type Sessions,
} from './session.js';

const CALL_ANNOUNCED_WITHIN = 5 * SECOND;

/** By the agent's own id, by Runi's, or by the id of one of its places. */
export function sessionNamed(sessions: Sessions, id: string): Session | undefined {
  const [only, another] = liveSessions(sessions).filter(
    (session) =>
      session.id === id ||
      (session.agentSession === id && !isManual(session)) ||
      session.places.some((place) => place.id === id),
  );
  return another ? undefined : only;
}

/** The one whose hook announced the call with this id. */
export function sessionCalling(sessions: Sessions, call: string | undefined): Session | undefined {
  if (call === undefined) return undefined;
  return liveSessions(sessions).find(({ calls }) => calls?.has(call));
}

/**
 * The worktrees that a session's call may come from, the likeliest first. `started` is the one in
 * which the MCP server was started.
 */
export function worktreesOfCaller(
  session: Session,
  { call = '', started }: { call?: string | undefined; started: string | undefined },
  worktreeAround: (directory: string) => string | undefined,
): string[] {
  const rootsOf = (directory: string | undefined): string[] => {
    const root = (directory && worktreeAround(directory)) ?? session.current;
    return root ? [root] : [];
  };
  const announced = session.calls?.get(call);
  if (announced) return rootsOf(announced);
  // A server that was started where the session never was may have been put there on purpose.
  const apart = started && !placeAt(session, started) ? [started] : [];
  const { directories = new Map<string, string>() } = session;
  const atWork = [directories.get(MAIN_AGENT), ...directories.values()].flatMap(rootsOf);
  return [...new Set([...apart, ...atWork])];
}

/** `ancestors` are the calling process's, nearest first, and `root` the worktree that it is in. */
export function sessionAbove(
  view: View,
  ancestors: ProcessId[],
  root?: string,
): Session | undefined {
  const live = liveSessions(view.sessions);
  const servedBy = (ancestor: ProcessId): Session[] =>
    live.filter(({ process }) => isSameProcess(process, ancestor));
  const isRunningShell = (window: Window): boolean => isShell(window) && window.to === undefined;
  // These tell apart the sessions that one process serves.
  const clues: ((session: Session) => boolean)[] = [
    ({ state }) => state !== 'clearing',
    ({ calledAt = 0 }) => view.now - calledAt < CALL_ANNOUNCED_WITHIN,
    ({ id }) => holdsOf(view.holds, id).windows.some(isRunningShell),
    ({ current }) => current === root,
  ];
  let candidates = ancestors.map(servedBy).find((served) => served.length > 0) ?? [];
  for (const clue of clues) {
    const fitting = candidates.filter(clue);
    if (fitting.length > 0) candidates = fitting;
  }
  return candidates.length === 1 ? candidates[0] : undefined;
}

/** How sessions begin, go on under a new id, and end. */
import type { AgentEvent } from '../../../agents/events.js';
import { ensure } from '../../../shared/collections.js';
import { isRunning, type ProcessId } from '../../../shared/node/processes.js';
import { SECOND, TIMING } from '../../../shared/timing.js';
import type { Core } from '../../core.js';
import { closeWindows, isShell } from '../holds/windows.js';
import { isManual, placeAt, type Session } from './session.js';

const SUCCESSOR_WAIT = 3 * SECOND;
/** Ended sessions are kept only so that resuming one restores what it held. */
const MOST_ENDED = 50;
/** Time for the scan that follows a session's last command to credit what it finds. */
const LAST_SCAN_WAIT = 10 * SECOND;

export interface Agent {
  process: ProcessId | undefined;
  root: string | undefined;
}

export function isSameProcess(a: ProcessId | undefined, b: ProcessId | undefined): boolean {
  return a !== undefined && a.pid === b?.pid && a.started === b.started;
}

/** The session that /clear has just replaced, if only one can be meant. */
function predecessor(core: Core, event: AgentEvent, agent: Agent): Session | undefined {
  const siblings = core.sessions.live.filter(
    (session) => session.agent === event.agent && isSameProcess(session.process, agent.process),
  );
  const announced = siblings.filter(({ state }) => state === 'clearing');
  const nearby = siblings.filter(({ current }) => current === agent.root);
  const [only, another] = announced.length > 0 ? announced : nearby;
  return another ? undefined : only;
}

/** The live session that an event belongs to: known, resumed, inherited or new. */
export function begin(core: Core, event: AgentEvent, agent: Agent, at: number): Session {
  const { sessions } = core;
  let session = sessions.find(event.agent, event.session);
  if (!session && event.type === 'start' && event.source === 'clear') {
    session = predecessor(core, event, agent);
    if (session) sessions.rename(session, event.session);
  }
  session ??= sessions.create(event.agent, event.session, at);
  if (session.state === 'ended' || session.state === 'clearing') {
    session.state = 'idle';
    sessions.changed(session);
  }
  if (agent.process && !isSameProcess(agent.process, session.process)) {
    session.process = agent.process;
    sessions.changed(session);
  }
  session.endsSilently = event.endsSilently ?? false;
  return session;
}

/** For when the model no longer remembers what it was told. */
export function forgetTelling(session: Session): void {
  session.told.clear();
  session.guarded.clear();
  session.toldBlind = false;
}

export function end(core: Core, session: Session, at: number): void {
  for (const { root } of closeWindows(session, at, () => true).filter(isShell)) {
    void core.trees.get(root)?.worktree.refresh();
  }
  session.state = 'ended';
  session.process = undefined;
  session.prompt = undefined;
  session.pending = [];
  forgetTelling(session);
  // A person does not resume: what they edited long ago stays unmerged work.
  if (isManual(session)) for (const place of session.places) place.holds.clear();
  for (const { claims } of core.workspaces.all) {
    claims.release((claim) => claim.session === session.id);
  }
  core.sessions.changed(session);
  core.publisher.sessionChanged(session);
}

function idleLimit(session: Session): number {
  if (session.state === 'clearing') return SUCCESSOR_WAIT;
  if (isManual(session)) return TIMING.manualIdle;
  return session.endsSilently ? TIMING.sharedProcessIdle : TIMING.sessionIdle;
}

function hasClaims(core: Core, session: Session): boolean {
  return core.workspaces.all.some(({ claims }) =>
    claims.granted.some((claim) => claim.session === session.id),
  );
}

/** Ends the sessions whose agent has died or that have been idle too long. */
export function reap(core: Core, now: number): void {
  const running = new Map<string, boolean>();
  const isDead = ({ process }: Session): boolean =>
    process !== undefined &&
    !ensure(running, `${process.pid} ${process.started}`, () => isRunning(process));
  for (const session of core.sessions.live) {
    const isIdle = now - session.lastActiveAt > idleLimit(session);
    // A person's claim lasts for the time that they gave it.
    const waitsForClaims = isIdle && isManual(session) && hasClaims(core, session);
    if (isDead(session) || (isIdle && !waitsForClaims)) end(core, session, now);
  }
  forgetEnded(core, now);
}

function forgetEnded({ sessions }: Core, now: number): void {
  const ended = sessions.all
    .filter(({ state }) => state === 'ended')
    .filter(({ windows }) => windows.every(({ to = 0 }) => now - to > LAST_SCAN_WAIT))
    .sort((a, b) => b.lastActiveAt - a.lastActiveAt);
  let kept = 0;
  for (const session of ended) {
    const holdsSomething = session.places.some(({ holds }) => holds.size > 0);
    const isRecent = now - session.lastActiveAt < TIMING.unmergedKept;
    if (holdsSomething && isRecent && kept < MOST_ENDED) kept++;
    else sessions.remove(session);
  }
}

/** Takes a worktree that is no longer watched out of every session. */
export function leaveWorktree(core: Core, root: string): void {
  for (const session of core.sessions.all) {
    const place = placeAt(session, root);
    if (!place) continue;
    session.places = session.places.filter((other) => other !== place);
    for (const [key, told] of session.told) if (told.root === root) session.told.delete(key);
    for (const { claims } of core.workspaces.all)
      claims.release(({ holder }) => holder === place.id);
    core.sessions.changed(session);
  }
}

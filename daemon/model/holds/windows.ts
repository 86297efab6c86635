/** Who made an edit, judged by whose tools were running when it happened. */

import { sep } from 'node:path';
import { MINUTE } from '../../../shared/timing.js';
import { CLOCK_LAG } from '../../platform/stamp.js';
import { placeAt, type Session, type Window } from '../sessions/session.js';

/** A scan can be held up, by a rebase for one, and then reports edits of a while ago. */
const CLOSED_KEPT_FOR = 10 * MINUTE;
const MOST_CLOSED = 32;
const MOST_OPEN = 32;

export interface Span {
  from: number;
  to: number;
}

function during(window: Window, span: Span): boolean {
  const began = window.from <= span.to;
  // By its file's time, an edit made just after a command can look as if made inside it.
  return began && span.from + CLOCK_LAG <= (window.to ?? Number.POSITIVE_INFINITY);
}

export function openWindow(session: Session, window: Window): void {
  const open = session.windows.filter(({ to }) => to === undefined);
  const closed = session.windows.filter(({ to }) => to && window.from - to < CLOSED_KEPT_FOR);
  session.windows = [...closed.slice(-MOST_CLOSED), ...open.slice(-MOST_OPEN), window];
}

export function closeWindows(
  session: Session,
  at: number,
  which: (window: Window) => boolean,
): Window[] {
  const closing = session.windows.filter((window) => window.to === undefined && which(window));
  for (const window of closing) window.to = at;
  return closing;
}

export function isShell(window: Window): boolean {
  return window.paths === undefined;
}

export function ranShell(session: Session, root: string, span: Span): boolean {
  return session.windows.some(
    (window) => window.root === root && isShell(window) && during(window, span),
  );
}

export function ranEditTool(session: Session, root: string, path: string, span: Span): boolean {
  return session.windows.some(
    (window) => window.root === root && during(window, span) && window.paths?.includes(path),
  );
}

/** A command can `cd` into a worktree that lies inside its own, or that its session has worked in. */
function ranShellNearby(session: Session, root: string, span: Span): boolean {
  const hasBeenThere = placeAt(session, root) !== undefined;
  return session.windows.some(
    (window) =>
      isShell(window) &&
      during(window, span) &&
      (hasBeenThere || root.startsWith(window.root + sep)),
  );
}

/** No session for a person's edit. */
export function authorsOf(
  sessions: Session[],
  root: string,
  path: string,
  span: Span,
): { authors: Session[]; inDoubt: boolean } {
  const named = sessions.filter((session) => ranEditTool(session, root, path, span));
  const here =
    named.length > 0 ? named : sessions.filter((session) => ranShell(session, root, span));
  if (here.length > 0) return { authors: here, inDoubt: here.length > 1 };
  const nearby = sessions.filter((session) => ranShellNearby(session, root, span));
  return { authors: nearby, inDoubt: nearby.length > 0 };
}

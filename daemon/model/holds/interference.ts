/** Whether what happened to a session's work was somebody else's doing. */
import { CLOCK_LAG } from '../../platform/stamp.js';
import type { Scanned } from '../effects.js';
import { isManual, type Session } from '../sessions/session.js';
import type { Draft } from './draft.js';
import { ranShell, type Span, type Writer } from './windows.js';

export function listens(session: Session): boolean {
  return session.state !== 'ended' && !isManual(session);
}

/** The span within which something happened that a file's time puts at `at`. */
export function momentOf(at: number): Span {
  return { from: Math.floor(at), to: Math.ceil(at) + CLOCK_LAG };
}

/**
 * Undefined where the reader's command was the only one. With two running at once, either may
 * have done it, and both sessions are told so.
 */
export function blame(commanders: Writer[], reader: Writer): { maybeOwn: boolean } | undefined {
  const { session } = reader;
  const maybeOwn = commanders.some((writer) => writer.session.id === session.id);
  return !listens(session) || (maybeOwn && commanders.length === 1) ? undefined : { maybeOwn };
}

export function noticeSwitch(draft: Draft, reader: Writer, { root, scan }: Scanned): void {
  const { id, current, startedAt = 0 } = reader.session;
  if (!scan.switched || scan.switchedBy + CLOCK_LAG <= startedAt) return;
  const commanders = draft.writers.filter((writer) => ranShell(writer, root, scan));
  const blamed = blame(commanders, reader);
  if (!blamed || (current !== root && draft.at(id, root).held.size === 0)) return;
  draft.notice(id, { type: 'switched', ...scan.switched, ...blamed });
}

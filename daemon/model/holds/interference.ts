/** Notes a switched branch or a vanished edit that a session's own tools do not explain. */
import { groupBy } from '../../../shared/collections.js';
import { CLOCK_LAG } from '../../platform/stamp.js';
import type { Scan } from '../../worktree/types.js';
import { addPending, type Place, type Session } from '../sessions/session.js';
import { ranEditTool, ranShell } from './windows.js';

/** Returns whether it left the session a notice. */
export function noticeOthersDoing(
  everyone: Session[],
  session: Session,
  { root, holds }: Place,
  scan: Scan,
): boolean {
  if (!scan.switched && scan.vanished.size === 0) return false;
  const commanders = everyone.filter((other) => ranShell(other, root, scan));
  // With two commands running at once, either may have done it, and both sessions are told so.
  const maybeOwn = commanders.includes(session);
  if (maybeOwn && commanders.length === 1) return false;

  if (scan.switched) {
    const concerned = session.current === root || holds.size > 0;
    if (concerned) addPending(session, { type: 'switched', ...scan.switched, maybeOwn });
    return concerned;
  }
  const lost = [...scan.vanished].filter(([path, { at }]) => {
    const held = holds.get(path);
    const moment = { from: Math.floor(at), to: Math.ceil(at) + CLOCK_LAG };
    return held && !held.uncertain && !ranEditTool(session, root, path, moment);
  });
  for (const [how, files] of groupBy(lost, ([, vanishing]) => vanishing.how)) {
    const paths = files.map(([path]) => path);
    addPending(session, { type: 'vanished', root, paths, how, maybeOwn });
  }
  return lost.length > 0;
}

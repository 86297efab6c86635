/** Notices a switched branch or a vanished edit that a session's own tools do not explain. */
import { groupBy } from '../../../shared/collections.js';

import { CLOCK_LAG } from '../../platform/stamp.js';
import type { Scanned } from '../effects.js';
import { isManual } from '../sessions/session.js';
import type { Pending } from '../told/told.js';
import type { PlaceHolds } from './holds.js';
import { ranEditTool, ranShell, type Writer } from './windows.js';

export function noticeOthersDoing(
  writers: Writer[],
  reader: Writer,
  { held }: PlaceHolds,
  { root, scan }: Scanned,
): Pending[] {
  const { session } = reader;
  if (session.state === 'ended' || isManual(session)) return [];
  if (!scan.switched && scan.vanished.size === 0) return [];
  const commanders = writers.filter((writer) => ranShell(writer, root, scan));
  // With two commands running at once, either may have done it, and both sessions are told so.
  const maybeOwn = commanders.includes(reader);
  if (maybeOwn && commanders.length === 1) return [];

  if (scan.switched) {
    const concerned = session.current === root || held.size > 0;
    return concerned ? [{ type: 'switched', ...scan.switched, maybeOwn }] : [];
  }
  const lost = [...scan.vanished].filter(([path, { at }]) => {
    const hold = held.get(path);
    const moment = { from: Math.floor(at), to: Math.ceil(at) + CLOCK_LAG };
    return hold && !hold.uncertain && !ranEditTool(reader, root, path, moment);
  });
  return Array.from(
    groupBy(lost, ([, vanishing]) => vanishing.how),
    ([how, files]) => ({
      type: 'vanished',
      root,
      paths: files.map(([path]) => path),
      how,
      maybeOwn,
    }),
  );
}

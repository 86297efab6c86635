/** The reason for a release is said once, when it happens, so it is kept for the next prompt. */
import type { Holding, RosterChange } from '../../../shared/roster.js';
import type { Event } from '../effects.js';
import type { View } from '../model.js';
import { placeAt } from '../sessions/session.js';
import { type ToldOverlap, toldKey } from '../told/told.js';

export function followRoster(view: View, changes: RosterChange[]): Event[] {
  const events: Event[] = [];
  for (const [session, { overlaps, sending }] of view.told) {
    if (overlaps.size === 0 && !sending) continue;
    for (const change of changes) {
      const { left } = change;
      const key = toldKey(change.entry, change.file.path);
      const told = sending?.overlaps?.get(key) ?? overlaps.get(key);
      if (!told || told.left === left) continue;
      const conflicted = left === 'landed' && conflicts(view, session, told, change);
      // The other side may have begun to ignore the path.
      const note = left === 'withdrawn' ? undefined : { left, conflicted };
      events.push({ type: 'other-side-changed', session, key, note });
    }
  }
  return events;
}

function conflicts(view: View, session: string, told: ToldOverlap, theirs: Holding): boolean {
  const place = placeAt(view.sessions.get(session), told.root);
  const entry = place && view.treeAt(told.root)?.workspace.ownEntry(place.id);
  const file = entry?.files.get(told.path);
  if (!entry || !file || told.otherPath) return false;
  return view.lines({ entry, file }, theirs).kind === 'conflict';
}

/** The reason for a release is said once, when it happens, so it is kept for the next prompt. */

import { groupBy } from '../../../shared/collections.js';
import { gradeChanges, needsBaseDiff } from '../../../shared/lines/grade.js';
import { type Holding, holderKey, type RosterChange } from '../../../shared/roster.js';
import type { Event } from '../effects.js';
import type { View } from '../model.js';
import { placeAt } from '../sessions/session.js';
import { type ToldOverlap, toldKey } from '../told/told.js';

export function followRoster(view: View, changes: RosterChange[]): Event[] {
  const events: Event[] = [];
  for (const [session, { overlaps, sending }] of view.told) {
    if (overlaps.size === 0 && !sending) continue;
    const byHolding = groupBy(new Map([...overlaps, ...(sending?.overlaps ?? [])]), ([, told]) =>
      toldKey({ key: holderKey(told.machine, told.holder) }, told.otherPath ?? told.path),
    );
    for (const change of changes) {
      const { left } = change;
      for (const [key, told] of byHolding.get(toldKey(change.entry, change.file.path)) ?? []) {
        if (told.left === left) continue;
        const conflictedOn =
          left === 'landed' ? baseOfConflict(view, session, told, change) : undefined;
        // The other side may have begun to ignore the path.
        const leftDigest = left && change.file.change?.digest;
        const note = left === 'withdrawn' ? undefined : { left, leftDigest, conflictedOn };
        events.push({ type: 'other-side-changed', session, key, note });
      }
    }
  }
  return events;
}

/** Where the two conflict as the other lands: the blob that the session's change is based on. */
function baseOfConflict(
  view: View,
  session: string,
  told: ToldOverlap,
  theirs: Holding,
): string | undefined {
  const place = placeAt(view.sessions.get(session), told.root);
  const mine =
    place && view.treeAt(told.root)?.workspace.ownEntry(place.id)?.files.get(told.path)?.change;
  const { change } = theirs.file;
  const { kind } =
    told.otherPath || needsBaseDiff(mine, change) ? told : gradeChanges(mine, change);
  // A token hides from this grade that the two are the same change.
  const conflicts =
    kind === 'conflict'
      ? told.kind !== 'identical'
      : kind === 'same-file' && told.kind === 'conflict';
  return mine && conflicts ? (mine.baseBlob ?? '') : undefined;
}

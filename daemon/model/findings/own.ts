/** The overlaps of this machine's own sessions. */

import type { Mutes } from '../../../shared/local-api.js';
import { compareKinds, type Grade } from '../../../shared/overlap-kinds.js';
import { type Overlap, overlapsOf } from '../../../shared/overlaps.js';
import { covers } from '../../../shared/patterns/covers.js';
import { isLive } from '../../../shared/roster.js';
import type { View } from '../model.js';
import type { Session } from '../sessions/session.js';
import { toldKey } from '../told/told.js';
import type { Tree } from '../tree.js';

export interface OwnOverlap extends Overlap {
  tree: Tree;
}

/** Stands in for a grade that git is still being asked about. It is never told to a session. */
export const UNDECIDED: Grade = { kind: 'same-file', reason: 'different-bases' };

export function isMuted(mutes: Mutes, { mine, theirs }: Overlap): boolean {
  return (
    mutes.sessions.includes(theirs.entry.info.session) ||
    mutes.patterns.some((pattern) => covers(pattern, mine.file.path))
  );
}

export function spoilsMerge({ kind }: Grade): boolean {
  return kind === 'conflict' || kind === 'same-number';
}

/** By `toldKey` of the other side: with live sessions and, if the owner asks, unmerged conflicts. */
export function overlapsOfSession(view: View, session: Session): Map<string, OwnOverlap> {
  const found = new Map<string, OwnOverlap>();
  const withUnmerged = view.settings.unmerged === 'warn';
  for (const place of session.places) {
    const tree = view.treeAt(place.root);
    const entry = tree?.workspace.ownEntry(place.id);
    if (!tree || !entry) continue;
    for (const overlap of overlapsOf(tree.workspace.roster, entry, view.lines)) {
      const { entry: other, file } = overlap.theirs;
      if (!isLive(other) && !(withUnmerged && spoilsMerge(overlap.grade))) continue;
      // Two worktrees of one session overlap too, which is one thing to say and not two.
      const isMirror = other.machine === entry.machine && other.info.session === session.id;
      if (isMirror && other.key < entry.key) continue;
      const key = toldKey(other, file.path);
      const rival = found.get(key);
      if (rival && compareKinds(overlap.grade.kind, rival.grade.kind) >= 0) continue;
      found.set(key, { ...overlap, tree });
    }
  }
  return found;
}

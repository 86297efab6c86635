/** Keeps what sessions hold in step with what a worktree's scans find. */

import { hashesOf } from '../../changes/change.js';
import type { Tree } from '../../engine/trees.js';
import type { Sessions } from '../../store/session-files.js';
import type { Edit, Scan } from '../../worktree/types.js';
import { ensurePlace, isManual, type Place, placeAt, type Session } from '../sessions/session.js';
import { noticeOthersDoing } from './interference.js';
import { authorsOf, ranShell } from './windows.js';

const MOST_SET_ASIDE = 5_000;

export function hold(place: Place, path: string, at: number, uncertain: boolean): void {
  const old = place.holds.get(path);
  const inDoubt = uncertain && (old === undefined || old.uncertain);
  place.holds.set(path, {
    since: old?.since ?? at,
    editedAt: Math.max(at, old?.editedAt ?? 0),
    ...(inDoubt && { uncertain: true }),
  });
  place.setAside.delete(path);
}

export function applyScan(sessions: Sessions, tree: Tree, scan: Scan): void {
  const returned = new Set<string>();
  for (const session of sessions.all) {
    const place = placeAt(session, tree.root);
    if (!place) continue;
    const listens = session.state !== 'ended' && !isManual(session);
    const noticed = listens && noticeOthersDoing(sessions.all, session, place, scan);
    const followed = followRenames(place, tree, scan);
    const released = release(place, tree, scan);
    const restored = restore(place, tree);
    for (const path of restored) returned.add(path);
    if (noticed || followed || released || restored.length > 0) sessions.changed(session);
  }
  const writers = sessions.all.filter(({ windows }) => windows.length > 0);
  setAsideUnseen(sessions, writers, tree, scan);
  const edits = tree.lastWork ? scan.edits : withoutRepeats(sessions, tree, scan.edits);
  // Whoever pops a stash has not written what is in it.
  for (const edit of edits) if (!returned.has(edit.path)) credit(sessions, writers, tree, edit);
}

/** One command can commit to a branch and leave it. Its author holds that work on coming back. */
function setAsideUnseen(sessions: Sessions, writers: Session[], tree: Tree, scan: Scan): void {
  if (scan.committedElsewhere.length === 0) return;
  const at = Math.round(scan.to);
  for (const author of writers.filter((session) => ranShell(session, tree.root, scan))) {
    const { setAside } = ensurePlace(author, tree.root);
    for (const path of scan.committedElsewhere) {
      const work = tree.worktree.parked.findLast(({ files }) => files.has(path));
      if (!work || setAside.size >= MOST_SET_ASIDE) continue;
      const held = setAside.get(path)?.hold ?? { since: at, editedAt: at };
      setAside.set(path, { hold: held, digest: work.files.get(path)?.change.digest });
    }
    sessions.changed(author);
  }
}

/** After a crash, the first scan can report edits that the last daemon had already credited. */
function withoutRepeats(sessions: Sessions, tree: Tree, edits: Edit[]): Edit[] {
  const places = sessions.all.flatMap((session) => placeAt(session, tree.root) ?? []);
  return edits.filter(({ path, from }) =>
    places.every(({ holds }) => (holds.get(path)?.editedAt ?? 0) < Math.floor(from)),
  );
}

function credit(sessions: Sessions, writers: Session[], tree: Tree, edit: Edit): void {
  const at = Math.round(edit.to);
  const { authors, inDoubt } = authorsOf(writers, tree.root, edit.path, edit);
  if (authors.length === 0) authors.push(sessions.manual(tree.root, at));
  for (const author of authors) {
    hold(ensurePlace(author, tree.root), edit.path, at, edit.uncertain || inDoubt);
    sessions.changed(author);
  }
}

/** A rebase or a merge can carry a held change into a file that the other side has renamed. */
function followRenames(place: Place, { worktree, lastWork }: Tree, scan: Scan): boolean {
  const left = [...scan.departed.keys()].filter((path) => place.holds.has(path));
  if (left.length === 0 || scan.switched) return false;
  const leftByHashes = new Map(
    left.map((path) => [hashesOf(lastWork?.files.get(path)?.change), path]),
  );
  leftByHashes.delete('');
  const before = place.holds.size;
  for (const [path, { change }] of worktree.work?.files ?? []) {
    const oldName = lastWork?.files.has(path) ? undefined : leftByHashes.get(hashesOf(change));
    const held = oldName === undefined ? undefined : place.holds.get(oldName);
    if (held) place.holds.set(path, held);
  }
  return place.holds.size !== before;
}

function release(place: Place, tree: Tree, scan: Scan): boolean {
  const before = place.holds.size;
  for (const [path, departure] of scan.departed) {
    const held = place.holds.get(path);
    if (!held) continue;
    place.holds.delete(path);
    const mayReturn = departure !== 'reverted' && departure !== 'landed';
    if (mayReturn && place.setAside.size < MOST_SET_ASIDE) {
      const digest = tree.lastWork?.files.get(path)?.change.digest;
      place.setAside.set(path, { hold: held, digest });
    }
  }
  if (tree.lastWork === undefined) {
    // The first scan since the daemon started. What an edit tool named just now is yet to be seen.
    for (const [path, { editedAt }] of place.holds) {
      if (editedAt < scan.from && !tree.worktree.work?.files.has(path)) place.holds.delete(path);
    }
  }
  return place.holds.size !== before;
}

/** Returns the paths whose change has come back. */
function restore(place: Place, tree: Tree): string[] {
  const restored: string[] = [];
  for (const [path, { hold: held, digest }] of place.setAside) {
    const file = tree.worktree.work?.files.get(path);
    if (!file || (digest !== undefined && file.change.digest !== digest)) continue;
    place.holds.set(path, held);
    place.setAside.delete(path);
    restored.push(path);
  }
  return restored;
}

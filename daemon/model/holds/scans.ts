/** Keeps what sessions hold in step with what a worktree's scans find. */

import { hashesOf } from '../../changes/change.js';
import type { Edit } from '../../worktree/types.js';
import type { Scanned } from '../effects.js';
import { placeAt } from '../sessions/session.js';
import type { Draft } from './draft.js';

import { noticeOthersDoing } from './interference.js';
import { authorsOf, ranShell, type Writer } from './windows.js';

const MOST_SET_ASIDE = 5_000;

export function applyScan(draft: Draft, scanned: Scanned): void {
  const { root, scan, lastWork } = scanned;
  const everyone = Array.from(
    draft.sessions.values(),
    (session): Writer => ({
      session,
      windows: draft.windowsOf(session.id),
    }),
  );
  const here = everyone.filter(({ session }) => placeAt(session, root));
  const writers = everyone.filter(({ windows }) => windows.length > 0);
  const returned = new Set<string>();
  for (const writer of here) {
    const session = writer.session.id;
    for (const notice of noticeOthersDoing(writers, writer, draft.at(session, root), scanned)) {
      draft.effects.push({ type: 'noticed', session, notice });
    }
    followRenames(draft, session, scanned);
    release(draft, session, scanned);
    for (const path of restore(draft, session, scanned)) returned.add(path);
  }
  setAsideUnseen(draft, writers, scanned);

  // After a crash, the first scan can report edits that the last daemon had already credited.
  const isRepeat = ({ path, from }: Edit): boolean =>
    lastWork === undefined &&
    here.some(
      ({ session }) =>
        (draft.at(session.id, root).held.get(path)?.editedAt ?? 0) >= Math.floor(from),
    );
  // Whoever pops a stash has not written what is in it.
  const edits = scan.edits.filter((edit) => !returned.has(edit.path) && !isRepeat(edit));
  credit(draft, writers, edits, scanned);
}

function credit(draft: Draft, writers: Writer[], edits: Edit[], { root, manual }: Scanned): void {
  let personAt: number | undefined;
  for (const edit of edits) {
    const at = Math.round(edit.to);
    const { authors, inDoubt } = authorsOf(writers, root, edit.path, edit);
    if (authors.length === 0) personAt = Math.max(personAt ?? 0, at);
    for (const author of authors.length > 0 ? authors.map(({ session }) => session.id) : [manual]) {
      draft.hold(author, root, edit.path, at, edit.uncertain || inDoubt);
    }
  }
  if (personAt === undefined) return;
  draft.effects.push({ type: 'person-active', session: manual, root, at: personAt });
}

/** One command can commit to a branch and leave it. Its author holds that work on coming back. */
function setAsideUnseen(draft: Draft, writers: Writer[], scanned: Scanned): void {
  const { root, scan, otherBranches } = scanned;
  if (scan.committedElsewhere.length === 0) return;
  const at = Math.round(scan.to);
  for (const { session } of writers.filter((writer) => ranShell(writer, root, scan))) {
    const { setAside } = draft.change(session.id, root);
    for (const path of scan.committedElsewhere) {
      const work = otherBranches.findLast(({ files }) => files.has(path));
      if (!work || setAside.size >= MOST_SET_ASIDE) continue;
      const hold = setAside.get(path)?.hold ?? { since: at, editedAt: at };
      setAside.set(path, { hold, digest: work.files.get(path)?.change.digest });
    }
  }
}

/** A rebase or a merge can carry a held change into a file that the other side has renamed. */
function followRenames(draft: Draft, session: string, scanned: Scanned): void {
  const { root, scan, work, lastWork } = scanned;
  const { held } = draft.at(session, root);
  const left = [...scan.departed.keys()].filter((path) => held.has(path));
  if (left.length === 0 || scan.switched) return;
  const leftByHashes = new Map(
    left.map((path) => [hashesOf(lastWork?.files.get(path)?.change), held.get(path)]),
  );
  leftByHashes.delete('');
  for (const [path, { change }] of work?.files ?? []) {
    const hold = lastWork?.files.has(path) ? undefined : leftByHashes.get(hashesOf(change));
    if (hold) draft.change(session, root).held.set(path, hold);
  }
}

function release(draft: Draft, session: string, { root, scan, work, lastWork }: Scanned): void {
  for (const [path, departure] of scan.departed) {
    const hold = draft.at(session, root).held.get(path);
    if (!hold) continue;
    const { held, setAside } = draft.change(session, root);
    held.delete(path);
    const mayReturn = departure !== 'reverted' && departure !== 'landed';
    if (mayReturn && setAside.size < MOST_SET_ASIDE) {
      setAside.set(path, { hold, digest: lastWork?.files.get(path)?.change.digest });
    }
  }
  if (lastWork) return;
  for (const [path, { editedAt }] of draft.at(session, root).held) {
    // What an edit tool named just now is yet to be seen.
    if (editedAt < scan.from && !work?.files.has(path))
      draft.change(session, root).held.delete(path);
  }
}

/** Returns the paths whose change has come back. */
function restore(draft: Draft, session: string, { root, work }: Scanned): string[] {
  const restored: string[] = [];
  for (const [path, { hold, digest }] of draft.at(session, root).setAside) {
    const file = work?.files.get(path);
    if (!file || (digest !== undefined && file.change.digest !== digest)) continue;
    const { held, setAside } = draft.change(session, root);
    held.set(path, hold);
    setAside.delete(path);
    restored.push(path);
  }
  return restored;
}

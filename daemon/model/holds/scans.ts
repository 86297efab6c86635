/** Keeps what sessions hold in step with what a worktree's scans find. */

import { hashesOf } from '../../work/change.js';
import type { Edit } from '../../worktree/types.js';
import type { Scanned } from '../effects.js';
import type { Session } from '../sessions/session.js';
import type { Draft } from './draft.js';
import { holdsOf } from './holds.js';
import { noticeSwitch } from './interference.js';
import { decideVanished, marksOf, release, restore } from './leaving.js';
import { followLines } from './lines-written.js';
import { forgetReturned, withoutTaken } from './stashes.js';
import { authorsOf, ranEditTool, ranShell, type Writer } from './windows.js';

export function applyScan(draft: Draft, scanned: Scanned): void {
  const { root, scan, lastWork } = scanned;
  const everyone = draft.writers;
  const isHere = ({ id, current }: Session): boolean =>
    current === root || holdsOf(draft.state, id).places.has(root);
  const here = everyone.filter(({ session }) => isHere(session));
  const writers = everyone.filter(({ windows }) => windows.length > 0);
  const returned = new Set<string>();
  for (const writer of here) {
    const session = writer.session.id;
    noticeSwitch(draft, writer, scanned);
    followRenames(draft, session, scanned);
    release(draft, writers, writer, scanned);
    for (const path of restore(draft, session, scanned)) returned.add(path);
  }
  forgetReturned(draft, scanned);
  setAsideUnseen(draft, writers, scanned);

  // After a crash, the first scan can report edits that the last daemon had already credited.
  const editedAt = (path: string): number[] =>
    here.map(({ session }) => draft.at(session.id, root).held.get(path)?.editedAt ?? 0);
  const isRepeat = ({ path, from }: Edit): boolean =>
    lastWork === undefined && Math.max(...editedAt(path)) >= Math.floor(from);
  const fresh = scan.edits.filter((edit) => !returned.has(edit.path) && !isRepeat(edit));
  // Whoever pops a stash has not written what is in it.
  const edits = withoutTaken(draft, writers, fresh, scanned);
  credit(draft, { writers, here }, edits, scanned);
  decideVanished(draft, root);
}

/** Those that have used tools, and those that are in the worktree. One that is both is one object. */
type Around = Record<'writers' | 'here', Writer[]>;

function credit(draft: Draft, { writers, here }: Around, edits: Edit[], scanned: Scanned): void {
  const { root, manual } = scanned;
  let personAt: number | undefined;
  for (const edit of edits) {
    const at = Math.round(edit.to);
    const { authors, inDoubt } = authorsOf(writers, root, edit);
    const uncertain = edit.uncertain || inDoubt;
    if (authors.length === 0) {
      personAt = Math.max(personAt ?? 0, at);
      draft.hold(manual, { root, path: edit.path }, at, { uncertain });
    }
    for (const author of authors) {
      const named = ranEditTool(author, root, edit.path, edit);
      draft.hold(author.session.id, { root, path: edit.path }, at, { uncertain, named });
    }
    followLines(draft, here, authors, edit, scanned);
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
    for (const path of scan.committedElsewhere) {
      const file = otherBranches.findLast(({ files }) => files.has(path))?.files.get(path);
      if (!file) continue;
      const { hold = { since: at, editedAt: at } } =
        draft.at(session.id, root).setAside.get(path) ?? {};
      draft.setAside(session.id, root, path, { hold, ...marksOf(file) });
    }
  }
}

/** A rebase or a merge can carry a held change into a file that the other side has renamed. */
function followRenames(draft: Draft, session: string, scanned: Scanned): void {
  const { root, scan, work, lastWork } = scanned;
  const { held } = draft.at(session, root);
  const left = [...scan.departed.keys()].filter((path) => held.has(path));
  if (left.length === 0 || scan.switched) return;
  const hashesAt = (path: string): string => hashesOf(lastWork?.files.get(path)?.change);
  const leftByHashes = new Map(left.map((path) => [hashesAt(path), held.get(path)]));
  leftByHashes.delete('');
  for (const [path, { change }] of work?.files ?? []) {
    const hold = lastWork?.files.has(path) ? undefined : leftByHashes.get(hashesOf(change));
    if (hold) draft.change(session, root).held.set(path, hold);
  }
}

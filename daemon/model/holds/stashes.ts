/** Worktrees share one list of stashes, so a `git stash pop` in one can take another's work. */

import { ensure } from '../../../shared/collections.js';
import type { Change } from '../../../shared/presence.js';
import type { Edit } from '../../worktree/types.js';
import type { Scanned } from '../effects.js';
import { isManual } from '../sessions/session.js';
import type { Draft } from './draft.js';
import type { AllHolds } from './holds.js';
import type { Writer } from './windows.js';
import { authorsOf, ranEditTool } from './windows.js';
export interface TakenStash {
  path: string;
  /** The roots of the worktree that stashed it, and of the one that has it now. */
  from: string;
  into: string;
  commit: string;
  hashes: string[];
}

/** What a change is known by on any base: its hunks or, without lines, its whole content. */
export function partsOf(change: Change | undefined): string[] {
  const hunks = change?.hunks?.map(([start, end, , hash]) => `${end - start} ${hash}`);
  return hunks?.length ? hunks : [change?.digest ?? change?.kind ?? []].flat();
}

/** Notes whose stash an edit is, if that is neither its author's nor this worktree's. Returns whether it is. */
export function noteIfTaken(
  draft: Draft,
  writers: Writer[],
  edit: Edit,
  { root, work, lastWork }: Scanned,
): boolean {
  const stashed = [...draft.state].flatMap(([session, { places }]) =>
    [...places].flatMap(([from, { setAside }]) => {
      const entry = from === root ? undefined : setAside.get(edit.path);
      return entry?.stash ? [{ session, from, entry, stash: entry.stash }] : [];
    }),
  );
  if (stashed.length === 0 || writers.some((writer) => ranEditTool(writer, root, edit.path, edit)))
    return false;
  const before = partsOf(lastWork?.files.get(edit.path)?.change);
  const fresh = partsOf(work?.files.get(edit.path)?.change).filter(
    (part) => !before.includes(part),
  );
  const found = stashed.find(
    ({ stash }) => fresh.length > 0 && fresh.every((part) => stash.hashes.includes(part)),
  );
  const owner = draft.sessions.get(found?.session ?? '');
  if (!found || !owner) return false;
  // To stash here and pop there is also how one moves one's own work.
  const { authors } = authorsOf(writers, root, edit);
  const isOwnMove =
    authors.length === 0 ? isManual(owner) : authors.some(({ session }) => session.id === owner.id);
  if (!isOwnMove)
    draft.setAside(owner.id, found.from, edit.path, {
      ...found.entry,
      stash: { ...found.stash, into: root },
    });
  return !isOwnMove;
}

const taken = new WeakMap<AllHolds, TakenStash[]>();

/** Those that their authors do not have back. */
export function takenStashes(all: AllHolds): TakenStash[] {
  const find = (): TakenStash[] =>
    [...all.values()]
      .flatMap(({ places }) => [...places])
      .flatMap(([from, { setAside }]) =>
        [...setAside].flatMap(([path, { stash }]) =>
          stash?.into ? [{ ...stash, into: stash.into, from, path }] : [],
        ),
      );
  return ensure(taken, all, find);
}

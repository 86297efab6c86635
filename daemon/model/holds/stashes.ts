/** Worktrees share one list of stashes, so a `git stash pop` in one can take another's work. */

import { ensure, groupBy } from '../../../shared/collections.js';
import type { Change, Hunk } from '../../../shared/presence.js';
import { shortId } from '../../../shared/text.js';
import type { Edit } from '../../worktree/types.js';
import type { Scanned } from '../effects.js';
import { isManual } from '../sessions/session.js';
import type { Draft } from './draft.js';
import type { AllHolds, Stashed } from './holds.js';
import { authorsOf, ranEditTool, type Writer } from './windows.js';

export interface TakenStash extends Stashed {
  path: string;
  /** The roots of the worktree that stashed it, and of the one that has it now. */
  from: string;
  into: string;
}

function partOf([start, end, , hash]: Hunk): string {
  return `${end - start} ${hash}`;
}

/** What a change is known by on any base: its hunks or, without lines, its whole content. */
export function partsOf(change: Change | undefined): string[] {
  const hunks = change?.hunks?.map(partOf);
  return hunks?.length ? hunks : [change?.digest ?? change?.kind ?? []].flat();
}

function changeAt({ work }: Scanned, path: string): Change | undefined {
  return work?.files.get(path)?.change ?? work?.landed.get(path);
}

function partsAt(scanned: Scanned, path: string): string[] {
  return partsOf(changeAt(scanned, path));
}

function hunksBesides(change: Change | undefined, parts: string[]): Hunk[] {
  return change?.hunks?.filter((hunk) => !parts.includes(partOf(hunk))) ?? [];
}

/** In the worktree that has popped it. An edit beside its lines makes one hunk with them. */
export function hasPopped(change: Change | undefined, stash: Stashed): boolean {
  const { hashes, places = [], ownParts = [] } = stash;
  const isInItsPlace = ([start, end]: Hunk): boolean =>
    places.some(([first, last]) => start <= first && last <= end);
  return (
    partsOf(change).some((part) => hashes.includes(part)) ||
    hunksBesides(change, ownParts).some(isInItsPlace)
  );
}

export function noteStashed(
  draft: Draft,
  session: string,
  scanned: Scanned,
  { path, commit }: { path: string; commit: string },
): void {
  const { root, lastWork } = scanned;
  // One that someone else has popped is still owed.
  const known = draft.at(session, root).stashed.get(path);
  if (known?.into && !known.isBack) return;
  const left = partsAt(scanned, path);
  const hashes = partsOf(lastWork?.files.get(path)?.change).filter((part) => !left.includes(part));
  if (hashes.length > 0)
    draft.change(session, root).stashed.set(path, { commit: shortId(commit), hashes });
}

interface StashOf {
  session: string;
  from: string;
  path: string;
  stash: Stashed;
}

function stashesIn(all: AllHolds): StashOf[] {
  return [...all].flatMap(([session, { places }]) =>
    [...places].flatMap(([from, { stashed }]) =>
      Array.from(stashed, ([path, stash]) => ({ session, from, path, stash })),
    ),
  );
}

export function forgetReturned(draft: Draft, scanned: Scanned): void {
  const { root } = scanned;
  for (const { session, from, path, stash } of stashesIn(draft.state)) {
    const has = (part: string): boolean => partsAt(scanned, path).includes(part);
    const isBack = from === root && !stash.isBack && stash.hashes.every(has);
    const isTakenOut =
      stash.into === root && !stash.isTakenOut && !hasPopped(changeAt(scanned, path), stash);
    if (!isBack && !isTakenOut) continue;
    const next = isBack ? { ...stash, isBack } : { ...stash, isTakenOut, places: undefined };
    const { stashed } = draft.change(session, from);
    if (next.isBack && (!next.into || next.isTakenOut)) stashed.delete(path);
    else stashed.set(path, next);
  }
}

/** Notes whose stashes a scan's edits bring. Returns the edits that do more than that. */
export function withoutTaken(
  draft: Draft,
  writers: Writer[],
  edits: Edit[],
  scanned: Scanned,
): Edit[] {
  const inReach = stashesIn(draft.state).filter(
    ({ from, stash }) => scanned.siblings.includes(from) && !stash.isBack,
  );
  const byPath = groupBy(inReach, ({ path }) => path);
  return edits.filter((edit) => {
    const candidates = byPath.get(edit.path);
    return !candidates || !noteIfTaken(draft, { writers, candidates }, edit, scanned);
  });
}

/** Returns whether the edit is all from a stash that is not its author's. */
function noteIfTaken(
  draft: Draft,
  { writers, candidates }: { writers: Writer[]; candidates: StashOf[] },
  edit: Edit,
  scanned: Scanned,
): boolean {
  const { root, scan, work, lastWork } = scanned;
  if (writers.some((writer) => ranEditTool(writer, root, edit.path, edit))) return false;
  const before = partsOf(lastWork?.files.get(edit.path)?.change);
  const fresh = partsAt(scanned, edit.path).filter((part) => !before.includes(part));
  const isAllFrom = ({ hashes }: Stashed): boolean =>
    fresh.length > 0 && fresh.every((part) => hashes.includes(part));
  // A pop that stops on a conflict, or is followed by an edit at once, leaves other lines than the stash's.
  const hasStopped = !work?.isMidOperation && work?.unresolved?.includes(edit.path);

  const hasItsLines = ({ stash }: StashOf): boolean =>
    isAllFrom(stash) || stash.hashes.every((part) => fresh.includes(part));
  const wasPopped = ({ stash: { commit } }: StashOf): boolean =>
    scan.droppedStashes.includes(commit) || (hasStopped === true && commit === scan.newestStash);
  // Several may have been popped since the last scan, in other worktrees too.
  const found = candidates.find(hasItsLines) ?? candidates.find(wasPopped);
  const owner = draft.sessions.get(found?.session ?? '');
  if (!found || !owner) return false;
  // To stash here and pop there is also how one moves one's own work.
  const { authors } = authorsOf(writers, root, edit);
  const isOwnMove =
    authors.length === 0 ? isManual(owner) : authors.some(({ session }) => session.id === owner.id);
  const { stashed } = draft.change(owner.id, found.from);
  if (isOwnMove) {
    stashed.delete(edit.path);
    return false;
  }
  const { stash } = found;
  const hunks = hunksBesides(changeAt(scanned, edit.path), before);
  const brought = hasItsLines(found)
    ? hunks.filter((hunk) => stash.hashes.includes(partOf(hunk)))
    : hunks;
  const places = brought.map(([start, end]): [number, number] => [start, end]);
  stashed.set(edit.path, { ...stash, into: root, places, ownParts: before, isTakenOut: undefined });
  return isAllFrom(stash);
}

const taken = new WeakMap<AllHolds, TakenStash[]>();

/** Those that their authors do not have back, or that another worktree still has. */
export function takenStashes(all: AllHolds): TakenStash[] {
  const find = (): TakenStash[] =>
    stashesIn(all).flatMap(({ from, path, stash }) =>
      stash.into ? [{ ...stash, into: stash.into, from, path }] : [],
    );
  return ensure(taken, all, find);
}

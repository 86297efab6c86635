/** How a hold ends when its change leaves the tree, and begins again when the change comes back. */

import { groupBy } from '../../../shared/collections.js';
import { MINUTE, SECOND } from '../../../shared/timing.js';
import type { UnlandedFile } from '../../work/work.js';
import type { Departure } from '../../worktree/types.js';
import type { Event, Removal, Scanned } from '../effects.js';
import type { Model } from '../model.js';
import type { Draft } from './draft.js';
import type { SetAside, Undecided } from './holds.js';
import { blame, momentOf } from './interference.js';
import { noteStashed, partsOf } from './stashes.js';
import { isShell, ranEditTool, ranShell, type Writer } from './windows.js';

/** How long a command may keep a change out of the tree before that is told. */
const COMMAND_PATIENCE = 2 * MINUTE;
/** After this, content that equals a reverted change is new work. */
const REVERT_REMEMBERED = 10 * MINUTE;
/** A removal is noticed this much after the command that made it, at most. */
const REMOVAL_LAG = 2 * SECOND;
const PARTS_KEPT = 8;

export function digestOf(file: UnlandedFile | undefined): string | undefined {
  return file?.change.kind === 'deleted' ? 'deleted' : file?.change.digest;
}

/** What a change is known by when it comes back. */
export function marksOf(file: UnlandedFile | undefined): Pick<SetAside, 'digest' | 'parts'> {
  const parts = file?.change.hunks?.length ? partsOf(file.change).slice(0, PARTS_KEPT) : undefined;
  return { digest: digestOf(file), parts };
}

/** After a rebase, a merge or a cherry-pick the lines are the same, and the file is not. */
function hasChange(file: UnlandedFile, { digest, parts, why }: SetAside): boolean {
  if (digest === undefined || digestOf(file) === digest) return true;
  const present = partsOf(file.change);
  return why !== 'landed' && parts !== undefined && parts.every((part) => present.includes(part));
}

export function release(draft: Draft, writers: Writer[], reader: Writer, scanned: Scanned): void {
  const { root, scan, work, lastWork } = scanned;
  const session = reader.session.id;
  const commanders = writers.filter((writer) => ranShell(writer, root, scan));
  const blamed = blame(commanders, reader);
  const taken: string[] = [];
  for (const path of new Set([...scan.departed.keys(), ...scan.vanished.keys()])) {
    const { held, setAside } = draft.at(session, root);
    const hold = held.get(path);
    if (!hold) continue;
    const file = lastWork?.files.get(path);
    // What was in the file while its author's change was away is not what may come back.
    const { undecided: earlier, ...waiting } = setAside.get(path) ?? { hold };
    const entry = earlier ? waiting : { hold, ...marksOf(file) };
    const vanishing = scan.vanished.get(path);
    if (vanishing) {
      const { how, at } = vanishing;
      const isOwn = hold.uncertain || ranEditTool(reader, root, path, momentOf(at));
      const notice = isOwn ? undefined : blamed;
      const away = scan.departed.has(path) ? (earlier?.file ?? file) : undefined;
      const undecided = { how, at, notice, file: away };
      draft.setAside(session, root, path, { ...entry, undecided });
      if (vanishing.stash) noteStashed(draft, session, scanned, { path, commit: vanishing.stash });
    } else {
      const departure = scan.departed.get(path);
      // A command has committed it on another branch and come back, so no switch is told.
      const isTaken = blamed && departure === 'switched' && !scan.switched && !hold.uncertain;
      if (isTaken) taken.push(path);
      const landed = departure === 'landed' ? departure : undefined;
      const why = isTaken ? 'taken' : landed;
      draft.change(session, root).held.delete(path);
      draft.setAside(session, root, path, { ...entry, why });
    }
  }
  if (blamed && taken.length > 0)
    draft.notice(session, { type: 'vanished', root, paths: taken, how: 'committed', ...blamed });
  if (lastWork) return;
  for (const [path, { editedAt }] of draft.at(session, root).held) {
    // What an edit tool named just now is yet to be seen.
    if (editedAt < scan.from && !work?.files.has(path))
      draft.change(session, root).held.delete(path);
  }
}

/** Ends the holds whose change no running command can put back any more, and tells their sessions. */
export function decideVanished(draft: Draft, root: string, overdueBefore = 0): void {
  const { writers } = draft;
  const windows = writers.flatMap((writer) => writer.windows);
  const running = windows.filter(
    (one) => one.root === root && isShell(one) && one.to === undefined,
  );
  const mayReturn = (at: number): boolean =>
    at >= overdueBefore && running.some(({ from }) => from <= momentOf(at).to);
  const departed = new Map<string, Departure>();
  for (const { session } of writers) {
    const lost: { path: string; how: Undecided['how']; maybeOwn: boolean }[] = [];
    for (const [path, { undecided, ...entry }] of draft.at(session.id, root).setAside) {
      if (!undecided || mayReturn(undecided.at)) continue;
      const { how, at, notice, file } = undecided;
      const { held, setAside } = draft.change(session.id, root);
      if (file && how !== 'overwrote') {
        held.delete(path);
        departed.set(path, how);
      }
      if (notice) lost.push({ path, how, ...notice });
      const why = notice ? 'taken' : entry.why;
      if (!notice && how === 'reverted') setAside.delete(path);
      else setAside.set(path, { ...entry, why, ...(how !== 'stashed' && { at }) });
    }
    for (const alike of groupBy(lost, ({ how, maybeOwn }) => `${how} ${maybeOwn}`).values()) {
      const [{ how, maybeOwn }] = alike;
      const paths = alike.map(({ path }) => path);
      draft.notice(session.id, { type: 'vanished', root, paths, how, maybeOwn });
    }
  }
  if (departed.size > 0) draft.effects.push({ type: 'departed', root, departed });
}

/** For the worktrees where a command has kept a change out for too long. */
export function overdueCommands({ holds }: Model, now: number): Event[] {
  const overdueBefore = now - COMMAND_PATIENCE;
  const isOverdue = ({ undecided }: SetAside): boolean =>
    undecided !== undefined && undecided.at < overdueBefore;
  return [...holds.values()]
    .flatMap(({ places }) => [...places])
    .filter(([, { setAside }]) => [...setAside.values()].some(isOverdue))
    .map(([root]) => ({ type: 'command-over', root, overdueBefore }));
}

/** Returns the paths whose change has come back. */
export function restore(draft: Draft, session: string, { root, scan, work }: Scanned): string[] {
  const restored: string[] = [];
  const back: string[] = [];
  const redone: string[] = [];
  const edits = new Map(scan.edits.map((edit) => [edit.path, edit]));
  for (const [path, entry] of draft.at(session, root).setAside) {
    const { hold, digest, firstCommit, why, at } = entry;
    const file = work?.files.get(path);
    const { commit = '', into } = draft.at(session, root).stashed.get(path) ?? {};
    const isPopped = !into && edits.has(path) && scan.droppedStashes.includes(commit);
    if (!file || !(isPopped || hasChange(file, entry))) continue;
    if (firstCommit !== undefined && file.change.firstCommit !== firstCommit) continue;
    const edit = edits.get(path);
    // Without a digest, what stays of a change would pass for all of it.
    if (digest === undefined && scan.vanished.has(path)) continue;
    // Landed work returns when the integration branch is reset, which is nobody's edit.
    if (why === 'landed' && edit) continue;
    const { held, setAside } = draft.change(session, root);
    const { undecided } = setAside.get(path) ?? {};
    const isRewritten =
      edit && draft.writers.some((writer) => ranEditTool(writer, root, path, edit));
    if (isRewritten && undecided) continue;
    setAside.delete(path);
    if (isRewritten && why === 'taken' && digest !== undefined) redone.push(path);
    if (isRewritten || (at !== undefined && scan.to - at > REVERT_REMEMBERED)) continue;
    held.set(path, hold);
    restored.push(path);
    if (why === 'taken') back.push(path);
  }
  if (back.length > 0 || redone.length > 0)
    draft.effects.push({ type: 'came-back', session, root, paths: back, redone });
  return restored;
}

/** What was committed outlives a removed worktree, and is held again if it is checked out there. */
export function loseWorktree(draft: Draft, root: string, removal: Removal | undefined): void {
  const { writers } = draft;
  const { work, sibling, at = 0 } = removal ?? {};
  const lost = new Set(removal?.lost);
  // The command can have run in any worktree of the clone.
  const commanders = writers.filter(({ windows }) =>
    windows.some((window) => isShell(window) && (window.to ?? at) > at - REMOVAL_LAG),
  );
  for (const reader of writers) {
    const session = reader.session.id;
    const { held } = draft.at(session, root);
    const setAside = new Map<string, SetAside>();
    const paths: string[] = [];
    for (const [path, hold] of held) {
      const file = work?.files.get(path);
      const firstCommit = file?.change.firstCommit;
      if (firstCommit) setAside.set(path, { hold, firstCommit });
      // A scan can catch the removal halfway, and find a committed file deleted.
      const isByRemoval = file?.change.kind === 'deleted' && file.modifiedAt > hold.editedAt;
      if (lost.has(path) && !(firstCommit && isByRemoval)) paths.push(path);
    }
    draft.setPlace(
      session,
      root,
      setAside.size > 0 ? { held: new Map(), setAside, stashed: new Map() } : undefined,
    );
    const blamed = blame(commanders, reader);
    // The sibling's rules stand in for those that went with the worktree.
    if (!blamed || !sibling || paths.length === 0) continue;
    draft.notice(session, { type: 'vanished', root: sibling, paths, how: 'removed', ...blamed });
  }
}

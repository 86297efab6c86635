/** What a session's edit tools and shell commands mean for what it holds. */
import type { AgentEvent } from '../../../agents/events.js';
import { groupBy } from '../../../shared/collections.js';
import { MANUAL } from '../../../shared/overlaps.js';
import { SECOND } from '../../../shared/timing.js';
import type { Core } from '../../core.js';
import type { Tree } from '../../engine/trees.js';
import { CLOCK_LAG } from '../../platform/stamp.js';
import { ensurePlace, placeAt, type Session, type Window } from '../sessions/session.js';
import { hold } from './scans.js';
import { closeWindows, isShell, openWindow } from './windows.js';

export interface Target {
  tree: Tree;
  path: string;
}

export interface Use {
  session: Session;
  event: AgentEvent;
  at: number;
}

/** How long an edit is taken to have lasted when its start was not reported. */
const UNANNOUNCED_EDIT = 5 * SECOND;

function pathsByTree(targets: Target[]): [Tree, string[]][] {
  return [...groupBy(targets, ({ tree }) => tree)].map(([tree, inTree]) => [
    tree,
    inTree.map(({ path }) => path),
  ]);
}

/** An edit that failed or was refused has no end event, so its author's next tool ends it. */
export function closeEdits({ session, event, at }: Use): Window[] {
  const isOwnEdit = (window: Window): boolean =>
    !isShell(window) && window.subagent === event.subagent;
  return closeWindows(session, at, isOwnEdit);
}

export function startEdit(core: Core, use: Use, targets: Target[]): void {
  closeEdits(use);
  for (const [{ root, worktree }, paths] of pathsByTree(targets)) {
    openWindow(use.session, { root, paths, subagent: use.event.subagent, from: use.at });
    // Starting a process holds the event loop, so the hook is answered first.
    setImmediate(() => worktree.prepare(paths));
  }
  core.sessions.changed(use.session);
}

export function endEdit(core: Core, use: Use, targets: Target[]): void {
  const { session, at } = use;
  const announced = closeEdits(use);
  takeBackFromManual(core, session, announced);
  for (const [tree, paths] of pathsByTree(targets)) {
    const { root } = tree;
    const wasAnnounced = (path: string): boolean =>
      announced.some((window) => window.root === root && window.paths?.includes(path));
    if (!paths.every(wasAnnounced)) {
      const window = { root, paths, from: at - UNANNOUNCED_EDIT, to: at };
      openWindow(session, window);
      takeBackFromManual(core, session, [window]);
    }
    const place = ensurePlace(session, root);
    for (const path of paths) hold(place, path, at, false);
    core.publisher.treeChanged(tree);
    void tree.worktree.refresh(paths).then(() => {
      // The edit may have changed nothing, or a file that is ignored.
      const files = tree.worktree.work?.files;
      for (const path of paths) {
        if (files?.has(path) || place.holds.get(path)?.editedAt !== at) continue;
        place.holds.delete(path);
        core.sessions.changed(session);
      }
    });
  }
  core.sessions.changed(session);
}

/** A scan can find an edit before a late hook says whose it is. */
function takeBackFromManual(core: Core, session: Session, windows: Window[]): void {
  for (const { root, paths, from, to = from } of windows) {
    const manual = core.sessions.find(MANUAL, root);
    const holds = manual && placeAt(manual, root)?.holds;
    const inside = [...(holds ?? [])].filter(
      ([path, { since, editedAt }]) =>
        since >= from + CLOCK_LAG && editedAt <= to + CLOCK_LAG && (paths?.includes(path) ?? true),
    );
    if (!manual || !holds || inside.length === 0) continue;
    for (const [path, { since }] of inside) {
      holds.delete(path);
      hold(ensurePlace(session, root), path, since, false);
    }
    // With nothing left of it, it ends at the next round of housekeeping.
    if (holds.size === 0) manual.lastActiveAt = 0;
    core.sessions.changed(manual);
    core.publisher.sessionChanged(manual);
  }
}

export function startShell(core: Core, use: Use, tree: Tree | undefined, call?: string): void {
  closeEdits(use);
  if (!tree) return;
  openWindow(use.session, { root: tree.root, call, subagent: use.event.subagent, from: use.at });
  core.sessions.changed(use.session);
}

export function endShell(core: Core, use: Use, tree: Tree | undefined, call?: string): void {
  const { session, event, at } = use;
  const isThisCall = (window: Window): boolean =>
    isShell(window) && window.call === call && window.subagent === event.subagent;
  // Without ids, calls that run side by side are ended one at a time.
  const window = session.windows.find((other) => other.to === undefined && isThisCall(other));
  const closed = closeWindows(session, at, (other) =>
    call ? isThisCall(other) : other === window,
  );
  takeBackFromManual(core, session, closed);
  if (tree && tree.root !== window?.root) {
    // Its start was not reported, or it moved here. It began after the event before this one.
    openWindow(session, { root: tree.root, from: window?.from ?? session.lastActiveAt, to: at });
  }
  rescan(core, [...closed, ...(tree ? [tree] : [])]);
  core.sessions.changed(session);
}

/** Ends what the agent, or one subagent, left running. Other subagents may still be at work. */
export function endTools(core: Core, { session, event, at }: Use): void {
  const closed = closeWindows(session, at, (window) => window.subagent === event.subagent);
  rescan(core, closed.filter(isShell));
}

function rescan(core: Core, places: { root: string }[]): void {
  for (const root of new Set(places.map((place) => place.root))) {
    void core.trees.get(root)?.worktree.refresh();
  }
}

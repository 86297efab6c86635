/** What a session's edit tools and shell commands mean for what it holds. */

import { groupBy } from '../../../shared/collections.js';
import { SECOND } from '../../../shared/timing.js';
import { CLOCK_LAG } from '../../platform/stamp.js';
import type { Hook } from '../effects.js';
import { manualSessionAt } from '../sessions/session.js';
import type { Draft } from './draft.js';
import { isShell, type Window } from './windows.js';

/** How long an edit is taken to have lasted when its start was not reported. */
const UNANNOUNCED_EDIT = 5 * SECOND;

export function applyToolUse(draft: Draft, hook: Hook): void {
  const { session, event, at, root } = hook;
  const { subagent } = event;
  switch (event.type) {
    case 'edit-start':
      closeEdits(draft, hook);
      for (const edited of pathsByRoot(hook)) {
        draft.openWindow(session, { ...edited, subagent, from: at });
        draft.effects.push({ type: 'prepare-edit', ...edited });
      }
      break;
    case 'edit-end':
      if (event.endsShell) endShell(draft, { ...hook, root: undefined }, event.endsShell);
      endEdit(draft, hook);
      break;
    case 'shell-start':
      closeEdits(draft, hook);
      if (root) draft.openWindow(session, { root, call: event.call, subagent, from: at });
      break;
    case 'shell-end':
      endShell(draft, hook, event.call);
      break;
    // An interrupted turn sends no end, so its next prompt is one. Other subagents may be at work.
    case 'prompt':
    case 'tools-done':
    case 'stop': {
      const closed = draft.closeWindows(session, at, (window) => window.subagent === subagent);
      rescan(draft, closed.filter(isShell));
    }
  }
}

function pathsByRoot({ targets }: Hook): { root: string; paths: string[] }[] {
  const byRoot = [...groupBy(targets, ({ root }) => root)];
  return byRoot.map(([root, inTree]) => ({ root, paths: inTree.map(({ path }) => path) }));
}

/** An edit that failed or was refused has no end event, so its author's next tool ends it. */
export function closeEdits(draft: Draft, { session, event, at }: Hook): Window[] {
  const isOwnEdit = (window: Window): boolean =>
    !isShell(window) && window.subagent === event.subagent;
  return draft.closeWindows(session, at, isOwnEdit);
}

function endEdit(draft: Draft, hook: Hook): void {
  const { session, at } = hook;
  const announced = closeEdits(draft, hook);
  takeBackFromManual(draft, session, announced);
  for (const { root, paths } of pathsByRoot(hook)) {
    const wasAnnounced = (path: string): boolean =>
      announced.some((window) => window.root === root && window.paths?.includes(path));
    if (!paths.every(wasAnnounced)) {
      const window = { root, paths, from: at - UNANNOUNCED_EDIT, to: at };
      draft.openWindow(session, window);
      takeBackFromManual(draft, session, [window]);
    }
    for (const path of paths) draft.hold(session, { root, path }, at, { named: true });
    draft.effects.push({ type: 'scan-edit', session, root, paths, at });
  }
}

function endShell(draft: Draft, { session, event, at, root }: Hook, call?: string): void {
  const isThisCall = (window: Window): boolean =>
    isShell(window) && window.call === call && window.subagent === event.subagent;
  // Without ids, calls that run side by side are ended one at a time.
  const first = draft.windowsOf(session).find((open) => open.to === undefined && isThisCall(open));
  const isEnded = (open: Window): boolean => (call ? isThisCall(open) : open === first);
  const closed = draft.closeWindows(session, at, isEnded);
  takeBackFromManual(draft, session, closed);
  if (root && root !== first?.root) {
    // Its start was not reported, or it moved here. It began after the event before this one.
    const from = first?.from ?? draft.sessions.get(session)?.lastActiveAt ?? at;
    draft.openWindow(session, { root, from, to: at });
  }
  rescan(draft, root ? [...closed, { root }] : closed);
}

/** A scan can find an edit before a late hook says whose it is. */
function takeBackFromManual(draft: Draft, session: string, windows: Window[]): void {
  for (const { root, paths, from, to = from } of windows) {
    const manual = manualSessionAt(draft.sessions, root)?.id;
    if (manual === undefined) continue;
    const inside = [...draft.at(manual, root).held].filter(
      ([path, { since, editedAt }]) =>
        since >= from + CLOCK_LAG && editedAt <= to + CLOCK_LAG && (paths?.includes(path) ?? true),
    );
    for (const [path, { since }] of inside) {
      const { held } = draft.change(manual, root);
      held.delete(path);
      draft.hold(session, { root, path }, since);
      if (held.size === 0) draft.effects.push({ type: 'person-inactive', session: manual });
    }
  }
}

export function rescan(draft: Draft, places: { root: string }[]): void {
  for (const root of new Set(places.map((place) => place.root))) {
    draft.effects.push({ type: 'rescan', root });
  }
}

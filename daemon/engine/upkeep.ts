/** What the daemon does because time has passed. */
import { HOUR, SECOND, TIMING } from '../../shared/timing.js';
import type { Core } from '../core.js';
import { reap } from '../model/sessions/lifetime.js';

/** Also called before an answer that must not rest on a dead session or a removed worktree. */
export function dropTheDead(core: Core): void {
  const now = Date.now();
  core.trees.expire(now);
  reap(core, now);
  core.publisher.flush();
}

/** Returns a function that stops it. */
export function startHousekeeping(core: Core): () => void {
  const every = (interval: number, chore: () => void): NodeJS.Timeout =>
    setInterval(() => {
      try {
        chore();
      } catch (error) {
        core.problems.reportError(error);
      }
    }, interval);
  const timers = [
    every(TIMING.reconnectMin, () => {
      for (const workspace of core.workspaces.all) workspace.tick();
    }),
    every(2 * SECOND, () => dropTheDead(core)),
    every(5 * SECOND, () => core.sessions.saveAll()),
    // Unmerged work grows too old to list without anything happening to it.
    every(HOUR, () => core.publisher.everythingChanged()),
  ];
  return () => timers.forEach(clearInterval);
}

/** How often a worktree is scanned when nothing asks for it. */
import { MINUTE, SECOND } from '../../../shared/timing.js';

/** Between looks at the stamps of refs and rule files, which need no git process. */
export const TICK = 5 * SECOND;

const WHEN_WATCHED = MINUTE;
const WHEN_PARTLY_WATCHED = 10 * SECOND;
const AT_LEAST_EVERY = 15 * MINUTE;
/** Rest for each unit of time spent scanning. git uses several threads, hence the margin on 1%. */
const REST_RATIO = 400;

/** `cost` is how long a whole scan takes. All of a daemon's `worktrees` share one allowance. */
export function slowScanInterval(cost: number, worktrees: number, fullyWatched: boolean): number {
  const floor = fullyWatched ? WHEN_WATCHED : WHEN_PARTLY_WATCHED;
  return Math.min(AT_LEAST_EVERY, Math.max(floor, cost * worktrees * REST_RATIO));
}

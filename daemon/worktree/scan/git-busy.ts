/** Keeps a scan from publishing a tree that git, or anything else, is halfway through changing. */

import { SECOND } from '../../../shared/timing.js';
import type { Checkout } from '../../git/locate.js';
import { lookAtIndex, lookAtTreeLock } from '../../git/operation.js';
import { stampOf } from '../../platform/stamp.js';
import type { Edit } from '../types.js';
import type { Reading } from './disk-reader.js';

/** After this long an index lock may be one that a crashed git left behind. */
const LOCK_PATIENCE = 10 * SECOND;
/** It is taken for one when the list of changed files then stays the same for this long. */
const STALE_LOCK_QUIET = 2 * SECOND;
/** git writes the index before it moves HEAD, and some editors remove a file before they save it. */
const STEP_GAP = 150;

export class GitBusy {
  private staleLock: string | undefined;
  private readonly underLock = new Repeats();
  private readonly halfSteps = new Repeats();

  constructor(private readonly checkout: Checkout) {}

  /** Whether it is not even worth asking git. */
  isFreshlyLocked(now: number): boolean {
    const lock = lookAtTreeLock(this.checkout);
    return lock !== undefined && Math.abs(now - lock.mtimeMs) < LOCK_PATIENCE;
  }

  isLocked(dirtyPaths: Iterable<string>, now: number): boolean {
    const lock = lookAtTreeLock(this.checkout);
    if (!lock || stampOf(lock) === this.staleLock) return false;
    if (this.isFreshlyLocked(now)) return true;
    if (this.underLock.lastedFor([stampOf(lock), ...dirtyPaths], now) < STALE_LOCK_QUIET)
      return true;
    this.staleLock = stampOf(lock);
    return false;
  }

  /** Whether some of the `edited` files were staged or deleted only a moment ago. */
  isMidStep({ candidates, states }: Reading, edited: Edit[], now: number): boolean {
    const indexedAt = lookAtIndex(this.checkout)?.ctimeMs ?? 0;
    const steps = new Map<string, number>();
    for (const { path } of edited) {
      const state = states.get(path);
      if (candidates.get(path)?.state === 'staged') steps.set(path, indexedAt);
      else if (state && !state.entry && !state.committed) steps.set(path, state.changedAt);
    }
    const lasted = this.halfSteps.lastedFor([...steps.keys()], now);
    return lasted < STEP_GAP && [...steps.values()].some((time) => Math.abs(now - time) < STEP_GAP);
  }
}

class Repeats {
  private last = '';
  private since = 0;

  /** For how long each call has been given these same items. */
  lastedFor(items: string[], now: number): number {
    const key = items.join('\0');
    if (key !== this.last) [this.last, this.since] = [key, now];
    return now - this.since;
  }
}

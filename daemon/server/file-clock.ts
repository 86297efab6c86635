/**
 * The clock that stamps files, by which edits are matched to tools. It is a tick of the kernel behind
 * `Date.now()`, and several ticks on a busy virtual machine.
 */
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../../shared/node/home.js';
import { CLOCK_LAG } from '../platform/stamp.js';

/** A clock that is further behind is a file server's, and says nothing about the worktrees' disks. */
const LONGEST_LAG = 100;

function stamp(path: string): number {
  writeFileSync(path, '');
  return statSync(path).ctimeMs;
}

/** `now`, or as much earlier as it takes for every write from here on to count as later. */
export function byFileClock(home: Home, now: number): number {
  const mark = join(home.state, 'clock');
  try {
    // Since Linux 6.13, a second stamp within one tick is exact, and no file gets an earlier one after.
    stamp(mark);
    const time = Math.ceil(stamp(mark)) + CLOCK_LAG;
    return now - time > LONGEST_LAG ? now : Math.min(now, time);
  } catch {
    // A disk that cannot be written is reported by the state that matters.
    return now;
  }
}

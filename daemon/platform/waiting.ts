import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import { MINUTE } from '../../shared/timing.js';
import { type Clock, systemClock } from './clock.js';

/** The result of `work`, or undefined if it takes longer. The work goes on either way. */
export function within<T>(
  time: number,
  work: Promise<T>,
  clock: Clock = systemClock,
): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(time, () => resolve(undefined));
    work.then(resolve, reject).finally(cancel);
  });
}

/** A counter that rises with every change to what a status would show. */
export class Revision {
  current: number;
  private readonly waiters = new Set<() => void>();

  constructor(private readonly clock: Clock) {
    // So that a view notices when it is talking to a new daemon.
    this.current = clock.now();
  }

  bump(): void {
    this.current++;
    for (const wake of this.waiters) wake();
  }

  /** Resolves at the next change, or after `timeout`. */
  next(timeout: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        cancel();
        this.waiters.delete(wake);
        resolve();
      };
      const cancel = this.clock.after(timeout, wake);
      this.waiters.add(wake);
    });
  }
}

/** Calls made together, or while one is under way, become one call of `run`, which keeps their order. */
export function batched<Item, Result>(
  run: (items: Item[]) => Promise<Result[]>,
): (item: Item) => Promise<Result> {
  let open: { items: Item[]; results: Promise<Result[]> } | undefined;
  const inTurn = pLimit(1);
  return async (item) => {
    if (!open) {
      const items: Item[] = [];
      const results = inTurn(() => {
        open = undefined;
        return run(items);
      });
      open = { items, results };
    }
    const place = open.items.push(item) - 1;
    return (await open.results)[place] as Result;
  };
}

/** Synchronous work is far cheaper, so hooks get their turn this often, in milliseconds. */
const SLICE = 4;

/** For a long loop to await in each round. It yields to the event loop when a slice is used up. */
export function slicer(): () => Promise<void> {
  let start = performance.now();
  return async () => {
    if (performance.now() - start < SLICE) return;
    await nextTurn();
    start = performance.now();
  };
}

/** So many times in any minute, and no more. */
export class RateLimit {
  private times: number[] = [];

  constructor(private readonly most: number) {}

  admits(now: number): boolean {
    this.times = this.times.filter((at) => Math.abs(now - at) < MINUTE);
    return this.times.length < this.most && this.times.push(now) > 0;
  }
}

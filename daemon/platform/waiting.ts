import { type Clock, systemClock } from './clock.js';

/** The result of `work`, or undefined if it takes longer. The work goes on either way. */
export function within<T>(
  milliseconds: number,
  work: Promise<T>,
  clock: Clock = systemClock,
): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(milliseconds, () => resolve(undefined));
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

/** The result of `work`, or undefined if it takes longer. The work goes on either way. */
export function within<T>(milliseconds: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, milliseconds, undefined);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Runs the tasks of one key one after another. */
export class Queues {
  private readonly tails = new Map<string, Promise<unknown>>();

  run<T>(key: string, task: () => Promise<T>): Promise<T> {
    const result = this.tails.get(key)?.then(task) ?? task();
    const forget = (): void => {
      if (this.tails.get(key) === tail) this.tails.delete(key);
    };
    const tail = result.then(forget, forget);
    this.tails.set(key, tail);
    return result;
  }
}

/** A counter that rises with every change to what a status would show. */
export class Revision {
  /** Starts from the clock, so that a view notices when it is talking to a new daemon. */
  current = Date.now();
  private readonly waiters = new Set<() => void>();

  bump(): void {
    this.current++;
    for (const wake of this.waiters) wake();
  }

  /** Resolves at the next change, or after `timeout`. */
  next(timeout: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.waiters.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, timeout);
      this.waiters.add(wake);
    });
  }
}

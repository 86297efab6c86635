import type { Clock } from '../../daemon/platform/clock.js';

/** Runs as the real clock does, which git and sockets need, and can skip ahead. */
export class SkippingClock implements Clock {
  skipped = 0;
  private readonly timers = new Set<{ due: number; fire(): void }>();

  readonly now = (): number => Date.now() + this.skipped;

  after(milliseconds: number, run: () => void): () => void {
    const cancel = () => {
      clearTimeout(real);
      this.timers.delete(timer);
    };
    const fire = () => {
      cancel();
      run();
    };
    const timer = { due: this.now() + milliseconds, fire };
    const real = setTimeout(fire, milliseconds);
    this.timers.add(timer);
    return cancel;
  }

  /** Fires what falls due, as after a sleep. */
  skip(milliseconds: number): void {
    this.skipped += milliseconds;
    for (const { due, fire } of [...this.timers]) if (due <= this.now()) fire();
  }
}

import { messageOf } from '../../shared/errors.js';
import type { Problem } from '../../shared/status.js';
import { inert } from '../../shared/text.js';
import { RELAY_TIMING } from '../limits.js';
import type { Store } from '../store/store.js';

const CAUSE_LENGTH = 200;

export function storeProblem(error: unknown): Problem {
  return {
    message: `The relay cannot use its store: ${inert(messageOf(error), CAUSE_LENGTH)}`,
    fix: "Try again shortly. If it lasts, the relay's operator should check its disk or its Redis.",
  };
}

/** Whether the store takes writes, by what they last did and by a trial write. */
export class StoreHealth {
  problem: Problem | undefined;
  private failedAt = Number.NEGATIVE_INFINITY;
  private checkedAt = Number.NEGATIVE_INFINITY;
  private checking: Promise<void> | undefined;

  constructor(
    private readonly store: Store,
    private readonly now: () => number,
    private readonly changed: (problem: Problem | undefined) => void,
  ) {}

  failed(error: unknown): void {
    this.failedAt = this.now();
    if (!this.problem) this.set(storeProblem(error));
  }

  /** Never rejects. Callers that overlap share one trial. */
  check(): Promise<void> {
    this.checkedAt = this.now();
    this.checking ??= this.tryWrite().finally(() => {
      this.checking = undefined;
    });
    return this.checking;
  }

  async tick(): Promise<void> {
    const isDue = Math.abs(this.now() - this.checkedAt) >= RELAY_TIMING.storeCheck;
    if (this.problem || isDue) await this.check();
  }

  private async tryWrite(): Promise<void> {
    try {
      await this.store.check();
    } catch (error) {
      this.failed(error);
      return;
    }
    // A nearly full disk takes the trial, and still refuses the larger write that each tick repeats.
    const isQuiet = Math.abs(this.now() - this.failedAt) >= 2 * RELAY_TIMING.tick;
    if (this.problem && isQuiet) this.set(undefined);
  }

  private set(problem: Problem | undefined): void {
    this.problem = problem;
    this.changed(problem);
  }
}

import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { messageOf, RuniError } from '../../shared/errors.js';
import type { Problem } from '../../shared/status.js';
import { HOUR } from '../../shared/timing.js';
import type { Clock } from './clock.js';

/** What went wrong lately with nobody there to tell: logged once, and kept for doctor. */
export class Problems {
  private readonly seen: LRUCache<string, Problem>;

  constructor(
    private readonly log: Logger,
    clock: Clock,
  ) {
    this.seen = new LRUCache({ max: 20, ttl: HOUR, ttlResolution: 0, perf: clock });
  }

  readonly report = (problem: Problem): void => {
    if (!this.seen.has(problem.message)) this.log.warn(problem.message);
    this.seen.set(problem.message, problem);
  };

  readonly reportError = (error: unknown): void => {
    if (!(error instanceof RuniError)) this.log.error({ err: error }, 'unexpected failure');
    const fix = error instanceof RuniError ? error.fix : undefined;
    this.report({ message: messageOf(error), fix: fix ?? 'See the log in ~/.runi/logs.' });
  };

  /** For a step whose failure must not stop what follows it. */
  attempt(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.reportError(error);
    }
  }

  /** Oldest first. */
  get recent(): Problem[] {
    return [...this.seen.values()].reverse();
  }
}

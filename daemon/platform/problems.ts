import type { Logger } from 'pino';
import { messageOf, RuniError } from '../../shared/errors.js';
import type { Problem } from '../../shared/status.js';
import { HOUR } from '../../shared/timing.js';

const SHOWN_FOR = HOUR;
const MOST_KEPT = 20;

/** What went wrong lately with nobody there to tell: logged once, and kept for doctor. */
export class Problems {
  private readonly seen = new Map<string, { problem: Problem; at: number }>();

  constructor(private readonly log: Logger) {}

  readonly report = (problem: Problem): void => {
    if (!this.seen.delete(problem.message)) this.log.warn(problem.message);
    this.seen.set(problem.message, { problem, at: Date.now() });
    const [oldest] = this.seen.keys();
    if (oldest !== undefined && this.seen.size > MOST_KEPT) this.seen.delete(oldest);
  };

  readonly reportError = (error: unknown): void => {
    if (!(error instanceof RuniError)) this.log.error({ err: error }, 'unexpected failure');
    const fix = error instanceof RuniError ? error.fix : undefined;
    this.report({ message: messageOf(error), fix: fix ?? 'See the log in ~/.runi/logs.' });
  };

  get recent(): Problem[] {
    return [...this.seen.values()]
      .filter(({ at }) => Date.now() - at < SHOWN_FOR)
      .map(({ problem }) => problem);
  }
}

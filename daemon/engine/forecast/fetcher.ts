/** `runi config fetch`: prefetches each clone on its owner's word, and less often while that fails. */

import { ensure, uniqueBy } from '../../../shared/collections.js';
import { parseDuration } from '../../../shared/duration.js';
import type { FetchHealth } from '../../../shared/local-api.js';
import { isoTime, TIMING } from '../../../shared/timing.js';
import { prefetch } from '../../git/fetch.js';
import { lastFetchAt } from '../../git/prefetched.js';
import type { Tree } from '../../model/tree.js';
import type { Engine } from '../engine.js';

interface Attempts {
  root: string;
  triedAt?: number;
  fetchedAt?: number;
  failures: number;
  failure?: string | undefined;
}

export class Fetcher {
  private readonly clones = new Map<string, Attempts>();
  private running: AbortController | undefined;

  constructor(private readonly engine: Engine) {}

  /** Starts the fetch that has been due the longest, unless one is running. */
  tick(): void {
    const interval = this.interval;
    if (interval === undefined) this.stop();
    if (interval === undefined || this.running) return;
    const { clock, trees } = this.engine;
    const triedAt = (tree: Tree): number => this.attemptsIn(tree).triedAt ?? 0;
    const due = trees.all.filter((tree) => dueAt(this.attemptsIn(tree), interval) <= clock.now());
    const [tree] = due.sort((a, b) => triedAt(a) - triedAt(b));
    if (tree) void this.fetch(tree);
  }

  stop(): void {
    this.running?.abort();
    this.clones.clear();
  }

  /** The latest in any of their clones, be it git's or Runi's own. */
  lastFetchIn(trees: Tree[]): number {
    const checkouts = trees.map(({ worktree }) => worktree.checkout);
    const times = uniqueBy(checkouts, ({ commonDir }) => commonDir).flatMap((checkout) => [
      lastFetchAt(checkout),
      this.clones.get(checkout.commonDir)?.fetchedAt ?? 0,
    ]);
    return Math.max(0, ...times);
  }

  hasPrefetched({ worktree: { checkout } }: Tree, since: number): boolean {
    return (this.clones.get(checkout.commonDir)?.fetchedAt ?? 0) > since;
  }

  health(trees: Tree[]): FetchHealth[] | undefined {
    const interval = this.interval;
    if (interval === undefined) return undefined;
    const now = this.engine.clock.now();
    return Array.from(new Set(trees.map((tree) => this.attemptsIn(tree))), (attempts) => ({
      root: attempts.root,
      fetchedAt: attempts.fetchedAt === undefined ? undefined : isoTime(attempts.fetchedAt),
      failure: attempts.failure,
      nextAt: isoTime(Math.max(now, dueAt(attempts, interval))),
    }));
  }

  private get interval(): number | undefined {
    const every = this.engine.preferences.settings.fetch;
    return every === 'off' ? undefined : parseDuration(every);
  }

  private attemptsIn({ root, worktree }: Tree): Attempts {
    return ensure(this.clones, worktree.checkout.commonDir, () => ({ root, failures: 0 }));
  }

  private async fetch(tree: Tree): Promise<void> {
    const attempts = this.attemptsIn(tree);
    this.running = new AbortController();
    attempts.failure = await prefetch(tree.worktree.checkout, this.running.signal);
    this.running = undefined;
    attempts.triedAt = this.engine.clock.now();
    attempts.failures = attempts.failure ? attempts.failures + 1 : 0;
    if (!attempts.failure) attempts.fetchedAt = attempts.triedAt;
    this.engine.forecaster.follow();
  }
}

function dueAt({ triedAt, failures }: Attempts, interval: number): number {
  if (triedAt === undefined) return 0;
  return triedAt + Math.min(interval * 2 ** failures, Math.max(interval, TIMING.fetchBackoffMax));
}

/** Runs one scan at a time, folds together those that wait, and lets bursts of events end first. */
import { SECOND } from '../../../shared/timing.js';
import { MAX_PATHSPECS } from '../../git/run.js';

/** `named` files were written by an edit tool. `hinted` paths are where the watcher saw something. */
export type ScanJob = { kind: 'whole' } | { kind: 'named' | 'hinted'; paths: string[] };

/** `busy`: the tree was changing, so try again. `wider`: only a whole scan can tell. */
export type Verdict = 'done' | 'busy' | 'wider';

const QUIET = 25;
const MAX_DELAY = 250;
const FIRST_RETRY = 40;
const MAX_RETRY = SECOND;
/** Nobody waits longer than this for the tree to hold still. The scan stays due. */
const PATIENCE = 2 * SECOND;

/** Scans that are due, and who waits for them. */
class Batch {
  paths = new Set<string>();
  whole = false;
  waiters: { resolve(): void; since: number }[] = [];

  get isDue(): boolean {
    return this.whole || this.paths.size > 0;
  }

  add(paths: Iterable<string> | undefined): void {
    for (const path of paths ?? []) this.paths.add(path);
    this.whole ||= paths === undefined || this.paths.size > MAX_PATHSPECS;
    if (this.whole) this.paths.clear();
  }

  done(): Promise<void> {
    return new Promise((resolve) => this.waiters.push({ resolve, since: performance.now() }));
  }

  /** Gives whether anybody had waited for that long. */
  release(waitedFor = 0): boolean {
    const cutoff = performance.now() - waitedFor;
    const released = this.waiters.filter(({ since }) => since <= cutoff);
    this.waiters = this.waiters.filter(({ since }) => since > cutoff);
    for (const { resolve } of released) resolve();
    return released.length > 0;
  }
}

export class ScanQueue {
  /** Somebody has given up waiting for a scan, which is still due. */
  isOverdue = false;
  private named = new Batch();
  private rest = new Batch();
  private running: Batch | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** On the monotonic clock: when `rest` may start, and when the burst that it waits out began. */
  private startAt = 0;
  private burstStart = 0;
  private restedAt = 0;
  private retryDelay = FIRST_RETRY;
  private closed = false;

  /** `scan` never rejects. */
  constructor(private readonly scan: (job: ScanJob) => Promise<Verdict>) {}

  request(paths?: string[]): Promise<void> {
    if (this.closed || paths?.length === 0) return Promise.resolve();
    const batch = paths ? this.named : this.rest;
    batch.add(paths);
    if (!paths) [this.startAt, this.burstStart] = [0, Number.NEGATIVE_INFINITY];
    const done = batch.done();
    queueMicrotask(() => this.next());
    return done;
  }

  hint(paths?: string[]): void {
    if (this.closed) return;
    const now = performance.now();
    if (!this.rest.isDue) this.burstStart = now;
    this.rest.add(paths);
    // A scan that somebody asked for is not put off.
    if (this.burstStart === Number.NEGATIVE_INFINITY) return;
    this.startAt = Math.max(Math.min(now + QUIET, this.burstStart + MAX_DELAY), this.restedAt);
    this.timer ??= setTimeout(() => this.next(), QUIET);
  }

  settling(): Promise<void> | undefined {
    const batches = [this.running, ...[this.named, this.rest].filter(({ isDue }) => isDue)];
    const waits = batches.flatMap((batch) => batch?.done() ?? []);
    return waits.length > 0 ? Promise.all(waits).then(() => {}) : undefined;
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timer);
    await this.running?.done();
    for (const batch of [this.named, this.rest]) batch.release();
    [this.named, this.rest] = [new Batch(), new Batch()];
  }

  private next(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.running || this.closed) return;
    const wait = this.startAt - performance.now();
    if (this.named.isDue) {
      void this.run(this.named, 'named');
      this.named = new Batch();
    } else if (this.rest.isDue && wait <= 0) {
      void this.run(this.rest, 'hinted');
      this.rest = new Batch();
    } else if (this.rest.isDue) {
      this.timer = setTimeout(() => this.next(), wait);
    }
  }

  private async run(batch: Batch, kind: 'named' | 'hinted'): Promise<void> {
    this.running = batch;
    const start = performance.now();
    let verdict: Verdict = 'wider';
    if (!batch.whole) verdict = await this.scan({ kind, paths: [...batch.paths] });
    if (verdict === 'wider') {
      batch.add(undefined);
      verdict = await this.scan({ kind: 'whole' });
    }
    const now = performance.now();
    // Under a storm of events, whole scans take at most half of the time.
    if (batch.whole) this.restedAt = now + (now - start);
    if (verdict === 'done' || this.closed) {
      if (kind === 'hinted') {
        this.retryDelay = FIRST_RETRY;
        this.isOverdue = false;
      }
      batch.release();
    } else {
      this.retry(batch, now);
    }
    this.running = undefined;
    this.next();
  }

  private retry(batch: Batch, now: number): void {
    if (batch.release(PATIENCE)) this.isOverdue = true;
    this.rest.add(batch.whole ? undefined : batch.paths);
    this.rest.waiters.push(...batch.waiters);
    this.burstStart = now;
    this.startAt = now + this.retryDelay;
    this.retryDelay = Math.min(MAX_RETRY, this.retryDelay * 1.5);
  }
}

/** One watched worktree: its scanner, and all that makes it scan. */

import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { Logger } from 'pino';
import { codeOf, RuniError } from '../../shared/errors.js';
import type { WatcherHealth } from '../../shared/local-api.js';
import type { Home } from '../../shared/node/home.js';
import { isRepositoryPath } from '../../shared/paths.js';
import type { Problem } from '../../shared/status.js';
import { SECOND } from '../../shared/timing.js';
import { AttributeCache } from '../git/attributes.js';
import type { Checkout } from '../git/checkout.js';
import { Differ } from '../git/diff.js';
import { stagedPaths } from '../git/index-files.js';
import { isRemoved } from '../git/locate.js';
import { lookAtTreeLock } from '../git/operation.js';
import type { Clock } from '../platform/clock.js';
import { PrivacyRules } from '../privacy/rules.js';
import { lookAtFile } from './scan/content.js';
import { SavedScanFile } from './scan/saved-scan.js';
import { type ScanJob, ScanQueue, type Verdict } from './scan/scan-queue.js';
import { Scanner } from './scan/scanner.js';
import type { BranchWork, IntegrationForecast, Scan, Worktree, WorktreeEvents } from './types.js';
import { cloneStamp } from './watch/git-stamps.js';
import { GitWatcher } from './watch/git-watcher.js';
import { slowScanInterval, TICK } from './watch/pace.js';
import { TreeWatcher } from './watch/tree-watcher.js';

export interface WorktreeOptions {
  checkout: Checkout;
  clock: Clock;
  home: Home;
  log: Logger;
  /** The integration branch, where the user chose one. */
  base: string | undefined;
  watchedSince: number;
  events: WorktreeEvents;
  report: (problem: Problem) => void;
}

/** One git command touches its folder many times, and `git worktree add` goes on well after. */
const CHECK_DELAYS = [20, 500];
const COSTS_KEPT = 5;
/** A write that comes later than this after an edit tool's start may be someone else's. */
const ANNOUNCED_FOR = SECOND;

let openWorktrees = 0;

export function openWorktree(options: WorktreeOptions): Worktree {
  return new WatchedWorktree(options);
}

class WatchedWorktree implements Worktree {
  readonly checkout: Checkout;
  readonly privacy: PrivacyRules;
  private readonly differ: Differ;
  private readonly saved: SavedScanFile;
  private readonly scanner: Scanner;
  private readonly queue = new ScanQueue((job) => this.scan(job));
  private readonly treeWatcher: TreeWatcher;
  private readonly gitWatcher: GitWatcher;
  private cancelTick: () => void;
  private readonly checkTimers = new Map<number, NodeJS.Timeout>();
  private clone: string;
  /** The files that an edit tool is about to write. */
  private announced = { paths: new Set<string>(), at: 0 };
  private isUnborn = false;
  private watchedUnder: object | undefined;
  private wholeScans = { lastAt: performance.now(), costs: [] as number[] };
  private error: string | undefined;
  private state: 'open' | 'gone' | 'closed' = 'open';

  constructor(private readonly options: WorktreeOptions) {
    const { checkout, clock, home, base, watchedSince, report } = options;
    const id = createHash('sha256').update(checkout.root).digest('hex').slice(0, 16);
    this.checkout = checkout;
    this.privacy = new PrivacyRules(checkout, home);
    this.differ = new Differ(checkout, join(home.root, 'tmp', id));
    this.saved = new SavedScanFile(join(home.state, 'worktrees', `${id}.json`), report);
    const readers = { checkout, differ: this.differ, attributes: new AttributeCache(checkout) };
    this.scanner = new Scanner({
      readers,
      clock,
      privacy: this.privacy,
      base,
      watchedSince,
      saved: this.saved.read(),
    });
    this.treeWatcher = new TreeWatcher(
      checkout.root,
      this.privacy,
      () => this.work?.files.keys() ?? [],
      (paths) => this.touched(paths),
    );
    this.gitWatcher = new GitWatcher(checkout, home, () => this.checkStampsSoon());
    this.clone = cloneStamp(checkout);
    this.differ.clean();
    this.cancelTick = clock.after(TICK, () => this.tick());
    openWorktrees++;
    void this.queue.request();
  }

  get work(): BranchWork | undefined {
    return this.scanner.work;
  }

  get parked(): readonly BranchWork[] {
    return this.scanner.leftWork;
  }

  refresh(paths?: string[]): Promise<void> {
    return this.queue.request(paths?.every(isRepositoryPath) ? paths : undefined);
  }

  prepare(paths: string[]): void {
    this.announced = { paths: new Set(paths), at: performance.now() };
    // A scan asks again, and deals with the failure.
    this.scanner.prepare(paths.filter(isRepositoryPath)).catch(() => {});
  }

  settling(): Promise<void> | undefined {
    return this.queue.settling();
  }

  park(branch: string): void {
    this.scanner.leftBranches.add(branch, this.options.clock.now());
    void this.queue.request();
  }

  setBase(branch: string | undefined): void {
    this.scanner.refCache.choose(branch);
    if (!this.scanner.refCache.isCurrent()) void this.queue.request();
  }

  integrationConflicts(paths?: string[]): Promise<IntegrationForecast> {
    return this.scanner.integrationConflicts(paths);
  }

  lastCommittedAt(path: string): number | undefined {
    return this.scanner.lastCommittedAt(path);
  }

  async staged(indexFile?: string): Promise<string[]> {
    const paths = await stagedPaths(this.checkout, indexFile);
    const hidden = await this.privacy.hidden(paths);
    return paths.filter((path) => !hidden.has(path)).map((path) => path.normalize('NFC'));
  }

  health(): WatcherHealth {
    const { size, partial } = this.treeWatcher;
    const error = this.error ?? this.privacy.unreadable();
    return {
      root: this.checkout.root,
      directories: size,
      ...(partial && { partial }),
      ...(error && { error }),
    };
  }

  async close({ forget } = { forget: false }): Promise<void> {
    if (this.state !== 'closed') openWorktrees--;
    this.state = 'closed';
    this.cancelTick();
    for (const timer of this.checkTimers.values()) clearTimeout(timer);
    await Promise.all([this.queue.close(), this.treeWatcher.close(), this.gitWatcher.close()]);
    this.differ.clean();
    this.saved.close({ forget });
  }

  /** An edit tool's write is scanned while the hook that reports it is still starting. */
  private touched(paths: string[] | undefined): void {
    const isAnnounced = (path: string): boolean =>
      this.announced.paths.has(path) &&
      performance.now() - this.announced.at < ANNOUNCED_FOR &&
      // An empty file may be one that is halfway through being written.
      Boolean(lookAtFile(join(this.checkout.root, path))?.size) &&
      !lookAtTreeLock(this.checkout);
    if (paths?.every(isAnnounced)) void this.queue.request(paths);
    else this.queue.hint(paths);
  }

  private async scan(job: ScanJob): Promise<Verdict> {
    const start = performance.now();
    try {
      const outcome = this.isThere() ? await this.scanner.scan(job) : 'done';
      if (!this.isThere()) return 'done';
      if (outcome === 'busy' || outcome === 'wider') return outcome;
      if (job.kind === 'whole') this.afterWholeScan(start);
      if (outcome !== 'done') this.announce(outcome);
    } catch (error) {
      if (!this.isThere()) return 'done';
      // A file can vanish under git, so the first failure gets another try at once.
      if (job.kind !== 'whole') return 'wider';
      const isFirst = this.error === undefined;
      this.fail(error);
      if (isFirst) return 'busy';
    }
    return 'done';
  }

  private afterWholeScan(start: number): void {
    const lastAt = performance.now();
    this.wholeScans = {
      lastAt,
      costs: [...this.wholeScans.costs, lastAt - start].slice(-COSTS_KEPT),
    };
    this.error = undefined;
    this.gitWatcher.cover(this.scanner.refCache.files);
    if (this.watchedUnder === this.scanner.rules) return;
    this.watchedUnder = this.scanner.rules;
    this.treeWatcher.restart();
  }

  private announce(scan: Scan): void {
    this.treeWatcher.follow();
    this.saved.saveSoon(() => this.scanner.saved);
    this.options.events.scanned(scan);
    // The first commit gives the clone a root commit to be known by.
    const wasUnborn = this.isUnborn;
    this.isUnborn = this.work?.baseCommit === undefined;
    if (wasUnborn && !this.isUnborn) this.options.events.cloneChanged();
  }

  /** Any other error's message could name an ignored path. */
  private fail(error: unknown): void {
    const cause = codeOf(error) ?? (error instanceof Error ? error.name : 'unknown error');
    const message = error instanceof RuniError ? error.message : `The scan failed (${cause}).`;
    const frames = error instanceof Error ? error.stack?.match(/^ +at .*/gm) : undefined;
    if (message !== this.error)
      this.options.log.warn({ root: this.checkout.root, frames }, message);
    this.error = message;
    this.wholeScans.lastAt = performance.now();
  }

  /** False once it is closed or removed. Tells of a removal once. */
  private isThere(): boolean {
    if (this.state !== 'open') return false;
    if (!isRemoved(this.checkout)) return true;
    this.state = 'gone';
    queueMicrotask(() => this.options.events.gone());
    return false;
  }

  private tick(): void {
    this.cancelTick = this.options.clock.after(TICK, () => this.tick());
    const { lastAt, costs } = this.wholeScans;
    const fullyWatched = this.treeWatcher.partial === undefined && this.error === undefined;
    const cost = costs.length > 0 ? Math.min(...costs) : 0;
    if (performance.now() - lastAt > slowScanInterval(cost, openWorktrees, fullyWatched)) {
      this.treeWatcher.recover();
      this.queue.hint();
    }
    void this.checkStamps();
  }

  private checkStampsSoon(): void {
    for (const delay of CHECK_DELAYS) {
      if (this.checkTimers.has(delay) || this.state !== 'open') continue;
      const timer = setTimeout(() => {
        this.checkTimers.delete(delay);
        void this.checkStamps();
      }, delay);
      this.checkTimers.set(delay, timer);
    }
  }

  /** Compares stamps, and scans only if one has changed. */
  private async checkStamps(): Promise<void> {
    if (!this.isThere()) return;
    try {
      const clone = cloneStamp(this.checkout);
      if (clone !== this.clone) this.options.events.cloneChanged();
      this.clone = clone;
      if (this.error !== undefined || this.work === undefined) return;
      const siblingsMatter = this.parked.length > 0 && this.scanner.refCache.haveSiblingsMoved();
      if (siblingsMatter || (await this.scanner.isBehind())) this.queue.hint();
    } catch {
      // The scan meets the same failure, and reports it.
      this.queue.hint();
    }
  }
}

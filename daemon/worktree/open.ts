/** One watched worktree: its scanner, and all that makes it scan. */

import { join } from 'node:path';
import { codeOf, RuniError } from '../../shared/errors.js';
import type { WatcherHealth } from '../../shared/local-api.js';
import type { Home } from '../../shared/node/home.js';
import { randomId } from '../../shared/node/ids.js';
import { isRepositoryPath } from '../../shared/paths.js';
import { SECOND } from '../../shared/timing.js';
import type { Checkout } from '../git/locate.js';
import { lookAtTreeLock } from '../git/operation.js';
import { asScan, stalledIn, urgently } from '../git/pool.js';
import { PrivacyRules } from '../privacy/rules.js';
import { Readers } from '../work/readers.js';
import type { BranchWork } from '../work/work.js';
import { lookAtFile } from './scan/content.js';
import { SavedScanFile } from './scan/saved-scan.js';
import { type ScanJob, ScanQueue, type Verdict } from './scan/scan-queue.js';
import { Scanner } from './scan/scanner.js';
import type { Location, Scan, WorktreeOptions } from './types.js';
import { Triggers } from './watch/triggers.js';
import { Whereabouts } from './watch/whereabouts.js';

/** A write that comes later than this after an edit tool's start may be someone else's. */
const ANNOUNCED_FOR = SECOND;

/** Holds an object store for each watched worktree. Nothing in it outlives the daemon. */
export function storesIn({ root }: Home): string {
  return join(root, 'tmp');
}

export class Worktree {
  readonly checkout: Checkout;
  readonly readers: Readers;
  readonly privacy: PrivacyRules;

  private readonly saved: SavedScanFile;
  readonly scanner: Scanner;
  /** While `parked` lacks a branch that a removed worktree has handed over. */
  readingParked: Promise<void> | undefined;
  private readonly queue = new ScanQueue((job) => asScan(this.checkout, this.scan(job)));
  private readonly triggers: Triggers;
  private readonly locator: Whereabouts;
  /** The files that an edit tool is about to write. */
  private announced = { paths: new Set<string>(), at: 0 };
  private isUnborn = false;
  private error: string | undefined;
  private unreadableRules: string | undefined;
  private stage: 'open' | 'gone' | 'closed' = 'open';

  constructor(readonly options: WorktreeOptions) {
    const { checkout, cache, home, report } = options;

    this.checkout = checkout;
    this.privacy = new PrivacyRules(checkout, home);

    this.saved = new SavedScanFile(home, checkout.root, report);
    const folder = join(storesIn(home), randomId(8));
    this.readers = new Readers(checkout, cache, folder, options.pushedHeads);
    this.scanner = new Scanner(this, this.saved);
    this.locator = new Whereabouts(checkout);
    this.triggers = new Triggers(this, (paths) => this.touched(paths));
    void this.queue.request();
  }

  /** Undefined until the first scan. Without files while a rule file is unreadable. */
  get work(): BranchWork | undefined {
    return this.scanner.work;
  }

  /** Committed work on branches that were checked out here and no longer are anywhere. */
  get parked(): readonly BranchWork[] {
    return this.scanner.leftWork;
  }

  /** Why `work` may be out of date or incomplete, if it may. */
  get problem(): string | undefined {
    const stalled = stalledIn(this.checkout, performance.now());
    if (stalled) return `git ${stalled} does not answer there.`;
    return this.error ?? this.unreadableRules ?? this.scanner.historyWatch.jjProblem;
  }

  /** It has not held still for a scan that was asked for, so `work` may be out of date. */
  get isBusy(): boolean {
    return this.queue.isOverdue;
  }

  /** Another one whenever the work, the rules or the problem is. */
  get state(): string {
    const works = [this.work, ...this.parked].map((work) => work?.id);
    return `${works} ${this.scanner.rules} ${this.problem} ${this.isBusy} ${Boolean(this.readingParked)}`;
  }

  /** Resolves after a scan that began after the call, of `paths` alone if given. Never rejects. */
  refresh(paths?: string[]): Promise<void> {
    if (!paths?.every(isRepositoryPath)) return this.queue.request();
    return urgently(this.checkout, this.queue.request(paths));
  }

  /** Looks up ahead of an edit what its scan will need, which leaves that scan one git process. */
  prepare(paths: string[]): void {
    this.announced = { paths: new Set(paths), at: performance.now() };
    // A scan asks again, and deals with the failure.
    this.scanner.prepare(paths.filter(isRepositoryPath)).catch(() => {});
  }

  /** Resolves when the scans now running or due are done. Undefined when there are none. */
  settling(): Promise<void> | undefined {
    const scans = this.queue.settling();
    return scans && urgently(this.checkout, scans);
  }

  /** Adds a branch to `parked`, for the work of a linked worktree that was removed. */
  park(branch: string, rules: string[]): void {
    this.scanner.leftBranches.add(branch, this.options.clock.now(), rules);
    const reading = this.queue.request().then(() => {
      if (this.readingParked === reading) this.readingParked = undefined;
    });
    this.readingParked = reading;
  }

  setBase(branch: string | undefined): void {
    this.scanner.historyWatch.chosenBase = branch;
    if (!this.scanner.historyWatch.isCurrent()) void this.queue.request();
  }

  whereabouts(): Location {
    return this.locator.find(performance.now());
  }

  health(): WatcherHealth {
    const { files } = this.triggers;
    const error = this.privacy.unreadable() ?? this.problem;
    return { root: this.checkout.root, directories: files.size, partial: files.whyPartial, error };
  }

  /** With `forget`, also deletes what it remembers across restarts. */
  async close({ forget } = { forget: false }): Promise<void> {
    this.stage = 'closed';
    // At once, since a worktree that is added in the same place would read it.
    if (forget) this.saved.close({ forget });
    await Promise.all([this.queue.close(), this.triggers.close()]);
    if (!forget) this.saved.close({ forget });
    this.readers.store.remove();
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
      if (this.stage !== 'open') return 'done';
      if (outcome === 'busy' || outcome === 'wider') return outcome;
      this.unreadableRules = this.privacy.unreadable();
      if (job.kind === 'whole') {
        this.error = undefined;
        this.triggers.afterWholeScan(performance.now() - start);
      }
      if (outcome !== 'done') this.announce(outcome);
    } catch (error) {
      if (!this.isThere()) return 'done';
      this.scanner.distrustFiles();
      // A file can vanish under git, so the first failure gets another try at once.
      if (job.kind !== 'whole') return 'wider';
      const isFirst = this.error === undefined;
      this.fail(error);
      if (isFirst) return 'busy';
    }
    return 'done';
  }

  private announce(scan: Scan): void {
    this.triggers.files.follow([...(this.work?.files.keys() ?? [])]);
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
    this.triggers.afterFailure();
  }

  /** False once it is closed, removed or moved, which it tells once. */
  isThere(): boolean {
    if (this.stage !== 'open') return false;
    const found = this.whereabouts();
    if (found === 'missing') this.triggers.git.checkSoon();
    if (found === 'here' || found === 'missing') return found === 'here';
    this.stage = 'gone';
    queueMicrotask(() => this.options.events.gone());
    return false;
  }
}

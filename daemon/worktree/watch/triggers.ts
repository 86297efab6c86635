/** All that makes a worktree scan unasked: events of its files and of git's, and the timer. */

import { MINUTE, SECOND } from '../../../shared/timing.js';
import type { Worktree } from '../open.js';
import { checkoutFiles, GitWatcher } from './git-watcher.js';
import { RootWatcher } from './root-watcher.js';
import { TreeWatcher } from './tree-watcher.js';
import type { Hint, Watcher } from './watcher.js';

/** Between looks at the stamps of refs and rule files, which need no git process. */
const TICK = 5 * SECOND;

const WHEN_WATCHED = MINUTE;
const WHEN_PARTLY_WATCHED = 10 * SECOND;
const AT_LEAST_EVERY = 15 * MINUTE;
/** Rest for each unit of time spent scanning. git uses several threads, hence the margin on 1%. */
const REST_RATIO = 400;

/** `cost` is how long a whole scan takes. All of a daemon's `worktrees` share one allowance. */
function slowScanInterval(cost: number, worktrees: number, fullyWatched: boolean): number {
  const floor = fullyWatched ? WHEN_WATCHED : WHEN_PARTLY_WATCHED;
  return Math.min(AT_LEAST_EVERY, Math.max(floor, cost * worktrees * REST_RATIO));
}

const COSTS_KEPT = 5;

let openWorktrees = 0;

export class Triggers {
  readonly files: Watcher;
  readonly git: GitWatcher;
  private cancelTick: (() => void) | undefined;
  private watchedUnder: string | undefined;
  private wholeScans = { lastAt: performance.now(), costs: [] as number[], isFailing: false };

  constructor(
    private readonly worktree: Worktree,
    private readonly hint: Hint,
  ) {
    const { checkout, clock, home, system = process.platform } = worktree.options;
    // There a watch on a directory covers all below it, and a few thousand watches fail as a whole.
    const isRecursive = system === 'darwin' || system === 'win32';
    this.files = isRecursive ? new RootWatcher(worktree, hint) : new TreeWatcher(worktree, hint);
    this.git = new GitWatcher(checkout, home, () => void this.checkStamps());
    this.cancelTick = clock.after(TICK, () => this.tick());
    openWorktrees++;
  }

  /** `cost` is how long the scan took. */
  afterWholeScan(cost: number): void {
    const costs = [...this.wholeScans.costs, cost].slice(-COSTS_KEPT);
    this.wholeScans = { lastAt: performance.now(), costs, isFailing: false };
    this.coverGitFiles();
    if (this.watchedUnder === this.worktree.scanner.rules) return;
    this.watchedUnder = this.worktree.scanner.rules;
    this.files.restart();
  }

  afterFailure(): void {
    this.wholeScans = { ...this.wholeScans, lastAt: performance.now(), isFailing: true };
  }

  async close(): Promise<void> {
    if (this.cancelTick) openWorktrees--;
    this.cancelTick?.();
    this.cancelTick = undefined;
    await Promise.all([this.files.close(), this.git.close()]);
  }

  private tick(): void {
    this.cancelTick = this.worktree.options.clock.after(TICK, () => this.tick());
    const { lastAt, costs, isFailing } = this.wholeScans;
    const { failure, overBudget } = this.files;
    const fullyWatched = !failure && !overBudget && !isFailing;
    const cost = costs.length > 0 ? Math.min(...costs) : 0;
    if (performance.now() - lastAt > slowScanInterval(cost, openWorktrees, fullyWatched)) {
      // Other failures pass, but the system's limit on watches stays.
      if (failure && failure !== 'ENOSPC') this.files.restart();
      this.hint();
    }
    void this.checkStamps({ isTimed: true });
    // Only space is at stake, and a store that is damaged fails the next scan.
    this.worktree.scanner.prune().catch(() => {});
  }

  private coverGitFiles(): void {
    const { checkout, scanner } = this.worktree;
    const siblings = scanner.leftWork.length > 0 ? checkoutFiles(checkout) : [];
    this.git.cover([...scanner.historyWatch.files, ...siblings]);
  }

  /** Scans only if a stamp has changed. */
  private async checkStamps({ isTimed = false } = {}): Promise<void> {
    const { worktree, hint } = this;
    const { scanner } = worktree;
    if (!worktree.isThere()) return;
    try {
      if (this.git.hasCloneChanged()) worktree.options.events.cloneChanged();
      // The event may have been that of a directory, made or removed on the way to a file.
      if (!isTimed) this.coverGitFiles();
      if (this.wholeScans.isFailing || scanner.work === undefined) return;
      const siblingsMatter =
        scanner.leftWork.length > 0 && scanner.leftBranches.haveCheckoutsMoved();
      if (siblingsMatter || (await scanner.isBehind())) hint();
    } catch {
      // The scan meets the same failure, and reports it.
      hint();
    }
  }
}

/** Watches the few files where a worktree's commits, its base and the user's rules show. */

import { join } from 'node:path';
import { ensure } from '../../../shared/collections.js';
import type { Home } from '../../../shared/node/home.js';
import { configFiles } from '../../git/config.js';
import { jjOperations } from '../../git/jj.js';
import { type Checkout, linkedGitDirs } from '../../git/locate.js';
import { OPERATION_FILES } from '../../git/operation.js';
import { FileWatch } from '../../platform/file-watch.js';
import { look, stampFiles } from '../../platform/stamp.js';

/** One git command touches its files many times, and `git worktree add` goes on well after. */
const CHECK_DELAYS = [20, 500];

/** What concerns a whole clone is left to the first of its worktrees, so that it is done once. */
const clones = new Map<string, { stamp: string; watchers: GitWatcher[] }>();

export class GitWatcher {
  private readonly watch = new FileWatch(() => this.checkSoon());
  private readonly timers = new Map<number, NodeJS.Timeout>();
  private readonly key: string;
  private readonly clone: { stamp: string; watchers: GitWatcher[] };
  private closed = false;

  constructor(
    private readonly checkout: Checkout,
    private readonly home: Home,
    private readonly check: () => void,
  ) {
    this.key = `${home.root}\0${checkout.commonDir}`;
    this.clone = ensure(clones, this.key, () => ({ stamp: cloneStamp(checkout), watchers: [] }));
    this.clone.watchers.push(this);
  }

  /** Another worktree's commit touches none of `files`, and so wakes nobody else. */
  cover(files: string[]): void {
    if (this.closed) return;
    const { gitDir, commonDir } = this.checkout;
    const ofClone = this.clone.watchers[0] === this ? ['worktrees'] : [];
    const own = ['gitdir', 'config.worktree'].map((name) => join(gitDir, name));
    const common = ['config', 'info/exclude', 'info/attributes', ...ofClone];
    const shared = common.map((name) => join(commonDir, name));
    void this.watch.cover([...files, this.home.ignoreFile, ...own, ...shared]);
  }

  /** True once for each change, in one worktree of the clone. */
  hasCloneChanged(): boolean {
    if (this.clone.watchers[0] !== this) return false;
    const before = this.clone.stamp;
    this.clone.stamp = cloneStamp(this.checkout);
    return before !== this.clone.stamp;
  }

  checkSoon(): void {
    for (const delay of CHECK_DELAYS) {
      if (this.timers.has(delay) || this.closed) continue;
      const timer = setTimeout(() => {
        this.timers.delete(delay);
        this.check();
      }, delay);
      this.timers.set(delay, timer);
    }
  }

  async close(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    for (const timer of this.timers.values()) clearTimeout(timer);
    this.clone.watchers = this.clone.watchers.filter((watcher) => watcher !== this);
    const [next] = this.clone.watchers;
    if (next) next.checkSoon();
    else clones.delete(this.key);
    await this.watch.cover([]);
  }
}

/** Those that decide HEAD, the base and the refs named. */
export function historyFiles(checkout: Checkout, refNames: string[]): string[] {
  const own = ['HEAD', 'logs/HEAD', 'reftable/tables.list', ...OPERATION_FILES];
  const common = ['packed-refs', 'reftable/tables.list', 'shallow', ...refNames];
  return [
    ...own.map((name) => join(checkout.gitDir, name)),
    ...[jjOperations(checkout)].filter((path) => look(path)),
    ...common.map((name) => join(checkout.commonDir, name)),
  ];
}

/** Those that change when any worktree of the clone checks out another branch. */
export function checkoutFiles(checkout: Checkout): string[] {
  const gitDirs = [checkout.commonDir, ...linkedGitDirs(checkout)];
  return gitDirs.flatMap((dir) => [join(dir, 'HEAD'), join(dir, 'reftable/tables.list')]);
}

/** Changes with the clone's remotes, its depth and its list of worktrees. */
function cloneStamp(checkout: Checkout): string {
  const { commonDir } = checkout;
  const gitDirs = linkedGitDirs(checkout);
  const links = gitDirs.flatMap((dir) => [join(dir, 'gitdir'), join(dir, 'commondir')]);
  const configs = configFiles({ ...checkout, gitDir: commonDir });
  return stampFiles([...configs, join(commonDir, 'shallow'), ...links]);
}

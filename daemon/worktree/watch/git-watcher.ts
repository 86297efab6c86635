/** Watches the few folders where commits, fetches, new worktrees and the user's rules show. */
import { basename, dirname, join } from 'node:path';
import pLimit from 'p-limit';
import type { Home } from '../../../shared/node/home.js';
import type { Checkout } from '../../git/checkout.js';
import { type DirectoryWatch, watchDirectories } from '../../platform/directory-watch.js';
import { look } from '../../platform/stamp.js';

export class GitWatcher {
  private watched = '';
  private watcher: DirectoryWatch | undefined;
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly checkout: Checkout,
    private readonly home: Home,
    private readonly touched: () => void,
  ) {}

  /** A folder that does not exist yet is picked up by a later call, and by the timer until then. */
  cover(files: string[]): void {
    const { gitDir, commonDir } = this.checkout;
    const fixed = [
      gitDir,
      commonDir,
      join(commonDir, 'info'),
      join(commonDir, 'worktrees'),
      this.home.root,
    ];
    const directories = [...new Set([...fixed, ...files.map(dirname)])].filter((path) =>
      look(path),
    );
    if (directories.join() === this.watched) return;
    this.watched = directories.join();
    const events = {
      touched: (path: string): void => {
        const isOtherOwnFile = dirname(path) === this.home.root && path !== this.home.ignoreFile;
        if (!isOtherOwnFile && !basename(path).endsWith('.lock')) this.touched();
      },
      // The tree's watcher meets the same limit, and reports it.
      failed: (): void => {},
    };
    void this.inTurn(async () => {
      const old = this.watcher;
      this.watcher = await watchDirectories(directories, events);
      await old?.close();
      this.touched();
    });
  }

  async close(): Promise<void> {
    await this.inTurn(() => this.watcher?.close());
  }
}

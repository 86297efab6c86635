/** Watches the few folders where commits, fetches, new worktrees and the user's rules show. */
import { basename, dirname, join } from 'node:path';
import type { FSWatcher } from 'chokidar';
import type { Home } from '../../../shared/node/home.js';
import type { Checkout } from '../../git/checkout.js';
import { watchDirectories } from '../../platform/directory-watch.js';
import { look } from '../../platform/stamp.js';

export class GitWatcher {
  private watched = '';
  private watcher: Promise<FSWatcher | undefined> = Promise.resolve(undefined);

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
    this.watcher = this.watcher.then(async (old) => {
      const watcher = await watchDirectories(directories, events);
      await old?.close();
      this.touched();
      return watcher;
    });
  }

  async close(): Promise<void> {
    await (await this.watcher)?.close();
  }
}

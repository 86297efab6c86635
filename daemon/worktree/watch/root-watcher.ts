/** Watches a worktree with one recursive watch, and drops the events of what is not its work. */

import { relative, sep } from 'node:path';
import { groupBy } from '../../../shared/collections.js';
import {
  type DirectoryEvents,
  type DirectoryWatch,
  watchDirectories,
} from '../../platform/directory-watch.js';
import { isLeftover } from '../names.js';
import { STORES, Watcher } from './watcher.js';

export class RootWatcher extends Watcher {
  private watch: DirectoryWatch | undefined;
  private readonly touchedPaths = new Set<string>();

  get size(): number {
    return this.watch && !this.failure ? 1 : 0;
  }

  /** A sound watch stays, since closing one makes macOS rebuild those of all worktrees. */
  restart(): void {
    this.enqueue(async () => {
      if (this.size > 0) return;
      await this.watch?.close();
      this.failure = undefined;
      const events: DirectoryEvents = {
        touched: (path) => this.touched(relative(this.root, path).replaceAll(sep, '/')),
        failed: (error) => this.fail(error),
      };
      this.watch = await watchDirectories([this.root], events, 'native-recursive');
      this.hint();
    });
  }

  protected async release(): Promise<void> {
    await this.watch?.close();
  }

  private touched(path: string): void {
    if (isLeftover(path) || path.split('/').some((name) => STORES.includes(name))) return;
    if (this.touchedPaths.size === 0) this.enqueue(() => this.passOn());
    this.touchedPaths.add(path);
  }

  private async passOn(): Promise<void> {
    const paths = [...this.touchedPaths];
    this.touchedPaths.clear();
    // An event without a name stands for events that the system had no room for.
    if (paths.includes('')) return this.hint();
    const own = new Set(paths);
    // From the top down, so that a build's output costs one verdict, and not one for each directory.
    for (let depth = 1; ; depth++) {
      const deeper = [...own].filter((path) => path.split('/').length > depth);
      if (deeper.length === 0) break;
      const levels = groupBy(deeper, (path) => path.split('/', depth).join('/'));
      for (const kept of await this.worthWatching([...levels.keys()])) levels.delete(kept);
      for (const path of [...levels.values()].flat()) own.delete(path);
    }
    // On macOS git gives a name composed, where the system may report it decomposed.
    if (own.size > 0) this.hint([...own].flatMap((path) => [path, path.normalize('NFC')]));
  }
}

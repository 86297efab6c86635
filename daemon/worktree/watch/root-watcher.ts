/** Watches a worktree with one recursive watch, and drops the events of what is not its work. */

import { relative, sep } from 'node:path';
import pLimit from 'p-limit';
import { groupBy } from '../../../shared/collections.js';
import { codeOf } from '../../../shared/errors.js';
import { type DirectoryWatch, watchRecursively } from '../../platform/directory-watch.js';
import type { PrivacyRules } from '../../privacy/rules.js';
import { isLeftover } from '../names.js';
import { type Hint, STORES, type Watcher, worthWatching } from './watcher.js';

export class RootWatcher implements Watcher {
  failure: string | undefined;
  private watch: DirectoryWatch | undefined;
  private readonly touchedPaths = new Set<string>();
  private readonly inTurn = pLimit(1);
  private closed = false;

  constructor(
    private readonly root: string,
    private readonly privacy: PrivacyRules,
    private readonly hint: Hint,
  ) {}

  get size(): number {
    return this.watch && !this.failure ? 1 : 0;
  }

  /** A sound watch stays, since closing one makes macOS rebuild those of all worktrees. */
  restart(): void {
    this.enqueue(async () => {
      if (this.size > 0) return;
      await this.watch?.close();
      this.failure = undefined;
      this.watch = await watchRecursively(this.root, {
        touched: (path) => this.touched(relative(this.root, path).replaceAll(sep, '/')),
        failed: (error) => this.fail(error),
      });
      this.hint();
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.inTurn(() => this.watch?.close());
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
      for (const kept of await worthWatching(this.root, this.privacy, [...levels.keys()]))
        levels.delete(kept);
      for (const path of [...levels.values()].flat()) own.delete(path);
    }
    // On macOS git gives a name composed, where the system may report it decomposed.
    if (own.size > 0) this.hint([...own].flatMap((path) => [path, path.normalize('NFC')]));
  }

  private fail(error: unknown): void {
    if (!this.failure) this.hint();
    this.failure = codeOf(error) ?? 'unknown error';
  }

  private enqueue(step: () => Promise<void>): void {
    this.inTurn(() => (this.closed ? undefined : step())).catch((error) => this.fail(error));
  }
}

/** Watches as much of a worktree as a budget allows: from the top down, and where work is. */

import { readdir } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import pLimit from 'p-limit';
import { parentOf } from '../../../shared/paths.js';
import { type DirectoryWatch, watchDirectories } from '../../platform/directory-watch.js';
import { isAboutThePath, look } from '../../platform/stamp.js';
import { isLeftover } from '../names.js';
import { atOrUnder } from '../scan/candidates.js';
import { STORES, Watcher } from './watcher.js';

/** In directories. The reserve, which is per worktree too, goes to those that hold changed files. */
export const WATCH_BUDGET = { worktree: 1_500, daemon: 5_000, reserve: 200 };

/** chokidar lists each directory as it starts, so a few at a time keeps memory low. */
const STAGE = 25;
/** Each stage is one more chokidar instance. */
const MAX_INSTANCES = 200;

let watchedByDaemon = 0;
/** Stages take turns across worktrees, or ten that open at once would need ten times the memory. */
const stageInTurn = pLimit(1);

export class TreeWatcher extends Watcher {
  private readonly directories = new Set<string>();
  private readonly watchers: DirectoryWatch[] = [];

  private readonly changedDirectories = new Set<string>();
  private changedFiles: string[] = [];

  get size(): number {
    return this.directories.size;
  }

  restart(): void {
    this.enqueue(async () => {
      const old = this.forget();
      [this.overBudget, this.failure] = [false, undefined];
      await this.add(['', ...this.unwatchedWork()]);
      await this.addTrees(['']);
      await Promise.all(old.map((watcher) => watcher.close()));
      // Whatever happened before a watch began went unseen.
      this.hint();
    });
  }

  override follow(changedFiles: string[]): void {
    this.changedFiles = changedFiles;
    this.enqueue(async () => {
      if (!this.overBudget) return;
      const paths = this.unwatchedWork();
      await this.catchUp(paths, () => this.add(paths));
    });
  }

  protected release(): Promise<unknown> {
    return Promise.all(this.forget().map((watcher) => watcher.close()));
  }

  private touched(absolutePath: string, how: 'change' | 'rename'): void {
    const path = relative(this.root, absolutePath).replaceAll(sep, '/');
    if (STORES.includes(path) || isLeftover(path)) return;
    this.hint(path === '' ? undefined : [path]);
    // A watch dies with its directory, even if another of the same name is there by now.
    const isChanged = this.directories.has(path)
      ? how === 'rename'
      : look(absolutePath)?.isDirectory();
    if (!isChanged) return;
    if (this.changedDirectories.size === 0) this.enqueue(() => this.rewatch());
    this.changedDirectories.add(path);
  }

  private async rewatch(): Promise<void> {
    const paths = [...this.changedDirectories];
    this.changedDirectories.clear();
    const lost = [...this.directories].filter(atOrUnder(paths));
    for (const path of lost) this.directories.delete(path);
    watchedByDaemon -= lost.length;
    for (const watcher of this.watchers) watcher.drop(lost.map((path) => join(this.root, path)));
    await this.catchUp(paths, async () => this.addTrees(await this.worthWatching(paths)));
    if (this.watchers.length > MAX_INSTANCES) this.restart();
  }

  /** Whatever happened under `paths` before their watches began went unseen. */
  private async catchUp(paths: string[], addWatches: () => Promise<void>): Promise<void> {
    const before = this.size;
    await addWatches();
    if (this.size > before) this.hint(paths);
  }

  /** As many of the unwatched directories that hold changed files as the reserve has room for. */
  private unwatchedWork(): string[] {
    const { worktree, reserve } = WATCH_BUDGET;
    const room = Math.max(0, Math.min(reserve, worktree + reserve - this.size));
    const working = new Set(this.changedFiles.map(parentOf));
    return [...working].filter((path) => !this.directories.has(path)).slice(0, room);
  }

  private async addTrees(tops: string[]): Promise<void> {
    for (let level = tops; level.length > 0 && !this.closed; ) {
      const fresh = level.filter((path) => !this.directories.has(path));
      const { worktree, daemon } = WATCH_BUDGET;
      const room = Math.max(0, Math.min(worktree - this.size, daemon - watchedByDaemon));
      await this.add(fresh.slice(0, room));
      this.overBudget ||= fresh.length > room;
      if (fresh.length > room || this.failure) return;
      const children: string[] = [];
      for (const path of level) children.push(...(await this.subdirectoriesOf(path)));
      level = await this.worthWatching(children);
    }
  }

  private async add(paths: string[]): Promise<void> {
    for (let start = 0; start < paths.length && !this.closed && !this.failure; start += STAGE) {
      const stage = [...new Set(paths.slice(start, start + STAGE))].filter(
        (path) => !this.directories.has(path) && look(join(this.root, path))?.isDirectory(),
      );
      if (stage.length === 0) continue;
      for (const path of stage) this.directories.add(path);
      watchedByDaemon += stage.length;
      const events = { touched: this.touched.bind(this), failed: this.fail.bind(this) };
      const folders = stage.map((path) => join(this.root, path));
      this.watchers.push(await stageInTurn(() => watchDirectories(folders, events)));
    }
  }

  private async subdirectoriesOf(path: string): Promise<string[]> {
    const entries = await readdir(join(this.root, path), { withFileTypes: true }).catch((error) =>
      isAboutThePath(error) ? [] : Promise.reject(error),
    );
    const prefix = path === '' ? '' : `${path}/`;
    return entries
      .filter((entry) => entry.isDirectory() && !STORES.includes(entry.name))
      .map(({ name }) => prefix + name);
  }

  protected override worthWatching(paths: string[]): Promise<string[]> {
    return super.worthWatching(paths.slice(0, 2 * WATCH_BUDGET.worktree));
  }

  private forget(): DirectoryWatch[] {
    watchedByDaemon -= this.size;
    this.directories.clear();
    return this.watchers.splice(0);
  }
}

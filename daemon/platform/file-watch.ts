/** Watches single files. All watches in one directory share one system watch, and one listing. */
import { basename, dirname } from 'node:path';
import { ensure } from '../../shared/collections.js';
import { type DirectoryWatch, watchDirectories } from './directory-watch.js';
import { look } from './stamp.js';

interface Shared {
  listeners: Set<(path: string) => void>;
  watch: Promise<DirectoryWatch>;
}

const shared = new Map<string, Shared>();

export class FileWatch {
  private directories = new Set<string>();
  /** The paths that matter: the files, or the first directory that is missing on the way to one. */
  private paths = new Set<string>();

  constructor(private readonly touched: () => void) {}

  /** `files` need not exist. One that is a directory stands for its entries. */
  async cover(files: string[]): Promise<void> {
    const before = this.directories;
    this.paths = new Set(files.map(nearestToExisting));
    const whole = files.filter((file) => look(file)?.isDirectory());
    this.directories = new Set([...[...this.paths].map(dirname), ...whole]);
    const added = [...this.directories].filter((directory) => !before.has(directory));
    const dropped = [...before].filter((directory) => !this.directories.has(directory));
    const joining = added.map((one) => this.join(one));
    await Promise.all([...joining, ...dropped.map((one) => this.leave(one))]);
    // Whatever happened before a watch began went unseen.
    if (added.length > 0) this.touched();
  }

  private readonly listener = (path: string): void => {
    const directory = dirname(path);
    // A directory's own removal comes as an event for an entry of its name.
    const isItself = basename(path) === basename(directory);
    if (isItself || this.paths.has(path) || this.paths.has(directory)) this.touched();
  };

  private async join(directory: string): Promise<void> {
    const { listeners, watch } = ensure(shared, directory, () => share(directory));
    listeners.add(this.listener);
    await watch;
  }

  private async leave(directory: string): Promise<void> {
    const entry = shared.get(directory);
    if (!entry?.listeners.delete(this.listener) || entry.listeners.size > 0) return;
    shared.delete(directory);
    await (await entry.watch).close();
  }
}

function share(directory: string): Shared {
  const listeners: Shared['listeners'] = new Set();
  const watch = watchDirectories([directory], {
    touched: (path) => {
      for (const listener of listeners) listener(path);
    },
    // A worktree's own watcher meets the same limit and reports it, and the timer sees the rest.
    failed: () => {},
  });
  return { listeners, watch };
}

function nearestToExisting(path: string): string {
  const parent = dirname(path);
  return parent === path || look(parent) ? path : nearestToExisting(parent);
}

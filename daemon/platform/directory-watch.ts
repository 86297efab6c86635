import { dirname, join, resolve } from 'node:path';
import { watch } from 'chokidar';

export interface DirectoryEvents {
  /** Something happened to `path`, an entry of one of the directories. */
  touched(path: string, how: 'change' | 'rename'): void;
  failed(error: unknown): void;
}

export interface DirectoryWatch {
  /** Lets go of directories that were deleted or moved, whose watches see nothing any more. */
  drop(paths: string[]): void;
  close(): Promise<void>;
}

/** There a watch on a directory covers all below it, and a few thousand watches fail as a whole. */
export function watchesRecursively(system: NodeJS.Platform): boolean {
  return system === 'darwin' || system === 'win32';
}

/** Watches exactly these directories. */
export function watchDirectories(
  paths: string[],
  events: DirectoryEvents,
): Promise<DirectoryWatch> {
  return start(paths, 'native', events);
}

/** Watches all that is under `root`, with one of the system's watches. */
export function watchRecursively(root: string, events: DirectoryEvents): Promise<DirectoryWatch> {
  return start([root], 'native-recursive', events);
}

/**
 * chokidar is told to ignore all but the directories, files included, and its raw events are
 * used: it then keeps nothing for each file.
 */
async function start(
  paths: string[],
  backend: 'native' | 'native-recursive',
  events: DirectoryEvents,
): Promise<DirectoryWatch> {
  const directories = new Set(paths);
  const roots = paths.filter((path) => !directories.has(dirname(path)));
  const watcher = watch(roots, {
    backend,
    ignored: (path) => !directories.has(resolve(path)),
    ignoreInitial: true,
    followSymlinks: false,
    ignorePermissionErrors: true,
    atomic: false,
  });
  watcher.on('raw', (event, name, details) => {
    const { watchedPath } = details as { watchedPath: string };
    const path = join(watchedPath, name ?? '');
    if (directories.has(resolve(watchedPath)) || directories.has(path))
      events.touched(path, event === 'rename' ? event : 'change');
  });
  watcher.on('error', events.failed);
  await new Promise<void>((ready) => watcher.once('ready', () => ready()));
  return {
    drop: (lost) => void watcher.unwatch(lost.filter((path) => directories.delete(path))),
    close: () => watcher.close(),
  };
}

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

/**
 * Watches exactly these directories or, with `native-recursive`, all that is under them. chokidar is
 * told to ignore all else, files included, and its raw events are used: it then keeps nothing for
 * each file.
 */
export async function watchDirectories(
  paths: string[],
  events: DirectoryEvents,
  backend: 'native' | 'native-recursive' = 'native',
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

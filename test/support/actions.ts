/** Trials and syncs in the test's own process, and all that they might change. */

import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../../actions/context.js';
import { type SyncOptions, sync } from '../../actions/sync/sync.js';
import { tryMerge } from '../../actions/trial/try.js';
import { homeOf } from '../../shared/node/home.js';
import type { Checkout } from './checkout.js';
import type { LocalWorker } from './in-process.js';

type Worker = Pick<LocalWorker, 'machine' | 'repo'> & Partial<LocalWorker>;

export function contextOf({ machine, repo, session }: Worker): Context {
  const caller = { sessionHint: session?.id };
  return {
    call: machine.call,
    home: homeOf(machine.home),
    cwd: repo.root,
    env: machine.env,
    caller,
  };
}

export function tryIn(worker: Worker, options: Parameters<typeof tryMerge>[1] = {}) {
  return tryMerge(contextOf(worker), options);
}

export function syncIn(worker: Worker, options: SyncOptions = {}) {
  return sync(contextOf(worker), options);
}

/** Every file with its kind and bytes, by path. */
export function filesIn(root: string, folder = ''): Record<string, string> {
  const names = readdirSync(join(root, folder)).filter((name) => name !== '.git');
  const entries = names.flatMap((name): [string, string][] => {
    const path = join(folder, name);
    const stats = lstatSync(join(root, path));
    if (stats.isDirectory()) return Object.entries(filesIn(root, path));
    if (stats.isSymbolicLink()) return [[path, `link ${readlinkSync(join(root, path))}`]];
    return [
      [
        path,
        `${stats.mode & 0o100 ? 'program' : 'file'} ${readFileSync(join(root, path), 'latin1')}`,
      ],
    ];
  });
  return Object.fromEntries(entries);
}

/** HEAD, the index and the files, byte for byte. */
export function stateOf(repo: Checkout) {
  const [gitDir = '', ...head] = repo
    .git('rev-parse', '--absolute-git-dir', 'HEAD', '--symbolic-full-name', 'HEAD')
    .split('\n');
  const index = readFileSync(join(gitDir, 'index'), 'base64');
  return {
    head,
    index,
    isLocked: existsSync(join(gitDir, 'index.lock')),
    files: filesIn(repo.root),
  };
}

/** The files whose stamps say, without a git process, that what a scan built on has changed. */
import { join } from 'node:path';
import type { Checkout } from '../../git/checkout.js';
import { configFiles } from '../../git/config.js';
import { linkedGitDirs } from '../../git/locate.js';
import { OPERATION_FILES } from '../../git/operation.js';
import { stampFiles } from '../../platform/stamp.js';

/** Those that decide HEAD, the base and the refs named. */
export function historyFiles(checkout: Checkout, refNames: string[]): string[] {
  const own = ['HEAD', 'logs/HEAD', 'reftable/tables.list', ...OPERATION_FILES];
  const common = ['packed-refs', 'reftable/tables.list', 'shallow', ...refNames];
  return [
    ...own.map((name) => join(checkout.gitDir, name)),
    ...common.map((name) => join(checkout.commonDir, name)),
  ];
}

/** Changes when any worktree of the clone checks out another branch. */
export function checkoutsStamp(checkout: Checkout): string {
  return stampFiles(
    [checkout.commonDir, ...linkedGitDirs(checkout)].map((dir) => join(dir, 'HEAD')),
  );
}

/** Changes with the clone's remotes, its depth and its list of worktrees. */
export function cloneStamp(checkout: Checkout): string {
  const links = linkedGitDirs(checkout).flatMap((dir) => [
    join(dir, 'gitdir'),
    join(dir, 'commondir'),
  ]);
  return stampFiles([...configFiles(checkout), join(checkout.commonDir, 'shallow'), ...links]);
}

/** The files whose stamps say, without a git process, that what a scan built on has changed. */

import { join } from 'node:path';
import { configFiles } from '../../git/config.js';
import { jjOperations } from '../../git/jj.js';
import type { Checkout } from '../../git/locate.js';
import { linkedGitDirs } from '../../git/locate.js';
import { OPERATION_FILES } from '../../git/operation.js';
import { look, stampFiles } from '../../platform/stamp.js';

/** Those that decide HEAD, the base and the refs named. */
export function historyFiles(checkout: Checkout, refNames: string[]): string[] {
  const own = ['HEAD', 'logs/HEAD', 'reftable/tables.list', ...OPERATION_FILES];
  const common = ['packed-refs', 'reftable/tables.list', 'shallow', ...refNames];
  return [
    ...own.map((name) => join(checkout.gitDir, name)),
    ...[jjOperations(checkout)].filter((path) => look(path)),
    ...common.map((name) => join(checkout.commonDir, name)),
  ];
}

/** Those that change when any worktree of the clone checks out another branch. */
export function checkoutFiles(checkout: Checkout): string[] {
  const gitDirs = [checkout.commonDir, ...linkedGitDirs(checkout)];
  return gitDirs.flatMap((dir) => [join(dir, 'HEAD'), join(dir, 'reftable/tables.list')]);
}

/** Changes with the clone's remotes, its depth and its list of worktrees. */
export function cloneStamp(checkout: Checkout): string {
  const { commonDir } = checkout;
  const gitDirs = linkedGitDirs(checkout);
  const links = gitDirs.flatMap((dir) => [join(dir, 'gitdir'), join(dir, 'commondir')]);
  const configs = configFiles({ ...checkout, gitDir: commonDir });
  return stampFiles([...configs, join(commonDir, 'shallow'), ...links]);
}

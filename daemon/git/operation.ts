/** What git is in the middle of, read from the files that it keeps meanwhile. */

import type { Stats } from 'node:fs';
import { join } from 'node:path';
import { beforeSyncRef } from '../../shared/node/before-sync.js';
import { SYNC_UNDER_WAY } from '../../shared/syncs.js';
import { look } from '../platform/stamp.js';
import { type Checkout, readLine } from './locate.js';
import { gitLines, indexOf, runGit } from './run.js';

/** While one of these exists, HEAD and the tree are not yet anybody's work. */
export const OPERATION_FILES = [
  'MERGE_HEAD',
  'CHERRY_PICK_HEAD',
  'BISECT_LOG',
  'rebase-merge',
  'rebase-apply',
  SYNC_UNDER_WAY,
];

/** Whether a merge, rebase, cherry-pick or bisect is under way. */
export async function isStopped(checkout: Checkout): Promise<boolean> {
  if (OPERATION_FILES.some((name) => look(join(checkout.gitDir, name)))) return true;
  // This one alone is a ref, and so no file where refs are kept in tables.
  if (!look(join(checkout.gitDir, 'reftable'))) return false;
  const args = ['rev-parse', '--quiet', '--verify', 'CHERRY_PICK_HEAD'];
  return (await runGit(checkout, args, { answers: [1] })).code === 0;
}

/** Each names the commit that an operation started from, or one with the changes that it stashed. */
const SET_ASIDE_FILES = [
  'rebase-merge/orig-head',
  'rebase-merge/autostash',
  'rebase-apply/orig-head',
  'rebase-apply/autostash',
  'BISECT_START',
];

/** The commits with what a stopped operation has taken off the disk. */
export async function commitsSetAside(checkout: Checkout): Promise<string[]> {
  if (!(await isStopped(checkout))) return [];
  const { gitDir } = checkout;
  const names = SET_ASIDE_FILES.flatMap((file) => readLine(join(gitDir, file)) || []);
  if (look(join(gitDir, SYNC_UNDER_WAY))) names.push(beforeSyncRef(gitDir));
  const options = ['--no-walk', '--ignore-missing', '--end-of-options'];
  return gitLines(checkout, ['rev-list', ...options, 'MERGE_AUTOSTASH', ...names, '--']);
}

/** `git merge --squash` has staged another branch's work. */
export function isSquashing({ gitDir }: Checkout): boolean {
  return look(join(gitDir, 'SQUASH_MSG')) !== undefined;
}

/** When HEAD last named another branch, or later. */
export function switchedBy({ gitDir }: Checkout): number {
  const files = ['HEAD', 'reftable/tables.list'];
  return Math.max(...files.map((name) => look(join(gitDir, name))?.ctimeMs ?? 0));
}

export function lookAtIndex(checkout: Checkout): Stats | undefined {
  return look(indexOf(checkout));
}

/**
 * The index lock, while git may be rewriting the tree. git fills the lock only once the tree is
 * done, and `git commit -a` then holds it for as long as the editor is open.
 */
export function lookAtTreeLock({ gitDir }: Checkout): Stats | undefined {
  const lock = look(join(gitDir, 'index.lock'));
  return lock?.size === 0 ? lock : undefined;
}

/** git's own lock on the index, which also keeps the daemon from scanning a tree that is halfway. */

import { linkSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Pair } from '../../shared/collections.js';
import { codeOf } from '../../shared/errors.js';
import { copyIndex, indexIsLocked, isSameFile, type SyncedCheckout } from './checkout.js';

function namesIn({ gitDir, folder }: SyncedCheckout): Pair<string> {
  return [join(folder, 'index-lock'), join(gitDir, 'index.lock')];
}

/** The lock is a second name of a file of the sync's, which proves after a kill whose it is. */
export function removeOwnLock(checkout: SyncedCheckout): void {
  const [own, lock] = namesIn(checkout);
  if (isSameFile(own, lock)) rmSync(lock);
}

export async function withIndexLocked(
  checkout: SyncedCheckout,
  work: () => Promise<void>,
): Promise<void> {
  const [own, lock] = namesIn(checkout);
  writeFileSync(own, '');
  try {
    linkSync(own, lock);
  } catch (error) {
    throw codeOf(error) === 'EEXIST' ? indexIsLocked(lock) : error;
  }
  try {
    await work();
  } finally {
    removeOwnLock(checkout);
  }
}

export function installIndex({ gitDir, folder }: SyncedCheckout, index: string): void {
  const draft = join(folder, 'index.draft');
  copyIndex(index, draft);
  renameSync(draft, join(gitDir, 'index'));
}

import { join } from 'node:path';
import { MINUTE } from '../../shared/timing.js';
import type { Checkout } from '../git/checkout.js';
import { readIdentity } from '../git/identity.js';
import type { Clone } from '../model/repositories.js';
import type { Cache } from '../platform/cache.js';
import { stampFiles } from '../platform/stamp.js';

export async function readClone(checkout: Checkout): Promise<Clone> {
  return { ...(await readIdentity(checkout)), commonDir: checkout.commonDir };
}

/** Kept for a minute, so that hooks in untracked clones start no git. */
export async function identify(
  cache: Cache,
  checkout: Checkout,
  { now, afresh }: { now: number; afresh: boolean },
): Promise<Clone> {
  // Another repository that is put in the same folder has another configuration file.
  const stamp = stampFiles([join(checkout.commonDir, 'config')]);
  const key = `identity ${checkout.commonDir} ${stamp} ${Math.floor(now / MINUTE)}`;
  // A reading that is under way may have begun before the change that is asked about.
  if (afresh) cache.set(key, await readClone(checkout));
  return cache.load(key, () => readClone(checkout));
}

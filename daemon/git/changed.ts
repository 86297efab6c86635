import type { Checkout } from './checkout.js';
import { readStatus } from './status.js';

/** The paths that `git status` lists, whether or not a rule of Runi's hides them. */
export async function changedPaths(checkout: Checkout): Promise<string[]> {
  const { dirty } = await readStatus(checkout);
  return [...dirty.keys()];
}

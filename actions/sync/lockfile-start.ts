/** What a lockfile is made anew from. An update that no manifest asks for is recorded nowhere else. */

import { hasDuplicateKey } from '../../shared/lockfiles.js';
import { versionsOf } from '../settle/conflicts.js';
import type { Conflict, Entry } from '../trees.js';
import type { SyncedCheckout } from './checkout.js';
import { mergeFavouring, withContent } from './clean-lines.js';

/** A package manager may take a lockfile that it cannot read for none, and update everything. */
function isReadable(text: string): boolean {
  if (!text.startsWith('{')) return !hasDuplicateKey(text);
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Their version with those of your lines that are in no conflict, unless that is unreadable. */
export async function withCleanLines(
  checkout: SyncedCheckout,
  conflict: Conflict,
): Promise<Entry | undefined> {
  const { git } = checkout;
  const merged = await mergeFavouring(checkout, '--theirs', await versionsOf(git, conflict));
  if (!merged || !isReadable(merged.toString())) return undefined;
  return withContent(git, conflict.stages[2] as Entry, merged);
}

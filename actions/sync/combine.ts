/** A merge with all that can be proved settled in its tree. */

import type { SyncSides } from '../../shared/actions-api.js';
import type { Settled } from '../../shared/syncs.js';
import type { Context } from '../context.js';
import { spelled } from '../git.js';
import { type Sorted, sortConflicts, storeSettled } from '../settle/conflicts.js';
import { mergeTrees } from '../trees.js';
import { isApproved } from '../trial/approval.js';
import { type SyncedCheckout, withEntries } from './checkout.js';
import type { GitSettings } from './settings.js';

export interface Setting {
  context: Context;
  checkout: SyncedCheckout;
  place: SyncSides;
  gitSettings: GitSettings;
  /** Nothing is signed, and no command is run. */
  isDryRun: boolean;
  /** False where the merge has code that nobody has agreed to run. */
  mayRun: boolean;
  /** For the user, who is told each once. */
  note(text: string): void;
  /** For a merge of uncommitted changes: the commit that has all of them. */
  uncommitted?: string | undefined;
}

export interface Combined {
  tree: string;
  settled: Settled[];
  open: Sorted['open'];
}

export async function mergeAndSort(
  setting: Setting,
  yours: string,
  theirs: string,
): Promise<Sorted & { merged: string }> {
  const { context, checkout, place } = setting;
  const { git } = checkout;
  const merge = await mergeTrees(git, yours, theirs, setting.gitSettings.forMerges);
  const mayRun = (command: string): boolean =>
    setting.mayRun && isApproved(context.home, place, command);
  return { ...(await sortConflicts(git, place.policy, merge, mayRun)), merged: merge.tree };
}

export function asRegenerated({ path }: Sorted['generated'][number]): Settled {
  return { path: spelled(path), how: 'regenerated' };
}

export async function combine(setting: Setting, yours: string, theirs: string): Promise<Combined> {
  const { checkout } = setting;
  const { merged, settled, generated, open } = await mergeAndSort(setting, yours, theirs);
  const tree = await withEntries(checkout, merged, await storeSettled(checkout.git, settled));
  const listed = settled.map(({ path, how }): Settled => ({ path: spelled(path), how }));
  // A command cannot work from files that have markers.
  if (open.length > 0) return { tree, settled: listed, open: [...open, ...generated] };
  listed.push(...generated.map(asRegenerated));
  if (generated.length === 0 || setting.isDryRun) return { tree, settled: listed, open };
  const { regenerate } = await import('./regenerate.js');
  return { tree: await regenerate(setting, tree, generated), settled: listed, open };
}

/** `runi sync`: brings the target, or another's work, into a worktree. It does all of that, or nothing. */

import type { SyncAnswer } from '../../shared/syncs.js';
import type { Context } from '../context.js';
import { gitIn } from '../git.js';
import { findCheckout } from './checkout.js';
import type { SyncOptions } from './run.js';
import { readSettings } from './settings.js';

export type { SyncOptions };

/** git answers while the rest of the code loads, which takes as long. */
export async function sync(context: Context, options: SyncOptions): Promise<SyncAnswer> {
  const gitSettings = readSettings(gitIn(context.cwd, context.env));
  // Its failure is met where the settings are needed.
  gitSettings.catch(() => {});
  const [checkout, { runSync }] = await Promise.all([findCheckout(context), import('./run.js')]);
  return runSync(context, checkout, gitSettings, options);
}

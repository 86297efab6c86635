/** A merge with all that can be proved settled in its tree. */

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SyncSides } from '../../shared/actions-api.js';
import { groupBy, sortedBy } from '../../shared/collections.js';
import { parseDuration } from '../../shared/duration.js';
import { RuniError } from '../../shared/errors.js';
import { isLockfile } from '../../shared/lockfiles.js';
import type { Settled } from '../../shared/syncs.js';
import { quoted } from '../../shared/text.js';
import { TIMING } from '../../shared/timing.js';
import type { Context } from '../context.js';
import { gitText, type RawPath, spelled } from '../git.js';
import { type Sorted, sortConflicts, storeSettled } from '../settle/conflicts.js';
import { type Entry, mergeTrees, scratchCommit, treeWith } from '../trees.js';
import { isApproved } from '../trial/approval.js';
import type { SyncedCheckout } from './checkout.js';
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
}

export interface Combined {
  tree: string;
  settled: Settled[];
  open: Sorted['open'];
}

export function withEntries(
  { git, folder }: SyncedCheckout,
  tree: string,
  entries: [RawPath, Entry][],
): Promise<string> {
  return treeWith(git, { tree, index: join(folder, 'index.settled') }, entries);
}

/** In a trial's folder, starting from their version. Lockfiles come first, since the setup needs them. */
async function regenerate(
  { context, checkout, place }: Setting,
  merged: string,
  generated: Sorted['generated'],
): Promise<string> {
  const [{ inTrialTree }, { Results }] = await Promise.all([
    import('../trial/trial-tree.js'),
    import('../trial/results.js'),
  ]);
  const { git } = checkout;
  const { setup, timeout = '' } = place.policy.try ?? {};
  const limit = timeout ? parseDuration(timeout) : TIMING.trialTimeout;
  const log = new Results(context.home).logOf('regenerate');
  let tree = await withEntries(
    checkout,
    merged,
    generated.map(({ path, stages }) => [path, stages[2] as Entry]),
  );
  const lockfilesFirst = sortedBy(generated, ({ path }) => (isLockfile(path) ? 'a' : 'b'));
  for (const [command, files] of groupBy(lockfilesFirst, (one) => one.command)) {
    context.progress?.(`Running ${command}`);
    const needsSetup =
      !isLockfile(files[0].path) && setup !== undefined && isApproved(context.home, place, setup);
    const entries = await inTrialTree(context, place, [], async (trial) => {
      await trial.prepare(
        await scratchCommit(git, tree, []),
        { setup: needsSetup ? setup : undefined, timeout: limit },
        log,
      );
      const { code } = await trial.run(command, limit, log);
      if (code !== 0)
        throw new RuniError(`${quoted(command)} failed on the merge.`, `See its output in ${log}`);
      const stored = files.map(async ({ path, stages }): Promise<[RawPath, Entry]> => {
        const input = readFileSync(join(trial.root, spelled(path)));
        const blob = await gitText(
          git,
          ['hash-object', '-w', '--stdin', `--path=${spelled(path)}`],
          { input },
        );
        return [path, { mode: (stages[2] as Entry).mode, blob }];
      });
      return Promise.all(stored);
    });
    tree = await withEntries(checkout, tree, entries);
  }
  return tree;
}

export async function combine(setting: Setting, yours: string, theirs: string): Promise<Combined> {
  const { context, checkout, place } = setting;
  const { git } = checkout;
  const merge = await mergeTrees(git, yours, theirs, setting.gitSettings.forMerges);
  const mayRun = (command: string): boolean =>
    setting.mayRun && isApproved(context.home, place, command);
  const { settled, generated, open } = await sortConflicts(git, place.policy, merge, mayRun);
  const tree = await withEntries(checkout, merge.tree, await storeSettled(git, settled));
  const listed = settled.map(({ path, how }): Settled => ({ path: spelled(path), how }));
  // A command cannot work from files that have markers.
  if (open.length > 0) return { tree, settled: listed, open: [...open, ...generated] };
  listed.push(
    ...generated.map(({ path }): Settled => ({ path: spelled(path), how: 'regenerated' })),
  );
  const isWhole = generated.length === 0 || setting.isDryRun;
  return {
    tree: isWhole ? tree : await regenerate(setting, tree, generated),
    settled: listed,
    open,
  };
}

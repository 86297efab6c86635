/** Makes generated files anew, by their commands, on a merged tree. */

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy, sortedBy } from '../../shared/collections.js';
import { parseDuration } from '../../shared/duration.js';
import { RuniError } from '../../shared/errors.js';
import { isLockfile } from '../../shared/lockfiles.js';
import { quoted } from '../../shared/text.js';
import { TIMING } from '../../shared/timing.js';
import { gitText, type RawPath, spelled } from '../git.js';
import type { Sorted } from '../settle/conflicts.js';
import { type Entry, scratchCommit } from '../trees.js';
import { isApproved } from '../trial/approval.js';
import { Results } from '../trial/results.js';
import { inTrialTree } from '../trial/trial-tree.js';
import { withEntries } from './checkout.js';
import type { Setting } from './combine.js';
import { withUntracked } from './untracked.js';

/** Whether your side of the file is the uncommitted one that was made beside the untracked files. */
async function isAsOnDisk(
  { checkout, uncommitted }: Setting,
  { path, stages: [, yours] }: Sorted['generated'][number],
): Promise<boolean> {
  if (uncommitted === undefined) return false;
  const args = ['rev-parse', '--verify', '--quiet', `${uncommitted}:${spelled(path)}`];
  return (await gitText(checkout.git, args, { answers: [1] })) === yours?.blob;
}

/** In a trial's folder, starting from their version. Lockfiles come first, since the setup needs them. */
export async function regenerate(
  setting: Setting,
  merged: string,
  generated: Sorted['generated'],
): Promise<string> {
  const { context, checkout, place } = setting;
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
    // Without a new package's files, its entries would go from the lockfile.
    const sources = (await isAsOnDisk(setting, files[0]))
      ? await withUntracked(setting, tree)
      : tree;
    const entries = await inTrialTree(context, place, [], async (trial) => {
      await trial.prepare(
        await scratchCommit(git, sources, []),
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

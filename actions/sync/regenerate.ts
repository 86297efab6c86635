/** Makes generated files anew, by their commands, on a merged tree. */

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy, type NonEmpty, sortedBy } from '../../shared/collections.js';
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
import { withCleanLines } from './lockfile-start.js';
import { withUntracked } from './untracked.js';

type Generated = Sorted['generated'][number];

const FROM_THEIRS =
  'A lockfile is made anew from their version alone. Redo any update that only yours had.';

function theirsOf({ stages }: Generated): Entry {
  return stages[2] as Entry;
}

/** Whether your side of the file is the uncommitted one that was made beside the untracked files. */
async function isAsOnDisk(
  { checkout, uncommitted }: Setting,
  { path, stages: [, yours] }: Generated,
): Promise<boolean> {
  if (uncommitted === undefined) return false;
  const args = ['rev-parse', '--verify', '--quiet', `${uncommitted}:${spelled(path)}`];
  return (await gitText(checkout.git, args, { answers: [1] })) === yours?.blob;
}

/** One command's files, by its run on `tree` in a trial's folder. Undefined where it fails. */
async function runOn(
  setting: Setting,
  tree: string,
  files: NonEmpty<Generated>,
  log: string,
): Promise<[RawPath, Entry][] | undefined> {
  const { context, checkout, place } = setting;
  const { git } = checkout;
  const { setup, timeout = '' } = place.policy.try ?? {};
  const limit = timeout ? parseDuration(timeout) : TIMING.trialTimeout;
  const [first] = files;
  context.progress?.(`Running ${first.command}`);
  const needsSetup =
    !isLockfile(first.path) && setup !== undefined && isApproved(context.home, place, setup);
  // Without a new package's files, its entries would go from the lockfile.
  const sources = (await isAsOnDisk(setting, first)) ? await withUntracked(setting, tree) : tree;
  return inTrialTree(context, place, [], async (trial) => {
    await trial.prepare(
      await scratchCommit(git, sources, []),
      { setup: needsSetup ? setup : undefined, timeout: limit },
      log,
    );
    const { code } = await trial.run(first.command, limit, log);
    if (code !== 0) return undefined;
    const stored = files.map(async (file): Promise<[RawPath, Entry]> => {
      const path = spelled(file.path);
      const input = readFileSync(join(trial.root, path));
      const blob = await gitText(git, ['hash-object', '-w', '--stdin', `--path=${path}`], {
        input,
      });
      return [file.path, { ...theirsOf(file), blob }];
    });
    return Promise.all(stored);
  });
}

async function withYourLines(setting: Setting, tree: string, files: Generated[]): Promise<string> {
  const entries: [RawPath, Entry][] = [];
  for (const file of files.filter(({ path }) => isLockfile(path))) {
    const entry = await withCleanLines(setting.checkout, file);
    if (entry) entries.push([file.path, entry]);
    else setting.note(FROM_THEIRS);
  }
  return withEntries(setting.checkout, tree, entries);
}

/** Lockfiles come first, since the setup needs them. */
export async function regenerate(
  setting: Setting,
  merged: string,
  generated: Generated[],
): Promise<string> {
  const { context, checkout } = setting;
  const log = new Results(context.home).logOf('regenerate');
  let tree = await withEntries(
    checkout,
    merged,
    generated.map((file) => [file.path, theirsOf(file)]),
  );
  const lockfilesFirst = sortedBy(generated, ({ path }) => (isLockfile(path) ? 'a' : 'b'));
  for (const [command, files] of groupBy(lockfilesFirst, (one) => one.command)) {
    const withYours = await withYourLines(setting, tree, files);
    let entries = await runOn(setting, withYours, files, log);
    // The tool may refuse a lockfile that has lines of both.
    if (!entries && withYours !== tree) {
      entries = await runOn(setting, tree, files, log);
      if (entries) setting.note(FROM_THEIRS);
    }
    if (!entries)
      throw new RuniError(`${quoted(command)} failed on the merge.`, `See its output in ${log}`);
    tree = await withEntries(checkout, tree, entries);
  }
  return tree;
}

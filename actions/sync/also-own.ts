/**
 * What a borrower has changed just as its lender has. On top of the borrowed work that is no change any more,
 * and so it would be taken out with that work. Each such change is saved as a commit, to be made again then.
 */

import type { SyncSides } from '../../shared/actions-api.js';
import { gitText, type RawPath } from '../git.js';
import { textOf } from '../settle/conflicts.js';
import { commonChanges } from '../settle/regions.js';
import { type Difference, diffTrees, type Entry, mergeTrees, scratchCommit } from '../trees.js';
import { type SyncedCheckout, type Taken, withEntries } from './checkout.js';
import { combine, type Setting } from './combine.js';
import type { Onto, Step } from './steps.js';

function entriesOf(changes: Difference[], side: 'before' | 'after'): [RawPath, Entry][] {
  return changes.map((change) => {
    const removal = { mode: '0', blob: (change.before ?? change.after)?.blob ?? '' };
    return [change.path, change[side] ?? removal];
  });
}

/** A commit that makes `changes` and no other, and its parent. Their other files are those of `tree`. */
async function commitOf(
  checkout: SyncedCheckout,
  tree: string,
  changes: Difference[],
): Promise<{ base: string; commit: string }> {
  const { git } = checkout;
  const base = await scratchCommit(
    git,
    await withEntries(checkout, tree, entriesOf(changes, 'before')),
    [],
  );
  const after = await withEntries(checkout, tree, entriesOf(changes, 'after'));
  return { base, commit: await scratchCommit(git, after, [base]) };
}

/** The worktree before it borrows, as one commit on the work that it has in common with the lender. */
export async function ownWork(
  { git }: SyncedCheckout,
  { head, disk }: Taken,
  { commit, replaces }: Onto,
): Promise<string> {
  return scratchCommit(git, disk, [replaces ?? (await gitText(git, ['merge-base', head, commit]))]);
}

async function commonLines(
  { git }: SyncedCheckout,
  own: Difference,
  lent: Difference,
): Promise<Difference[]> {
  const entries = [own.before, own.after, lent.after];
  if (!own.after || !entries.every((entry) => entry?.mode.startsWith('100'))) return [];
  const [base = '', yours = '', theirs = ''] = await Promise.all(
    entries.map((entry) => textOf(git, entry)),
  );
  const text = commonChanges({ base, yours, theirs });
  if (text === undefined) return [];
  const input = Buffer.from(text, 'latin1');
  const blob = await gitText(git, ['hash-object', '-w', '--stdin'], { input });
  return [{ ...own, after: { mode: own.after.mode, blob } }];
}

/** Takes `borrowed` out of the `synced` tree again, and saves what is then missing of `own`. */
export async function saveAlsoOwn(
  setting: Setting,
  own: string,
  borrowed: string,
  synced: string,
): Promise<string | undefined> {
  const { checkout } = setting;
  const { git } = checkout;
  const [mine, lent] = await Promise.all([
    diffTrees(git, `${own}^`, own),
    diffTrees(git, `${own}^`, borrowed),
  ]);
  const lentAt = new Map(lent.map((change) => [change.path, change]));
  const ofBoth = mine.filter(({ path }) => lentAt.has(path));
  if (ofBoth.length === 0) return undefined;
  const without = await combine(
    { ...setting, isDryRun: true },
    await scratchCommit(git, synced, [borrowed]),
    await scratchCommit(git, `${own}^^{tree}`, [borrowed]),
  );
  const missing = new Map(
    (await diffTrees(git, without.tree, own)).map((change) => [change.path, change]),
  );
  const stops = new Set(without.open.map(({ path }) => path));
  const changes: Difference[] = [];
  for (const change of ofBoth) {
    const { path } = change;
    // The user will see the lines that conflict, and not the rest of the file.
    const found = stops.has(path)
      ? await commonLines(checkout, change, lentAt.get(path) as Difference)
      : missing.get(path);
    changes.push(...[found ?? []].flat());
  }
  if (changes.length === 0) return undefined;
  const { commit } = await commitOf(checkout, own, changes);
  // The ref's log keeps git from pruning it.
  await git(['update-ref', '--create-reflog', 'refs/runi/also-own', commit]);
  return commit;
}

/** The files from which some of the borrowed work is simply gone. A conflict means that it was taken further. */
async function takenOutOf(
  { git }: SyncedCheckout,
  target: string,
  borrowed: string,
  onto: string,
): Promise<Set<RawPath>> {
  const fork = await gitText(git, ['merge-base', borrowed, target]);
  const onFork = (commit: string): Promise<string> =>
    scratchCommit(git, `${commit}^{tree}`, [fork]);
  const { tree, conflicts } = await mergeTrees(git, await onFork(borrowed), await onFork(onto));
  const paths = (await diffTrees(git, onto, tree)).map(({ path }) => path);
  return new Set(paths.filter((path) => !conflicts.has(path)));
}

/** They make the saved changes again, as uncommitted ones, in the files that the sync takes them out of. */
export async function alsoOwnSteps(
  checkout: SyncedCheckout,
  { alsoOwn = [], target }: SyncSides,
  { commit, replaces }: Onto,
): Promise<Step[]> {
  if (replaces === undefined || alsoOwn.length === 0) return [];
  const paths = await takenOutOf(checkout, target.commit, replaces, commit);
  const steps: Step[] = [];
  for (const saved of alsoOwn) {
    const changes = (await diffTrees(checkout.git, `${saved}^`, saved)).filter(({ path }) =>
      paths.has(path),
    );
    if (changes.length > 0)
      steps.push({ type: 'disk', ...(await commitOf(checkout, saved, changes)) });
  }
  return steps;
}

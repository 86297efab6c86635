/**
 * What a borrower has changed just as its lender has. On top of the borrowed work that is no change any more,
 * and so it would be taken out with that work.
 */

import { firstFew, quoted } from '../../shared/text.js';
import { gitText, type RawPath, spelled } from '../git.js';
import { textOf } from '../settle/conflicts.js';
import { commonChanges } from '../settle/regions.js';
import { type Difference, diffTrees, type Entry, mergeTrees, scratchCommit } from '../trees.js';
import type { SyncedCheckout, Taken } from './checkout.js';
import { type Setting, withEntries } from './combine.js';
import { commitTree } from './replay.js';
import type { Onto } from './steps.js';

function asEntry({ path, before, after }: Difference): [RawPath, Entry] {
  return [path, after ?? { mode: '0', blob: before?.blob ?? '' }];
}

async function commonTo(
  { git }: SyncedCheckout,
  own: Difference,
  lent: Difference,
): Promise<[RawPath, Entry] | undefined> {
  if (own.after?.blob === lent.after?.blob) return asEntry(own);
  const entries = [own.before, own.after, lent.after];
  if (!own.after || !entries.every((entry) => entry?.mode.startsWith('100'))) return undefined;
  const [base = '', yours = '', theirs = ''] = await Promise.all(
    entries.map((entry) => textOf(git, entry)),
  );
  const text = commonChanges({ base, yours, theirs });
  if (text === undefined) return undefined;
  const input = Buffer.from(text, 'latin1');
  const blob = await gitText(git, ['hash-object', '-w', '--stdin'], { input });
  return [own.path, { mode: own.after.mode, blob }];
}

/** Gives a commit that makes those changes alone, if there are any. */
export async function saveAlsoOwn(
  checkout: SyncedCheckout,
  { head, disk }: Taken,
  { commit, replaces }: Onto,
): Promise<string[]> {
  const { git } = checkout;
  const base = replaces ?? (await gitText(git, ['merge-base', head, commit]));
  const [own, lent] = await Promise.all([diffTrees(git, base, disk), diffTrees(git, base, commit)]);
  const lentAt = new Map(lent.map((change) => [change.path, change]));
  const entries: [RawPath, Entry][] = [];
  for (const change of own) {
    const theirs = lentAt.get(change.path);
    const common = theirs && (await commonTo(checkout, change, theirs));
    if (common) entries.push(common);
  }
  if (entries.length === 0) return [];
  const saved = await scratchCommit(git, await withEntries(checkout, base, entries), [base]);
  // The ref's log keeps git from pruning it.
  await git(['update-ref', '--create-reflog', 'refs/runi/also-own', saved]);
  return [saved];
}

/** The commit to build on: that of `onto`, with those of the `saved` changes that it no longer has. */
export async function withAlsoOwn(setting: Setting, onto: Onto, saved: string[]): Promise<string> {
  const { checkout } = setting;
  const { git } = checkout;
  let start = onto.commit;
  for (const change of saved) {
    const theirs = await scratchCommit(git, `${start}^{tree}`, [`${change}^`]);
    const { tree, conflicts } = await mergeTrees(git, change, theirs);
    // A conflict means that the lender has taken those lines further.
    const lacking = (await diffTrees(git, start, tree)).filter(({ path }) => !conflicts.has(path));
    if (lacking.length === 0) continue;
    const files = firstFew(lacking, ({ path }) => quoted(spelled(path)));
    start = await commitTree(
      setting,
      await withEntries(checkout, start, lacking.map(asEntry)),
      [start],
      { message: `Keep the change to ${files} that the borrowed work had too\n` },
    );
  }
  return start;
}

/** The hand-off: makes a commit of another's work, for this branch to build on. */

import { rmSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { inflateSync } from 'node:zlib';
import type { Lender, SyncSides } from '../../shared/actions-api.js';
import { messageOf, RuniError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import type { SyncMethod } from '../../shared/syncs.js';
import { quoted, shortId } from '../../shared/text.js';
import { type Git, gitLines, gitText, rawFields, spelled, withAlternates } from '../git.js';
import { mergeTrees, treeOf } from '../trees.js';
import type { Position, SyncedCheckout } from './checkout.js';
import { combine, type Setting } from './combine.js';
import { commitTree } from './replay.js';
import { DROP_OR_KEEP, hasChangesOf, hasSuccessorsOf } from './rewrites.js';
import { isAncestor, type Onto } from './steps.js';

/** From the daemon's store, or from another clone on this machine. */
async function copyObjects(
  { git }: SyncedCheckout,
  { commonDir, target }: SyncSides,
  lender: Lender,
): Promise<void> {
  const isInClone = dirname(lender.objects) === commonDir;
  if (isInClone && lender.commit === lender.head) return;
  const input = `${lender.commit}\n^${isInClone ? lender.head : target.commit}\n`;
  const env = withAlternates([lender.objects, lender.snapshots ?? lender.objects]);
  await git(['pack-objects', '--revs', '--quiet', join(commonDir, 'objects', 'pack', 'pack')], {
    input,
    env,
  });
}

function badPatch({ member }: Lender, cause: string): RuniError {
  return new RuniError(
    `The patch from ${member} ${cause}.`,
    'Ask them to push their work, and add --fetch.',
  );
}

/** git itself refuses a path that leads through a link, here in an index that is no worktree's. */
async function applyPatch(
  { git, folder }: SyncedCheckout,
  lender: Lender,
  patch: string,
): Promise<string> {
  const input = inflateSync(Buffer.from(patch, 'base64'), {
    maxOutputLength: LIMITS.inflatedPatchBytes,
  });
  if (input.length === 0) return treeOf(git, lender.commit);
  const refuse = (error: unknown): never => {
    throw badPatch(lender, `cannot be applied (${messageOf(error)})`);
  };
  const listed = await git(['apply', '--numstat', '-z'], { input }).catch(refuse);
  for (const path of rawFields(listed.stdout).map((record) =>
    spelled(record.replace(/^\S+\t\S+\t/, '')),
  )) {
    const parts = path.toLowerCase().split(/[/\\]/);
    if (posix.isAbsolute(path) || parts.includes('..'))
      throw badPatch(lender, `names ${quoted(path)}, which is outside the tree`);
    if (parts.includes('.git')) throw badPatch(lender, `names ${quoted(path)}, which is in .git`);
  }
  const env = { GIT_INDEX_FILE: join(folder, 'index.patched') };
  rmSync(`${env.GIT_INDEX_FILE}.lock`, { force: true });
  await git(['read-tree', lender.commit], { env });
  await git(['apply', '--cached', '--whitespace=nowarn', '--no-ignore-whitespace'], {
    env,
    input,
  }).catch(refuse);
  return gitText(git, ['write-tree'], { env });
}

function messageOfLoan({ member, name }: Lender): string {
  return `Borrow ${member}'s work in progress on ${name}\n`;
}

async function commitOf(setting: Setting, sides: SyncSides, lender: Lender): Promise<string> {
  const { checkout } = setting;
  await copyObjects(checkout, sides, lender);
  const { patch, commit, head } = lender;
  const tree =
    patch === undefined
      ? await treeOf(checkout.git, commit)
      : await applyPatch(checkout, lender, patch);
  if (tree === (await treeOf(checkout.git, head))) return head;
  setting.note('Their work in progress comes along as a commit, which a push would publish.');
  return commitTree(setting, tree, [head], { message: messageOfLoan(lender) });
}

/** The commits that a lender has made, without those in which a sync has put their uncommitted work. */
const THEIR_OWN = ['--no-merges', '--invert-grep', '--grep=^Borrow .* work in progress on '];

/** The newest commit that the branch has from the lender, and that the lender no longer has. */
async function givenUp(
  git: Git,
  { lender, target, borrowedUpTo }: SyncSides & { lender: Lender },
  head: string,
): Promise<string | undefined> {
  if (borrowedUpTo === undefined && lender.replaced.length === 0) return undefined;
  const range = [borrowedUpTo ?? head, `^${lender.head}`, `^${target.commit}`];
  const commits = await gitLines(git, ['rev-list', '--topo-order', ...THEIR_OWN, ...range, '--']);
  return commits.find((commit) => borrowedUpTo || lender.replaced.includes(shortId(commit)));
}

/**
 * The commit up to which the branch is replaced by `theirs`. What the lender has given up may have been
 * meant for this branch, as when one is split, so it goes unasked only if it lives on there.
 */
async function replacedBy(
  git: Git,
  sides: SyncSides & { lender: Lender },
  { head, theirs }: { head: string; theirs: string },
  how: Wishes['how'],
): Promise<string | undefined> {
  const { lender, borrowedUpTo } = sides;
  const old = await givenUp(git, sides, head);
  const mayGo =
    !old ||
    how === 'rebase' ||
    (await hasSuccessorsOf(git, lender.head, old, THEIR_OWN)) ||
    (await hasChangesOf(git, theirs, old));
  if (mayGo) return borrowedUpTo ?? old;
  if (how === 'merge') return undefined;
  throw new RuniError(
    `${quoted(lender.name)} no longer has commits that this branch has from it, up to ${shortId(old)}.`,
    DROP_OR_KEEP,
  );
}

interface Wishes {
  wantsTarget: boolean;
  how: SyncMethod | undefined;
}

/**
 * Their work, with as much of the target as this branch has already or, with `wantsTarget`, with all of it
 * where that merges.
 */
export async function borrowedBase(
  setting: Setting,
  sides: SyncSides & { lender: Lender },
  { head }: Position,
  { wantsTarget, how }: Wishes,
): Promise<Onto> {
  const { git } = setting.checkout;
  const { lender, target, borrowedUpTo } = sides;
  const theirs = await commitOf(setting, sides, lender);
  const replaces = await replacedBy(git, sides, { head, theirs }, how);
  const fork = await gitText(git, ['merge-base', head, target.commit]);
  for (const landed of wantsTarget ? [target.commit, fork] : [fork]) {
    const isIn = await isAncestor(git, landed, theirs);
    const { tree, open } = isIn
      ? { tree: await treeOf(git, theirs), open: [] }
      : await combine(setting, theirs, landed);
    if (open.length > 0) continue;
    if (landed === target.commit && wantsTarget && tree === (await treeOf(git, landed)))
      return { ...target, replaces, endsLoan: true };
    const about = {
      name: lender.name,
      isBorrowed: true,
      lacksTarget: wantsTarget && landed !== target.commit,
      bringsTarget: landed !== fork,
    };
    const isAsBorrowed =
      replaces !== undefined &&
      tree === (await treeOf(git, replaces)) &&
      (await isAncestor(git, landed, replaces));
    if (isAsBorrowed && replaces === borrowedUpTo) return { ...about, commit: replaces };
    if (isIn) return { ...about, replaces, commit: theirs };
    // After a squash merge their commits would only come in a second time.
    const haveLanded = await hasChangesOf(git, landed, lender.head);
    const commit = haveLanded
      ? await commitTree(setting, tree, [landed], { message: messageOfLoan(lender) })
      : await commitTree(setting, tree, [theirs, landed], {
          message: `Merge ${target.name} into the work borrowed from ${lender.name}\n`,
        });
    return { ...about, replaces, commit };
  }
  const message = `${quoted(lender.name)} conflicts with commits of ${quoted(target.name)} that this branch has.`;
  throw new RuniError(message, 'It is for that work to sync first.');
}

/** Work that is only stashed looks abandoned, and comes back. */
export async function requireNotStashed(git: Git, branch: string, borrowed: string): Promise<void> {
  const since = await gitText(git, ['log', '-1', '--no-show-signature', '--format=%ct', borrowed]);
  const stashes = await gitLines(git, ['stash', 'list', '--format=%gs', `--since=@${since}`]);
  if (!stashes.some((one) => one.replace(/^(WIP on|On) /, '').startsWith(`${branch}:`))) return;
  throw new RuniError(
    `The work borrowed from ${quoted(branch)} is in a stash.`,
    'Sync once it is back. To take it out of this branch, name the target after --onto.',
  );
}

/** Borrowed work can be ahead of what is fetched of it, and would then go back to that. */
export async function requireNotOlder(
  git: Git,
  { lender, borrowedUpTo }: SyncSides,
): Promise<void> {
  if (!lender?.pushed || !borrowedUpTo) return;
  if (!(await isAncestor(git, lender.pushed, borrowedUpTo))) return;
  if (await isAncestor(git, borrowedUpTo, lender.pushed)) return;
  throw new RuniError(
    `What this clone has fetched of ${quoted(lender.name)} is older than what this branch has borrowed.`,
    'runi sync --fetch',
  );
}

/**
 * Once a merge has taken commits out, git takes them out of every branch that it is merged with. So it must take
 * out none that is still on its way to the target. A branch that has `firstOwn` builds on this one.
 */
export async function wouldUndoCommits(
  git: Git,
  { mayStillLand }: SyncSides,
  { commit, replaces }: Onto,
  { branch, firstOwn }: Position & { firstOwn: string | undefined },
): Promise<boolean> {
  if (replaces === undefined) return false;
  const oldest = (
    await gitLines(git, ['rev-list', '--topo-order', ...THEIR_OWN, `${commit}..${replaces}`, '--'])
  ).at(-1);
  if (oldest === undefined) return false;
  if (mayStillLand) return true;
  const having = [`--contains=${oldest}`, ...(firstOwn ? [`--no-contains=${firstOwn}`] : [])];
  const refs = await gitLines(git, [
    'for-each-ref',
    '--format=%(refname)',
    ...having,
    'refs/heads',
    'refs/remotes',
  ]);
  const tree = await treeOf(git, commit);
  for (const ref of refs) {
    if (ref.replace(/^refs\/remotes\/[^/]+/, 'refs/heads') === branch) continue;
    // Work that was squashed or amended is in the result already, or conflicts with it.
    const merge = await mergeTrees(git, await gitText(git, ['merge-base', ref, replaces]), commit);
    if (merge.conflicts.size === 0 && merge.tree !== tree) return true;
  }
  return false;
}

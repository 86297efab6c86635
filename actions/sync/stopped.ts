/** While a sync waits for its conflicts to be settled, the user's own git commands can take away what it needs. */

import { devNull } from 'node:os';
import { quote } from 'shlex';
import { RuniError } from '../../shared/errors.js';
import { quoted, shortId } from '../../shared/text.js';
import { asInput, type Git, gitText, type RawPath } from '../git.js';
import { type Difference, diffTrees } from '../trees.js';
import type { Position, SyncedCheckout, Taken } from './checkout.js';
import { inside, statOf } from './files.js';
import type { Journal } from './journal.js';
import { readReflog, STOPPED } from './reflog.js';
import { isAncestor } from './steps.js';

const OR_UNDO = 'To start again: runi sync --undo';

/** The files and the index that the sync has set aside belong to the branch as it was. */
export async function requireBranchInPlace(
  git: Git,
  { stage, before, heads }: Journal,
  now: Position,
): Promise<void> {
  if (before.branch === null) return;
  const format = '--format=%(refname)%00%(objectname)%00%(worktreepath)';
  const listed = await gitText(git, ['for-each-ref', format, before.branch]);
  const [ref, commit = '', worktree] = listed.split('\0');
  const tip = ref === before.branch ? commit : '';
  const name = before.branch.slice('refs/heads/'.length);
  if (tip && worktree && now.branch !== before.branch)
    throw new RuniError(
      `${quoted(name)} has been checked out in another worktree since the sync stopped.`,
      `Let go of it there, and run the command again: git -C ${quote(worktree)} switch --detach`,
    );
  if (tip === before.head || (stage === 'moving' && heads.includes(tip))) return;
  const [branch, old] = [quote(name), shortId(before.head)];
  if (tip === '')
    throw new RuniError(
      `${quoted(name)} has been renamed or deleted since the sync stopped.`,
      `Put it back, and run the command again: git branch ${branch} ${old}`,
    );
  const keep = `git branch ${quote(`${name}-${shortId(tip)}`)} ${branch}`;
  const back =
    now.branch === before.branch ? `git reset --keep ${old}` : `git branch -f ${branch} ${old}`;
  throw new RuniError(
    `${quoted(name)} has moved since the sync stopped.`,
    `Keep that on another branch, and run the command again: ${keep} && ${back}`,
  );
}

async function pathsBetween(git: Git, from: string, to: string): Promise<Set<RawPath>> {
  return new Set((await diffTrees(git, from, to)).map(({ path }) => path));
}

/** What is on the disk becomes the step that stopped, so it must be that step, settled. */
export async function requireAtStop(git: Git, journal: Journal, from: Taken): Promise<void> {
  const { progress, conflicts } = journal.waiting as NonNullable<Journal['waiting']>;
  await requireBranchInPlace(git, journal, from);
  const reflog = await readReflog(git, 'HEAD');
  const stop = reflog.findIndex(({ reason }) => reason === STOPPED);
  const isCommittedThere = reflog
    .slice(0, stop)
    .some(({ commit, reason }) => commit === from.head && reason.startsWith('commit'));
  const isAtStop =
    from.head === progress.head ||
    (isCommittedThere && (await isAncestor(git, progress.head, from.head)));
  if (!isAtStop)
    throw new RuniError(
      'HEAD has left the commit at which the sync stopped.',
      `If you committed there, go back with: git switch --detach -. ${OR_UNDO}`,
    );
  if (from.branch !== null)
    throw new RuniError(
      'A branch has been checked out since the sync stopped.',
      'git switch --detach',
    );

  // git remembers a conflict that was settled, and forgets one that was reset.
  if (from.unmerged.length > 0 || (await gitText(git, ['ls-files', '--resolve-undo']))) return;
  const [then, now] = await Promise.all([
    pathsBetween(git, progress.head, journal.indexes.at(-1) ?? ''),
    pathsBetween(git, progress.head, from.disk),
  ]);
  // A conflict may well be settled as HEAD has it.
  for (const [path] of now.size > 0 ? conflicts : []) then.delete(path);
  if ([...then].some((path) => !now.has(path)))
    throw new RuniError(
      'A reset, a stash or a switch has taken changes out of the files since the sync stopped.',
      `Bring them back. ${OR_UNDO}`,
    );
}

/** For an undo: the files that the sync has not moved, and that a reset or a switch has since taken back to a commit. */
export async function restoreTakenBack(
  { git, root }: SyncedCheckout,
  { before, indexes, files, waiting }: Journal,
  { disk }: Taken,
): Promise<void> {
  const stopped = indexes.at(-1) ?? '';
  const [changes, offStop, offBranch] = await Promise.all([
    diffTrees(git, stopped, disk),
    pathsBetween(git, waiting?.progress.head ?? '', disk),
    pathsBetween(git, before.head, disk),
  ]);
  const moved = new Set(files.map(([path]) => path));
  const isInACommit = ({ path, after }: Difference): boolean =>
    !(offStop.has(path) && offBranch.has(path)) && Boolean(after || !statOf(inside(root, path)));
  const lost = changes
    .filter(isInACommit)
    .map(({ path }) => path)
    .filter((path) => !moved.has(path));
  if (lost.length === 0) return;
  const restore = ['restore', `--source=${stopped}`];
  const fromInput = ['--pathspec-from-file=-', '--pathspec-file-nul'];
  await git(['--literal-pathspecs', '-c', `core.hooksPath=${devNull}`, ...restore, ...fromInput], {
    input: asInput(lost),
  });
}

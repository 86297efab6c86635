/** The worktree that a sync works on, and a snapshot of it as two trees. */

import { existsSync, linkSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Pair } from '../../shared/collections.js';
import { RuniError } from '../../shared/errors.js';
import { SYNC_FOLDER } from '../../shared/syncs.js';
import { quoted } from '../../shared/text.js';
import type { Context } from '../context.js';
import { asInput, type Git, gitIn, gitLines, gitText, type RawPath, rawFields } from '../git.js';
import { type Entry, FROM_THE_DISK, SUBMODULE, treeWith } from '../trees.js';

export interface SyncedCheckout {
  root: string;
  gitDir: string;
  /** For what a sync keeps between its runs. */
  folder: string;
  git: Git;
  env: NodeJS.ProcessEnv;
}

export async function findCheckout({
  cwd,
  env,
}: Pick<Context, 'cwd' | 'env'>): Promise<SyncedCheckout> {
  const [root, gitDir] = await gitLines(
    gitIn(cwd, env),
    ['rev-parse', '--show-toplevel', '--absolute-git-dir'],
    { answers: [128] },
  );
  if (!root || !gitDir)
    throw new RuniError(
      `${quoted(cwd)} is not in a git worktree.`,
      'Run the command inside the one that you mean.',
    );
  return { root, gitDir, folder: join(gitDir, SYNC_FOLDER), git: gitIn(root, env), env };
}

export function withEntries(
  { git, folder }: SyncedCheckout,
  tree: string,
  entries: [RawPath, Entry][],
): Promise<string> {
  return treeWith(git, { tree, index: join(folder, 'index.settled') }, entries);
}

export interface Position {
  head: string;
  /** In full, and null on a detached HEAD. */
  branch: string | null;
}

export async function positionOf({ git }: SyncedCheckout): Promise<Position> {
  const [head, branch] = await gitLines(
    git,
    ['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'],
    { answers: [128] },
  );
  if (!head || !branch)
    throw new RuniError('This branch has no commit yet.', 'Make the first one.');
  return { head, branch: branch === 'HEAD' ? null : branch };
}

/** What a worktree is, apart from its untracked files. */
export interface Trees {
  index: string;
  disk: string;
}

export interface Taken extends Position, Trees {
  untracked: RawPath[];
  unmerged: RawPath[];
  /** While editing: these are in neither tree, since no file on the disk says how they were settled. */
  unmergedSubmodules: RawPath[];
  /** A second name of the index as it was, and an index of `disk`. */
  oldIndex: string;
  diskIndex: string;
}

/** git replaces an index and never writes into one, so a link is a copy that also keeps the time which git goes by. */
export function copyIndex(from: string, to: string): void {
  for (const path of [to, `${to}.lock`]) rmSync(path, { force: true });
  linkSync(from, to);
}

const OPERATIONS = {
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  sequencer: 'cherry-pick or a revert',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  BISECT_LOG: 'bisect',
};

export function indexIsLocked(lock: string): RuniError {
  return new RuniError(
    'The index is locked.',
    `Wait for the git command that is running. If none is, delete ${lock}`,
  );
}

export function requireAtRest({ gitDir }: SyncedCheckout): void {
  const [, operation] =
    Object.entries(OPERATIONS).find(([name]) => existsSync(join(gitDir, name))) ?? [];
  if (operation)
    throw new RuniError(
      `A ${operation} is under way.`,
      'Finish or abort it first: git status says how.',
    );
  if (existsSync(join(gitDir, 'index.lock'))) throw indexIsLocked(join(gitDir, 'index.lock'));
}

/** The fields of a record before its path, by its first letter. */
const FIELDS: Record<string, number> = { '1': 8, u: 10, '?': 1 };

/** With `isEditing`, what is unmerged counts as it is on the disk, and `index` is no more than `disk`. */
export async function takeSnapshot(
  checkout: SyncedCheckout,
  { isEditing = false } = {},
): Promise<Taken> {
  const { git, gitDir, folder } = checkout;
  const [oldIndex, diskIndex] = ['index.seen', 'index.next'].map((name) =>
    join(folder, name),
  ) as Pair<string>;
  mkdirSync(folder, { recursive: true });
  copyIndex(join(gitDir, 'index'), oldIndex);
  copyIndex(oldIndex, diskIndex);
  const env = { GIT_INDEX_FILE: diskIndex };
  // A sync moves no submodule, so the commit that one has checked out is no change to carry.
  const status = [
    'status',
    '--porcelain=v2',
    '-z',
    '--no-renames',
    '--untracked-files=normal',
    '--ignore-submodules=all',
  ];
  const [position, listed, staged] = await Promise.all([
    positionOf(checkout),
    git(status, { env: { GIT_INDEX_FILE: oldIndex } }),
    isEditing ? '' : gitText(git, ['write-tree'], { env, answers: [128] }),
  ]);
  const records = rawFields(listed.stdout).map((record) => {
    const words = record.split(' ');
    return {
      type: words[0],
      onDisk: words[1]?.[1],
      isSubmodule: words.slice(3, 6).includes(SUBMODULE),
      path: words.slice(FIELDS[record[0] ?? '']).join(' '),
    };
  });
  if (!isEditing && records.some(({ type }) => type === 'u'))
    throw new RuniError(
      'Some files are unmerged.',
      'Settle and stage them first: git status lists them.',
    );
  // What is only meant to be added stays so in the index, like an untracked file.
  const edited = records.filter(
    ({ type, onDisk }) => type === 'u' || (type === '1' && onDisk !== '.' && onDisk !== 'A'),
  );
  const unmergedSubmodules = records
    .filter(({ type, isSubmodule }) => type === 'u' && isSubmodule)
    .map(({ path }) => path);
  // git will not look for a deleted file where a link has taken its folder's place.
  const deleted = edited.filter(({ type, onDisk }) => type === '1' && onDisk === 'D');
  const removed = new Set([...unmergedSubmodules, ...deleted.map(({ path }) => path)]);
  if (removed.size > 0)
    await git(['update-index', '-z', '--force-remove', '--stdin'], {
      env,
      input: asInput([...removed]),
    });
  const files = edited.map(({ path }) => path).filter((path) => !removed.has(path));
  const update = ['update-index', '-z', ...FROM_THE_DISK];
  if (files.length > 0) await git(update, { env, input: asInput(files) });
  const disk = edited.length > 0 || !staged ? await gitText(git, ['write-tree'], { env }) : staged;
  const untracked = records.filter(({ type }) => type === '?').map(({ path }) => path);
  return {
    ...position,
    index: staged || disk,
    disk,
    untracked,
    unmerged: records.filter(({ type }) => type === 'u').map(({ path }) => path),
    unmergedSubmodules,
    oldIndex,
    diskIndex,
  };
}

export function isSameFile(a: string, b: string): boolean {
  const [first, second] = [a, b].map((path) =>
    statSync(path, { bigint: true, throwIfNoEntry: false }),
  );
  return first !== undefined && first.ino === second?.ino;
}

/** The tree that the worktree's index has just now. Empty while files are unmerged. */
export function stagedTree({ git, gitDir, folder }: SyncedCheckout): Promise<string> {
  const copy = join(folder, 'index.now');
  copyIndex(join(gitDir, 'index'), copy);
  return gitText(git, ['write-tree'], { env: { GIT_INDEX_FILE: copy }, answers: [128] });
}

/**
 * The one step of a sync that changes a worktree. New files are made aside and renamed into place, and old ones are
 * renamed away and kept, so that at any moment each is whole in one place or the other.
 */

import { chmodSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RuniError } from '../../shared/errors.js';
import { beforeSyncRef } from '../../shared/node/before-sync.js';
import { SYNC_UNDER_WAY } from '../../shared/syncs.js';
import { asInput, gitIn, type RawPath, spelled } from '../git.js';
import { type Difference, diffTrees, SUBMODULE, scratchCommit } from '../trees.js';
import {
  copyIndex,
  isSameFile,
  positionOf,
  type SyncedCheckout,
  stagedTree,
  type Taken,
  type Trees,
} from './checkout.js';
import {
  copyFile,
  directoriesAt,
  inside,
  moveFile,
  removeEmpty,
  signatureOf,
  statOf,
} from './files.js';
import { installIndex, withIndexLocked } from './index-lock.js';
import { type Goal, type Journal, type JournalFile, journalIn } from './journal.js';
import { relabelled } from './markers.js';
import {
  changedMeanwhile,
  Obstacle,
  requireCheckedOut,
  requireRoom,
  requireStorable,
  requireUnchanged,
} from './obstacles.js';
import { STOPPED } from './reflog.js';
import type { Stop } from './replay.js';

export const KEPT = 'before';
export const OLD_INDEX = 'index.before';
const STAGED = 'next';
/** For what an earlier move of the same sync has put there. */
const REPLACED = 'replaced';

export interface Destination extends Trees {
  head: string;
  goal: Goal;
  /** It leaves these conflicts in the files, on a detached HEAD as a rebase does. */
  stop?: Stop | undefined;
  waiting?: Journal['waiting'];
}

/** Its tree is the disk's, and its parents are HEAD and the index. Earlier ones are in the ref's log. */
export async function saveState(
  { git, gitDir }: SyncedCheckout,
  { head, index, disk }: Taken,
  what: string,
): Promise<string> {
  const parents = [
    head,
    ...(index === disk ? [] : [await scratchCommit(git, index, [head], 'The index')]),
  ];
  const commit = await scratchCommit(git, disk, parents, what);
  await git(['update-ref', '--create-reflog', '-m', what, beforeSyncRef(gitDir), commit]);
  return commit;
}

function relabel(file: Buffer, labels: Stop['labels'], name: string): void {
  if (!statOf(file)?.isFile()) return;
  writeFileSync(file, relabelled(readFileSync(file, 'latin1'), labels, name), 'latin1');
}

/**
 * git checks the files that differ out into an empty folder, with its filters, line ends and sparse patterns.
 * `entries` are where the index is then to differ from the files.
 */
async function stage(
  checkout: SyncedCheckout,
  from: Taken,
  to: Destination,
): Promise<{ staging: string; entries: RawPath[] }> {
  const staging = join(checkout.folder, STAGED);
  rmSync(staging, { recursive: true, force: true });
  mkdirSync(staging);
  const env = { GIT_INDEX_FILE: from.diskIndex };
  const aside = { ...env, GIT_DIR: checkout.gitDir, GIT_WORK_TREE: staging };
  const settings = [
    'core.fsmonitor=false',
    'core.untrackedCache=keep',
    'submodule.recurse=false',
  ].flatMap((one) => ['-c', one]);
  const [, unstaged] = await Promise.all([
    from.disk !== to.disk &&
      gitIn(staging, checkout.env)([...settings, 'read-tree', '-m', '-u', from.disk, to.disk], {
        env: aside,
      }),
    diffTrees(checkout.git, to.disk, to.index),
  ]);
  const conflicts = to.stop?.open.map(({ path }) => path) ?? [];
  const edited = unstaged.filter(({ before }) => before).map(({ path }) => path);
  await requireCheckedOut(checkout, { staging, env }, [...edited, ...conflicts]);
  const removal = (path: RawPath): string => `0 ${'0'.repeat(to.head.length)}\t${path}`;
  const entries = [
    ...unstaged.filter(({ after }) => !after).map(({ path }) => removal(path)),
    ...unstaged.flatMap(({ path, after }) => (after ? `${after.mode} ${after.blob}\t${path}` : [])),
  ];
  for (const { path, stages } of to.stop?.open.filter((one) => one.stages.length > 0) ?? []) {
    entries.push(
      removal(path),
      ...stages.flatMap((entry, place) =>
        entry ? `${entry.mode} ${entry.blob} ${place + 1}\t${path}` : [],
      ),
    );
    relabel(inside(staging, path), (to.stop as Stop).labels, to.goal.name);
  }
  return { staging, entries };
}

function isFile(entry: Difference['before']): boolean {
  return entry !== undefined && entry.mode !== SUBMODULE;
}

/** git would reset them, and a file that only its owner could read may hold a password. */
function keepPermissions(root: string, staging: string, changes: Difference[]): void {
  for (const { path, before, after } of changes) {
    const [old, staged] = [statOf(inside(root, path)), statOf(inside(staging, path))];
    if (before?.mode === after?.mode && old?.isFile() && staged?.isFile())
      chmodSync(inside(staging, path), old.mode & 0o777);
  }
}

/** A conflict that has no markers leaves its file as it is. A copy takes its place, so that an undo has the file. */
function stageCopies(
  root: string,
  staging: string,
  { stop }: Destination,
  changes: Difference[],
): RawPath[] {
  const changed = new Set(changes.map(({ path }) => path));
  const isLeft = (path: RawPath): boolean =>
    !changed.has(path) && statOf(inside(root, path))?.isDirectory() === false;
  const left = stop?.open.map(({ path }) => path).filter(isLeft) ?? [];
  for (const path of left) copyFile(inside(root, path), inside(staging, path));
  return left;
}

interface FileMoves {
  leaving: RawPath[];
  coming: RawPath[];
}

/** A file outside a sparse checkout is neither there, nor made. */
async function checkFiles(
  checkout: SyncedCheckout,
  staging: string,
  changes: Difference[],
  head: string,
): Promise<FileMoves> {
  const { root } = checkout;
  const isStaged = ({ path, after }: Difference): boolean =>
    isFile(after) && statOf(inside(staging, path)) !== undefined;
  const isThere = ({ path }: Difference): boolean => statOf(inside(root, path)) !== undefined;
  const leaving = changes.filter(
    (change) => isFile(change.before) && (isThere(change) || isStaged(change)),
  );
  const skipped = leaving.find((change) => isFile(change.after) && !isStaged(change));
  if (skipped)
    throw new Obstacle(
      spelled(skipped.path),
      'git is told to skip FILE, which is on the disk and would have to change.',
      'Undo its skip-worktree mark, or add it to the sparse checkout.',
    );
  const coming = changes.filter(isStaged);
  requireRoom(root, changes);
  await requireStorable(checkout, head, await requireUnchanged(checkout, leaving));
  return { leaving: leaving.map(({ path }) => path), coming: coming.map(({ path }) => path) };
}

async function requireSamePlace(
  checkout: SyncedCheckout,
  from: Taken,
  isEditing: boolean,
): Promise<void> {
  const { head, branch } = await positionOf(checkout);
  // `git status` writes the index anew, and changes nothing that matters.
  const isSameIndex =
    isEditing ||
    isSameFile(from.oldIndex, join(checkout.gitDir, 'index')) ||
    (await stagedTree(checkout)) === from.index;
  if (head !== from.head || branch !== from.branch || !isSameIndex)
    throw new RuniError(
      'HEAD or the index has changed since the sync began.',
      'Run the command again.',
    );
}

async function moveHead(
  { git }: SyncedCheckout,
  from: Taken,
  { before }: Journal,
  { head, goal, stop }: Destination,
): Promise<void> {
  // The daemon, like a reader of the reflog, knows a rebase and a merge by these words.
  const message =
    goal.how === 'rebase'
      ? `rebase (finish): runi sync onto ${goal.name}`
      : `merge ${goal.name}: ${goal.how === 'merge' ? 'runi sync' : 'Fast-forward'}`;
  if (stop || !before.branch) {
    await git([
      'update-ref',
      '--no-deref',
      '-m',
      stop ? STOPPED : message,
      'HEAD',
      head,
      from.head,
    ]);
    return;
  }
  await git(['update-ref', '-m', message, before.branch, head, before.head]);
  if (from.branch !== before.branch)
    await git(['symbolic-ref', '-m', 'runi sync: finished', 'HEAD', before.branch]);
}

/** The record of an earlier sync goes first, so that none ever lacks its files. */
function startJournal(
  { folder }: SyncedCheckout,
  { head, branch, index, oldIndex }: Taken,
  goal: Goal,
): Journal {
  journalIn(folder).remove();
  for (const name of [KEPT, REPLACED]) rmSync(join(folder, name), { recursive: true, force: true });
  copyIndex(oldIndex, join(folder, OLD_INDEX));
  return {
    stage: 'moving',
    before: { head, branch, index },
    heads: [],
    indexes: [],
    files: [],
    goal,
  };
}

export function markUnderWay({ gitDir }: SyncedCheckout, isUnderWay: boolean): void {
  if (isUnderWay) writeFileSync(join(gitDir, SYNC_UNDER_WAY), '');
  else rmSync(join(gitDir, SYNC_UNDER_WAY), { force: true });
}

/** `editing` is the journal of the sync that it continues. If it throws with the journal at `moving`, the caller returns. */
export async function move(
  checkout: SyncedCheckout,
  from: Taken,
  to: Destination,
  { editing, cwd }: { editing?: Journal; cwd: string },
): Promise<Difference[]> {
  const { root, git, folder } = checkout;
  const [{ staging, entries }, changes, saved] = await Promise.all([
    stage(checkout, from, to),
    diffTrees(git, from.disk, to.disk),
    saveState(checkout, from, editing ? 'Conflicts as they were settled' : 'Before runi sync'),
  ]);
  await withIndexLocked(checkout, async () => {
    const seen = new Map(changes.map(({ path }) => [path, signatureOf(inside(root, path))]));
    const [{ leaving, coming }] = await Promise.all([
      checkFiles(checkout, staging, changes, from.head),
      requireSamePlace(checkout, from, editing !== undefined),
    ]);
    for (const path of stageCopies(root, staging, to, changes)) {
      seen.set(path, signatureOf(inside(staging, path)));
      leaving.push(path);
      coming.push(path);
    }
    keepPermissions(root, staging, changes);
    const started = editing ?? startJournal(checkout, from, to.goal);
    const files = new Map<RawPath, JournalFile>(started.files);
    const isKept = new Set(files.keys());
    const leaves = new Set(leaving);
    for (const path of new Set([
      ...leaving,
      ...coming,
      ...(editing?.waiting?.conflicts.map(([one]) => one) ?? []),
    ])) {
      const present = leaves.has(path) || !seen.has(path) ? signatureOf(inside(root, path)) : '';
      const known =
        files.get(path) ??
        (seen.has(path) && { original: present, keptAs: String(files.size), written: [] });
      if (known)
        files.set(path, {
          ...known,
          written: [...known.written, present, signatureOf(inside(staging, path))],
        });
    }
    const journal: Journal = {
      ...started,
      stage: 'moving',
      files: [...files],
      heads: [...started.heads, from.head, to.head],
      indexes: [...started.indexes, to.index],
      hasStopped: started.hasStopped || to.stop !== undefined,
      edits: editing && saved,
    };
    journalIn(folder).write(journal);
    markUnderWay(checkout, true);
    for (const path of leaving) {
      const aside = inside(
        isKept.has(path) ? join(folder, REPLACED) : join(folder, KEPT),
        files.get(path)?.keptAs ?? '',
      );
      moveFile(inside(root, path), aside);
      // Only now can no editor save into it any more.
      if (signatureOf(aside) === seen.get(path)) continue;
      moveFile(aside, inside(root, path));
      throw changedMeanwhile(path);
    }
    const comes = new Set(coming);
    const deleted = changes.filter(({ after }) => !after).map(({ path }) => path);
    removeEmpty(root, [...deleted, ...coming.flatMap((path) => directoriesAt(root, path))], cwd);
    for (const path of comes) moveFile(inside(staging, path), inside(root, path));
    for (const { path, after } of changes)
      if (after?.mode === SUBMODULE) mkdirSync(inside(root, path), { recursive: true });
    await git(['update-index', '-q', '--ignore-submodules', '--refresh', '-z', '--index-info'], {
      env: { GIT_INDEX_FILE: from.diskIndex },
      input: asInput(entries),
      answers: [1],
    });
    installIndex(checkout, from.diskIndex);
    await moveHead(checkout, from, journal, to);
    if (!to.stop) markUnderWay(checkout, false);
    journalIn(folder).write({
      ...journal,
      stage: to.stop ? 'editing' : 'done',
      waiting: to.waiting,
    });
  });
  return changes;
}

/** Returns a worktree to where it was before the sync that the journal has, from any point of that. */

import { lutimesSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { RuniError } from '../../shared/errors.js';
import { beforeSyncRef } from '../../shared/node/before-sync.js';
import { type RawPath, rawFields, spelled } from '../git.js';
import { positionOf, type SyncedCheckout, stagedTree, takeSnapshot } from './checkout.js';
import { directoriesAt, inside, moveFile, removeEmpty, signatureOf, statOf } from './files.js';
import { installIndex, withIndexLocked } from './index-lock.js';
import { type Journal, type JournalFile, journalIn } from './journal.js';
import { KEPT, markUnderWay, OLD_INDEX, saveState } from './move.js';
import { Obstacle, requireRoomFor } from './obstacles.js';
import { UNDONE } from './reflog.js';
import { requireBranchInPlace, restoreTakenBack } from './stopped.js';

function movedOn({ folder, gitDir }: SyncedCheckout, { stage }: Journal, cause: string): RuniError {
  const otherWay =
    stage === 'editing'
      ? 'Your uncommitted changes from before stay set aside until then.'
      : `Or keep all as it is: delete ${folder}, and run runi sync --dry-run. The state from before is also in ${beforeSyncRef(gitDir)}`;
  const fix = `Take that back first. ${otherWay}`;
  return new RuniError(`${cause} since the sync, which cannot be undone without losing that.`, fix);
}

/** Whether the file is one to take away. What the sync has not moved stays as it is, whatever was done to it. */
function isToBeRemoved(
  { root, folder }: SyncedCheckout,
  { waiting }: Journal,
  path: RawPath,
  file: JournalFile,
): boolean {
  const { original, keptAs, written } = file;
  if (original !== '' && !statOf(inside(join(folder, KEPT), keptAs))) return false;
  const present = signatureOf(inside(root, path));
  if (present === '') return false;
  if (written.includes(present) || waiting?.conflicts.some(([one]) => one === path)) return true;
  const fix = 'Take that edit back, or move the file away. The other files need not be touched.';
  throw new Obstacle(
    spelled(path),
    'FILE has been edited since the sync, which cannot be undone without losing that.',
    fix,
  );
}

/** The old index has the old marks of which files git skips, and would hide edits of those that are now on the disk. */
async function skipsOtherFiles(
  { git, folder }: SyncedCheckout,
  { files }: Journal,
): Promise<boolean> {
  const listed = async (env?: NodeJS.ProcessEnv): Promise<string[]> =>
    rawFields(
      (await git(['-c', 'core.sparseCheckout=false', 'ls-files', '-z', '-t'], { env })).stdout,
    );
  const [then, now] = await Promise.all([
    listed({ GIT_INDEX_FILE: join(folder, OLD_INDEX) }),
    listed(),
  ]);
  const entries = new Set(now);
  const moved = new Set(files.map(([path]) => path));
  return then.some((entry) => {
    const path = entry.slice('S '.length);
    return !moved.has(path) && entries.has(`${entry.startsWith('S') ? 'H' : 'S'} ${path}`);
  });
}

/** Gives the commit that has the work on conflicts which it takes out of the files, if there was any. */
export async function undo(
  checkout: SyncedCheckout,
  journal: Journal,
  cwd: string,
): Promise<string | undefined> {
  const { root, git, folder } = checkout;
  const { before, heads, indexes, files, waiting, hasStopped } = journal;
  const { head, branch } = await positionOf(checkout);
  if (hasStopped && journal.stage !== 'done')
    await requireBranchInPlace(git, journal, { head, branch });
  if (branch !== before.branch && !(branch === null && hasStopped))
    throw movedOn(checkout, journal, 'Another branch has been checked out');
  if (![before.head, ...heads].includes(head) && !(waiting && branch === null))
    throw movedOn(checkout, journal, 'HEAD has moved');
  let { edits } = journal;
  if (journal.stage === 'editing') {
    const left = await takeSnapshot(checkout, { isEditing: true });
    edits = await saveState(checkout, left, 'Conflicts as they were left');
    await restoreTakenBack(checkout, journal, left);
  }
  await withIndexLocked(checkout, async () => {
    const mayBeUnmerged = hasStopped && journal.stage !== 'done';
    if (!mayBeUnmerged && ![before.index, ...indexes].includes(await stagedTree(checkout)))
      throw movedOn(checkout, journal, 'Changes have been staged');
    if (journal.stage !== 'moving' && (await skipsOtherFiles(checkout, journal)))
      throw movedOn(checkout, journal, 'The sparse checkout or a skip-worktree mark has changed');
    const removed = files
      .filter(([path, file]) => isToBeRemoved(checkout, journal, path, file))
      .map(([path]) => path);
    const keptFile = ({ keptAs }: JournalFile): Buffer => inside(join(folder, KEPT), keptAs);
    const returning = files.filter(([, file]) => statOf(keptFile(file)));
    const coming = returning.map(([path]) => path);
    requireRoomFor(root, { leaving: removed, coming });

    journalIn(folder).write({ ...journal, stage: 'moving', heads: [...heads, head], edits });
    markUnderWay(checkout, true);
    for (const path of removed) rmSync(inside(root, path));
    const inTheirPlace = coming.flatMap((path) => directoriesAt(root, path));
    removeEmpty(root, [...files.map(([path]) => path), ...inTheirPlace], cwd);
    for (const [path, file] of returning) {
      const kept = keptFile(file);
      // A build since the sync must not take it for older than its own output.
      lutimesSync(kept, new Date(), new Date());
      moveFile(kept, inside(root, path));
    }
    installIndex(checkout, join(folder, OLD_INDEX));
    const reason = ['-m', UNDONE];
    if (branch !== before.branch && before.branch)
      await git(['symbolic-ref', ...reason, 'HEAD', before.branch]);
    const now = branch === before.branch ? head : (await positionOf(checkout)).head;
    if (now !== before.head && heads.includes(now))
      await git(['update-ref', ...reason, 'HEAD', before.head, now]);
    markUnderWay(checkout, false);
    journalIn(folder).remove();
  });
  return edits;
}

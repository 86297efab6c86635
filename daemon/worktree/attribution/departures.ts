/** Says why files stopped being unlanded work, and which edits were taken out of the tree. */

import { join } from 'node:path';
import { SECOND } from '../../../shared/timing.js';
import { readStashes, type Stash } from '../../git/reflog.js';
import { onEachRemote } from '../../git/refs.js';
import { IntegrationChanges } from '../../work/integration-changes.js';
import type { Worktree } from '../open.js';
import { lookAtFile, removedBy } from '../scan/content.js';
import type { Reading } from '../scan/disk-reader.js';
import { type FileState, hasNewContent } from '../scan/file-state.js';
import type { Departure, Scan } from '../types.js';
import type { Activity, Before } from './activity.js';

/** `git stash` records the stash before it cleans the tree, and a scan can come between the two. */
const STASH_LEAD = 5 * SECOND;

interface Step extends Pick<Activity, 'from' | 'switched' | 'authorship'> {
  before: Before;
  reading: Reading;
}

/** The stash that was made just now and holds the file, if there is one. */
type StashOf = (path: string, was: FileState) => Promise<string | undefined>;

export async function whatLeft(
  worktree: Worktree,
  step: Step,
): Promise<Pick<Scan, 'departed' | 'vanished'>> {
  const { before, reading } = step;
  let stashes: Promise<Stash[]> | undefined;
  const stashOf: StashOf = async (path, { committed, changedAt }) => {
    if (committed) return undefined;
    stashes ??= readStashes(worktree.readers.store, step.from - STASH_LEAD);
    return (await stashes).find(({ madeBy, paths }) => madeBy >= changedAt && paths.has(path))
      ?.commit;
  };
  const departed = await departuresOf(worktree, step, stashOf);
  const vanished: Scan['vanished'] = new Map();
  for (const [path, was] of before.states) {
    const now = reading.states.get(path);
    const isUndone =
      isSameHead(step) && !was.committed && now?.committed && hasNewContent(was, now);
    let how = departed.get(path);
    if (!how && isUndone) how = (await stashOf(path, was)) ? 'stashed' : 'reverted';
    if (how !== 'stashed' && how !== 'reverted') continue;
    const file = join(worktree.checkout.root, path);
    vanished.set(path, {
      how,
      stash: await stashOf(path, was),
      at: lookAtFile(file)?.ctimeMs ?? removedBy(file),
    });
  }
  return { departed, vanished };
}

function isSameHead({ before, reading: { history } }: Step): boolean {
  return history !== undefined && history.head === before.point?.head;
}

/** Whether an unlanded file is unlanded no longer, or is now another branch's work. */
function hasLeft(was: FileState, now: FileState | undefined, { switched }: Step): boolean {
  if (!was.unlanded || now === was) return false;
  if (!now?.unlanded) return true;
  const isSameOrigin = was.unlanded.change.firstCommit === now.unlanded.change.firstCommit;
  return switched !== undefined && now.committed && !isSameOrigin && hasNewContent(was, now);
}

async function departuresOf(
  worktree: Worktree,
  step: Step,
  stashOf: StashOf,
): Promise<Scan['departed']> {
  const { before, switched, authorship } = step;
  const { history, states } = step.reading;
  const departures: Scan['departed'] = new Map();
  const leavers = [...before.states].filter(([path, was]) => hasLeft(was, states.get(path), step));
  if (leavers.length === 0 || !before.point) return departures;
  const isBranch = (branch: string): boolean =>
    !history ||
    history.clone.refs.has(`refs/heads/${branch}`) ||
    onEachRemote(history.clone.refs, branch).length > 0;
  const exists = (branch: string | null): boolean => branch === null || isBranch(branch);
  // From the base that the files had to the integration branch as it is now.
  const { commit, tree } = before.point.base;
  const range = { commit, tree, tip: history?.base.tip };
  const integration = new IntegrationChanges(
    worktree.readers,
    history?.clone.objectsId ?? '',
    range,
  );
  const hidden = await worktree.privacy.hidden(leavers.map(([path]) => path));
  const landed = await integration.landed(new Map(leavers));
  const reasonFor = async (path: string, was: FileState): Promise<Departure> => {
    const state = states.get(path);
    const isAuthored = authorship.authored !== 'unknown' && authorship.authored.has(path);
    // Without a merge base, what is committed is still there and cannot be listed.
    if (hidden.has(path) || (was.committed && !switched && history?.base.mergeBases === 0))
      return 'hidden';
    if (state?.unlanded) return 'switched';
    // With HEAD where it was, only the base can have moved, as to a local main that has diverged.
    const isInBase = was.committed && isSameHead(step) && !switched;
    if (landed.has(path) || isInBase) return 'landed';
    if (switched && exists(switched.from) && was.unlanded?.change.firstCommit) return 'switched';
    if (isAuthored && authorship.branchesLeft.some(exists)) return 'switched';
    if (await stashOf(path, was)) return 'stashed';
    // It was edited once more, committed and pushed, all since the last scan.
    if (state?.change || (isAuthored && (await integration.diff()).entries.has(path)))
      return 'landed';
    return 'reverted';
  };
  for (const [path, was] of leavers) departures.set(path, await reasonFor(path, was));
  return departures;
}

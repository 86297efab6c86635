/** Says why files stopped being unlanded work. */

import type { IntegrationChanges } from '../../work/integration-changes.js';
import { type FileState, type FileStates, hasNewContent } from '../scan/file-state.js';
import type { Departure } from '../types.js';

export interface Circumstances {
  hidden: ReadonlySet<string>;
  /** From the base that the files had to the integration branch as it is now. */
  integrationChanges: IntegrationChanges;
  authored: ReadonlySet<string>;
  /** Another branch is checked out, and the one that was left still exists. */
  leftBranch: boolean;
  /** Commits were made on a branch that has been left since. */
  committedElsewhere: boolean;
  /** Whether a stash that was made just now holds the file. */
  isStashed(path: string, was: FileState): Promise<boolean>;
}

/** The unlanded files of `before` that are unlanded no longer, or are now another branch's work. */
export function leaversOf(
  before: FileStates,
  now: FileStates,
  switched: boolean,
): Map<string, FileState> {
  const leavers = new Map<string, FileState>();
  for (const [path, was] of before) {
    const state = now.get(path);
    if (!was.unlanded || state === was) continue;
    if (!state?.unlanded || (switched && isOtherWork(was, state))) leavers.set(path, was);
  }
  return leavers;
}

export async function departuresOf(
  leavers: FileStates,
  now: FileStates,
  {
    hidden,
    integrationChanges,
    authored,
    leftBranch,
    committedElsewhere,
    isStashed,
  }: Circumstances,
): Promise<Map<string, Departure>> {
  const landed = await integrationChanges.landed(leavers);
  const reasonFor = async (path: string, was: FileState): Promise<Departure> => {
    if (hidden.has(path)) return 'hidden';
    const state = now.get(path);
    if (state?.unlanded) return 'switched';
    if (landed.has(path)) return 'landed';
    if (leftBranch && was.unlanded?.change.firstCommit) return 'switched';
    if (committedElsewhere && authored.has(path)) return 'switched';
    if (await isStashed(path, was)) return 'stashed';
    // It was edited once more, committed and pushed, all since the last scan.
    if (state?.change || (authored.has(path) && (await integrationChanges.touched(path))))
      return 'landed';
    return 'reverted';
  };
  const departures = new Map<string, Departure>();
  for (const [path, was] of leavers) departures.set(path, await reasonFor(path, was));
  return departures;
}

function isOtherWork(was: FileState, now: FileState): boolean {
  const sameOrigin = was.unlanded?.change.firstCommit === now.unlanded?.change.firstCommit;
  return now.committed && !sameOrigin && hasNewContent(was, now);
}

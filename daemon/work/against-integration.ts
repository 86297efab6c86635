/** A piece of work, and the part of the integration branch's changes that concerns it. */

import { areSame, groupBy } from '../../shared/collections.js';
import { allMeetings } from '../../shared/detectors/compare.js';
import { filesByKey } from '../../shared/detectors/keys.js';
import { clashInSlot, numberedSlot } from '../../shared/detectors/numbered-names.js';
import { numbers } from '../../shared/detectors/numbers.js';
import { parentOf } from '../../shared/paths.js';
import type { Change } from '../../shared/presence.js';
import { type Work, type WorkFile, workOf, workWith } from '../../shared/work.js';
import { listDirectory } from '../git/commits.js';
import type { ObjectStore } from '../git/store.js';
import type { IntegrationChanges, Proposal } from './integration-changes.js';
import type { Readers } from './readers.js';
import type { Revert } from './reverts.js';
import { outlineOf, readChanges, type TreeDiff } from './tree-diff.js';

export interface AgainstIntegration {
  /** The work, with the names that its files have been given since its base. */
  whole: Work;
  /** Without the files that this clone knows to have landed. */
  unlanded: Work;
  integration: Work;
  /** All that the integration branch has changed from the base to `tip`. `outline` has no lines. */
  landed: { tip: string | undefined; outline: Work; diff: TreeDiff; reverts: Revert[] };
}

/** Files with a number that the work takes. After a rebase they are in its base, and clash still. */
async function takenNumbers(store: ObjectStore, work: Work, tip?: string): Promise<string[]> {
  const taken: string[] = [];

  for (const [slot, [file]] of filesByKey(work, numbers)) {
    // A migration that names its parent is put in order by that.
    if (!file || file.change?.names?.follows || tip === undefined) continue;
    const [directory, folder] = [parentOf(slot), parentOf(file.path)];
    // Where the number is a folder's, the other folders have a file of the same name.
    const below = folder === directory ? '' : file.path.slice(folder.length);
    const read = async (): Promise<Map<unknown, string[]>> => {
      const entries = await listDirectory(store, tip, directory);
      return groupBy(
        entries.map((entry) => entry + below),
        numberedSlot,
      );
    };
    const bySlot = await store.cache.load(`numbers ${tip} ${directory}\0${below}`, read);
    const [first, ...others]: string[] = bySlot.get(slot) ?? [];
    // Where several files have the number already, it does not put them in order.
    if (first && !others.some((other) => clashInSlot(first, other))) taken.push(first);
  }
  return taken;
}

interface Proposed extends Pick<Proposal, 'wasDeleted'> {
  work: Work;
  /** The work's files that its own scan found to have landed. */
  landed: ReadonlyMap<string, Change>;
}

export async function readAgainstIntegration(
  readers: Readers,
  changes: IntegrationChanges,
  { work, landed, wasDeleted }: Proposed,
): Promise<AgainstIntegration> {
  const diff = await changes.diff();
  const named = (file: WorkFile): WorkFile => {
    const laterPath = diff.renames.moves.get(file.path)?.to;
    return laterPath === undefined ? file : { ...file, laterPath };
  };
  const proposals = new Map<string, Proposal>();
  for (const { path, change } of work.files.values()) {
    proposals.set(path, { change, committed: change?.firstCommit !== undefined, wasDeleted });
  }
  const proven = await changes.landed(proposals);
  // Its own scan has judged each version of such a file.
  for (const path of proven) if (work.files.get(path)?.change?.earlier) proven.delete(path);
  const open = [...work.files.values()].map(named);
  const done = [...workOf(work.base, landed).files.values()].map(named);
  const withFiles = (files: WorkFile[]): Work =>
    areSame(files, [...work.files.values()]) ? work : workWith(work, files);
  const whole = withFiles([...done, ...open]);
  const unlanded = withFiles(open.filter(({ path }) => !proven.has(path)));

  const { commit, tip } = changes.base;
  const key = `outline ${commit} ${tip} ${diff.renames.areUnsure}`;
  const outline = readers.cache.once(key, () => workOf(commit, outlineOf(diff)));
  const paths = allMeetings(outline, whole).map(([file]) => file.path);
  const met = await readChanges(readers, diff, paths);
  for (const path of await takenNumbers(readers.store, unlanded, tip)) {
    if (!met.has(path) && !whole.files.has(path)) met.set(path, { kind: 'added' });
  }
  const reverts = await changes.reverts();
  return {
    whole,
    unlanded,
    landed: { tip, outline, diff, reverts },
    integration: workOf(commit, met),
  };
}

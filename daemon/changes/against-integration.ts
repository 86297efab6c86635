/** A piece of work, and the part of the integration branch's changes that concerns it. */
import { ensure, groupBy } from '../../shared/collections.js';
import { DETECTORS } from '../../shared/detectors/all.js';
import { filesByKey, meetings } from '../../shared/detectors/keys.js';
import { clashInSlot, numberedSlot } from '../../shared/detectors/numbered-names.js';
import { numbers } from '../../shared/detectors/numbers.js';
import { parentOf } from '../../shared/paths.js';
import type { Change } from '../../shared/presence.js';
import { type Work, type WorkFile, workOf } from '../../shared/work.js';
import { listDirectory } from '../git/commits.js';
import { type CommitDiff, outlineOf, readChanges } from './commit-diff.js';
import type { IntegrationChanges, Proposal, Salt } from './integration-changes.js';
import type { Readers } from './readers.js';

export interface Salter {
  hash: Salt;
  change(change: Change): Change;
}

export interface AgainstIntegration {
  /** The work, with the names that its files have been given since its base. */
  whole: Work;
  /** Without the files that this clone knows to have landed. */
  unlanded: Work;
  integration: Work;
  /** All that the integration branch has changed since the base, without lines. */
  outline: Work;
  diff: CommitDiff;
}

const outlines = new WeakMap<IntegrationChanges, Work>();
const listings = new WeakMap<IntegrationChanges, Map<string, Promise<Map<unknown, string[]>>>>();

function filesThatMeet(outline: Work, work: Work): string[] {
  return DETECTORS.flatMap((detector) => [
    ...meetings(outline, work, detector).map(([file]) => file.path),
    ...(detector.seeks ? meetings(work, outline, detector).map(([, file]) => file.path) : []),
  ]);
}

/** Files with a number that the work takes. After a rebase they are in its base, and clash still. */
async function takenNumbers(
  { checkout }: Readers,
  changes: IntegrationChanges,
  work: Work,
): Promise<string[]> {
  const { tip } = changes.base;
  const taken: string[] = [];
  const known = ensure(listings, changes, () => new Map());
  for (const [slot, [file]] of filesByKey(work, numbers)) {
    if (!file || tip === undefined) continue;
    const directory = parentOf(file.path);
    const bySlot = await ensure(known, directory, async () =>
      groupBy(await listDirectory(checkout, tip, directory), numberedSlot),
    );
    const [first, ...others]: string[] = bySlot.get(slot) ?? [];
    // Where several files have the number already, it does not put them in order.
    if (first && !others.some((other) => clashInSlot(first, other))) taken.push(first);
  }
  return taken;
}

/** `landed` are the work's files that its own scan found to have landed. */
export async function readAgainstIntegration(
  readers: Readers,
  changes: IntegrationChanges,
  { work, landed }: { work: Work; landed: ReadonlyMap<string, Change> },
  salter: Salter,
): Promise<AgainstIntegration> {
  const diff = await changes.diff();
  const named = (file: WorkFile): WorkFile => {
    const laterPath = diff.renames.get(file.path)?.to;
    return laterPath === undefined ? file : { ...file, laterPath };
  };
  const proposals = new Map<string, Proposal>();
  for (const { path, change } of work.files.values()) {
    proposals.set(path, { change, committed: change?.firstCommit !== undefined });
  }
  const proven = await changes.landed(proposals, salter.hash);
  const open = [...work.files.values()].map(named);
  const done = [...workOf(work.base, landed, salter.change).files.values()].map(named);
  const withFiles = (files: WorkFile[]): Work => {
    const isSame =
      files.length === work.files.size && files.every((file) => work.files.get(file.path) === file);
    return isSame ? work : { ...work, files: new Map(files.map((file) => [file.path, file])) };
  };
  const whole = withFiles([...done, ...open]);
  const unlanded = withFiles(open.filter(({ path }) => !proven.has(path)));

  const { commit } = changes.base;
  const outline = ensure(outlines, changes, () => workOf(commit, outlineOf(diff), salter.change));
  const met = await readChanges(readers, diff, filesThatMeet(outline, whole));
  for (const path of await takenNumbers(readers, changes, unlanded)) {
    if (!met.has(path) && !whole.files.has(path)) met.set(path, { kind: 'added' });
  }
  return { whole, unlanded, outline, diff, integration: workOf(commit, met, salter.change) };
}

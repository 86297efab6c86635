/** A branch's changes since a commit that it shares with another, which is where git merges from. */
import type { Change, SharedBase } from '../../shared/presence.js';
import { PLAIN } from '../git/attributes.js';
import { diffTrees, type TreeChange } from '../git/commits.js';
import { type Entry, MODES } from '../git/objects.js';
import { gitText } from '../git/run.js';
import { changeBetween } from './change.js';
import { readChanges, readCommitDiff } from './commit-diff.js';
import type { Readers } from './readers.js';
import { marksOf, renamesOnDisk } from './renames.js';
import type { BranchWork } from './work.js';

export interface SinceCommit extends Pick<SharedBase, 'depth' | 'hasBase'> {
  changes: Map<string, Change>;
}

/** A change does not keep modes, which no grade depends on. */
function entryWith(blob: string | undefined, submodule?: boolean): Entry | undefined {
  return blob === undefined ? undefined : { mode: submodule ? MODES.submodule : MODES.file, blob };
}

function withoutMode(entry: Entry | undefined): Entry | undefined {
  return entryWith(entry?.blob, entry?.mode === MODES.submodule);
}

/** Each file that may differ, at `commit` and on the disk. */
async function entriesOf(
  { checkout }: Readers,
  { baseCommit, files, landed }: BranchWork,
  { commit, head }: { commit: string; head: string },
): Promise<Map<string, TreeChange>> {
  const [sinceCommit, sinceBase] = await Promise.all([
    diffTrees(checkout, commit, head),
    diffTrees(checkout, baseCommit ?? head, head),
  ]);
  const entries = new Map<string, TreeChange>();
  for (const path of new Set([...sinceCommit.keys(), ...sinceBase.keys(), ...files.keys()])) {
    const [later, own] = [sinceCommit.get(path), sinceBase.get(path)];
    const name = path.normalize('NFC');
    const change = files.get(name)?.change ?? landed?.get(name);
    const inBase = own
      ? own.before
      : (later?.after ?? entryWith(change?.baseBlob, change?.submodule));
    const inHead = own ? own.after : inBase;
    const isThere = change && change.kind !== 'deleted';
    const changed = isThere ? entryWith(change.digest ?? '', change.submodule) : undefined;
    entries.set(path, {
      before: withoutMode(later ? later.before : inHead),
      after: change ? changed : withoutMode(inBase),
    });
  }
  return entries;
}

async function changesOnDisk(
  readers: Readers,
  commit: string,
  entries: Map<string, TreeChange>,
): Promise<Map<string, Change>> {
  const modified = new Map<string, Entry>();
  for (const [path, { before, after }] of entries) {
    if (before?.mode === MODES.file && after && before.blob !== after.blob)
      modified.set(path, before);
  }
  const [patches, attributes] = await Promise.all([
    readers.differ.againstDisk(modified),
    readers.attributes.read([...entries.keys()]),
  ]);
  const changes = new Map<string, Change>();
  for (const [path, { before, after }] of entries) {
    const change = changeBetween(before, after, attributes.get(path) ?? PLAIN, patches.get(path));
    if (change) changes.set(path, change);
  }
  const kinds = new Set(Array.from(changes.values(), ({ kind }) => kind));
  const renames = kinds.has('deleted') ? await renamesOnDisk(readers, commit, changes) : [];
  const marks = marksOf(renames, changes);
  return new Map(
    Array.from(changes, ([path, change]) => [
      path.normalize('NFC'),
      { ...change, ...marks.get(path) },
    ]),
  );
}

/** Work that is not all committed is read from the disk of `readers`. No privacy rule is applied. */
export async function readSinceCommit(
  readers: Readers,
  work: BranchWork,
  commit: string,
): Promise<SinceCommit> {
  const { head = commit, clean } = work.lineage ?? {};
  const readAll = async (): Promise<Map<string, Change>> => {
    if (!clean)
      return changesOnDisk(readers, commit, await entriesOf(readers, work, { commit, head }));
    const diff = await readCommitDiff(readers, commit, head);
    return readChanges(readers, diff, diff.entries.keys());
  };
  const count = ['rev-list', '--left-right', '--count', `${work.baseCommit}...${commit}`, '--'];
  const [changes, counts] = await Promise.all([readAll(), gitText(readers.checkout, count)]);
  const [behind, depth = 0] = counts.split('\t').map(Number);
  return { changes, depth, hasBase: behind === 0 };
}

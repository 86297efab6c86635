/** Renames, which git's merge follows, and which show as a deletion and an addition. */

import { shortHash } from '../../shared/node/ids.js';
import { directoriesAbove, isDecoded, parentOf } from '../../shared/paths.js';
import type { Change } from '../../shared/presence.js';
import { listFiles, renamedBetween } from '../git/commits.js';
import { readConfig } from '../git/config.js';
import { GitFailure } from '../git/run.js';
import type { ObjectStore } from '../git/store.js';
import { type FileEdit, writeTree } from '../git/trees.js';
import type { Readers } from './readers.js';
import type { Replacement } from './snapshot.js';

export interface Renames {
  /** By the old name. `emptied` is the highest directory above it in which no file is left. */
  moves: ReadonlyMap<string, { to: string; emptied: string | undefined }>;
  /** The clone lacks blobs, so any other deletion may be half of a rename too. */
  areUnsure?: true;
}

type Changed = ReadonlyMap<string, Replacement>;

const NONE: Renames = { moves: new Map() };

/** Among `entries`, which lead from the commit `base` to a snapshot. */
export async function readRenames(
  readers: Readers,
  base: string,
  entries: Changed,
): Promise<Renames> {
  const { store, cache } = readers;
  const all = [...entries].filter(([path]) => isDecoded(path));
  const gone = all.filter(([, { after }]) => !after);
  const deleted = gone.map(([path, { before }]): FileEdit => [path, before]);
  if (deleted.length === 0) return NONE;
  const deletedBlobs = new Set(deleted.map(([, entry]) => entry?.blob));
  const added = all.flatMap(([path, { before, after }]): FileEdit[] => {
    const isInReach = !after?.knownBy || deletedBlobs.has(after.blob);
    return !before && isInReach ? [[path, after]] : [];
  });
  if (added.length === 0) return NONE;
  const { merge, isPartial } = await readConfig(store.checkout);
  const halves = [...deleted, ...added].map(([path, entry]) => `${path}\0${entry?.blob}`);
  const read = async (exactOnly: boolean): Promise<Renames> => {
    const trees = [await writeTree(store, deleted), await writeTree(store, added)];
    const names = await renamedBetween(store, trees, exactOnly);
    const emptied = await emptiedDirectories(store, base, entries, [...names.keys()]);
    const moves = new Map();
    for (const [from, to] of names)
      moves.set(from, { to, emptied: directoriesAbove(from).findLast((one) => emptied.has(one)) });
    return { moves };
  };
  const key = `renames ${base} ${merge.renameLimit} ${shortHash(halves.join(), 32)}`;
  try {
    return await cache.load(key, () => read(false));
  } catch (error) {
    if (!isPartial || !(error instanceof GitFailure)) throw error;
    return { ...(await read(true)), areUnsure: true };
  }
}

/** A change that does not name the other half of its rename, where that one is `hidden`. */
export function withoutHiddenNames(change: Change, hidden: ReadonlySet<string>): Change {
  const { renamedTo, renamedFrom, earlier, ...rest } = change;
  const isHidden = (one: Change): boolean =>
    hidden.has(one.renamedTo?.path ?? one.renamedFrom ?? '');
  if (![change, ...(earlier ?? [])].some(isHidden)) return change;
  const versions = earlier?.map((version) => withoutHiddenNames(version, hidden));
  return { ...(isHidden(change) ? rest : change), ...(versions && { earlier: versions }) };
}

/** The directories above `paths` in which `entries` leave no file. */
async function emptiedDirectories(
  store: ObjectStore,
  base: string,
  entries: Changed,
  paths: string[],
): Promise<Set<string>> {
  const kept = new Set<string>();
  const keep = (files: string[]): void => {
    for (const file of files) {
      if (entries.has(file) && !entries.get(file)?.after) continue;
      for (const directory of directoriesAbove(file)) kept.add(directory);
    }
  };
  keep([...entries.keys()]);
  // From the bottom up, so that a large directory is listed only if one inside it was emptied.
  const emptied = new Set<string>();
  let open = paths.map(parentOf);
  for (;;) {
    open = [...new Set(open)].filter((path) => path && !kept.has(path) && !emptied.has(path));
    if (open.length === 0) break;
    keep(await listFiles(store, base, open));
    for (const directory of open) if (!kept.has(directory)) emptied.add(directory);
    open = open.map(parentOf);
  }
  return emptied;
}

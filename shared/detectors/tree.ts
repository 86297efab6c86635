/** A new file whose directory the other side has moved, or has made a file of. */
import type { Grade } from '../overlap-kinds.js';
import { directoriesAbove, parentOf } from '../paths.js';
import { allVersions, type Work, type WorkFile } from '../work.js';
import type { Detector, Facts, FileInWork } from './detector.js';
import { filesByKey, indexOf } from './keys.js';

/** No path starts with a slash. */
const MOVED = '/moved/';

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/**
 * Each directory that git takes to have moved with a file, and where to. It has to be gone, and
 * above the file's own directory git goes on only while the names below agree.
 */
function movedDirectories({ path, change }: WorkFile): Map<string, string> {
  const moves = new Map<string, string>();
  const { path: target, emptied } =
    allVersions(change).find((one) => one.renamedTo)?.renamedTo ?? {};
  if (target === undefined || emptied === undefined) return moves;
  let [from, to] = [parentOf(path), parentOf(target)];
  while (from.length >= emptied.length) {
    moves.set(from, to);
    if (to === '' || nameOf(from) !== nameOf(to)) break;
    [from, to] = [parentOf(from), parentOf(to)];
  }
  return moves;
}

function isPresent({ change }: WorkFile): boolean {
  return change !== undefined && change.kind !== 'deleted';
}

/** A file can be both, where its move is committed and undone on the disk. */
function keysOf(file: WorkFile): string[] {
  const moved = Array.from(movedDirectories(file).keys(), (directory) => MOVED + directory);
  return isPresent(file) ? [file.path, ...moved] : moved;
}

function seeks(file: WorkFile): string[] {
  if (!isPresent(file)) return [];
  const above = directoriesAbove(file.path);
  return file.change?.kind === 'added' ? [...above.map((one) => MOVED + one), ...above] : above;
}

function directoryIfNew({ path, change }: WorkFile): string[] {
  return change?.kind === 'added' ? [parentOf(path)] : [];
}

/** The moved file that stands for its directory, so that a move is one finding and not hundreds. */
function firstMovedFrom({ work }: FileInWork, directory: string): WorkFile | undefined {
  return filesByKey(work, tree).get(MOVED + directory)?.[0];
}

function judge(inside: FileInWork, other: FileInWork, facts: Facts): Grade | undefined {
  const { path, change } = inside.file;
  if (path.startsWith(`${other.file.path}/`) && isPresent(other.file)) {
    const isMovedAway = other.work.files.get(path)?.change?.renamedTo !== undefined;
    const hasMovedIt = inside.work.files.get(other.file.path)?.change?.renamedTo !== undefined;
    if (isMovedAway || hasMovedIt) return undefined;
    return { kind: 'conflict', reason: 'file-against-directory', actor: 1 };
  }
  // A side that is ahead on the integration branch may know the file, and have moved it too.
  const known = other.work.files.get(path);
  if (change?.kind !== 'added' || (known && known.change?.kind !== 'added')) return undefined;
  const directory = directoriesAbove(path).find((above) => firstMovedFrom(other, above));
  if (!directory || firstMovedFrom(other, directory) !== other.file) return undefined;
  // git follows a move only for a new file in the directory itself, and then for those below it too.
  const addsThere = (work: Work | undefined): boolean =>
    work !== undefined && indexOf(work, directoryIfNew).has(directory);
  if (!addsThere(inside.work) && !addsThere(facts.landedSince(other.work))) return undefined;
  const renamedTo = movedDirectories(other.file).get(directory);
  return { kind: 'conflict', reason: 'directory-moved', actor: 1, renamedTo };
}

export const tree: Detector = { name: 'tree', keysOf, seeks, judge };

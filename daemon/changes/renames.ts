/** Renames, which git's merge follows, and which show as a deletion and an addition. */
import { posix } from 'node:path';
import { groupBy } from '../../shared/collections.js';
import { parentOf } from '../../shared/paths.js';
import type { Change } from '../../shared/presence.js';
import { PLAIN } from '../git/attributes.js';
import type { Checkout } from '../git/checkout.js';
import { listFiles } from '../git/commits.js';
import { readConfig } from '../git/config.js';
import { type Entry, MODES, objectId } from '../git/objects.js';
import { MAX_PATHSPECS } from '../git/run.js';
import { changeBetween } from './change.js';
import type { Readers } from './readers.js';

type Changes = ReadonlyMap<string, Change>;

export interface Rename {
  from: string;
  to: string;
  /** From the content under the old name to that under the new. Undefined if it is the same. */
  content: Change | undefined;
  /** The highest directory above the old name in which no file is left. */
  emptied: string | undefined;
}

export type RenameMarks = Pick<Change, 'renamed' | 'renamedTo' | 'renamedFrom'>;

/** What to add to the changes of both halves of each rename. */
export function marksOf(renames: Rename[], changes: Changes): Map<string, RenameMarks> {
  const marks = new Map<string, RenameMarks>();
  for (const { from, to, content, emptied } of renames) {
    const { hunks, merge }: Partial<Change> = content ?? { hunks: [] };
    const renamedTo = {
      path: to.normalize('NFC'),
      digest: changes.get(to)?.digest,
      ...(hunks && { hunks }),
      ...(merge && { merge }),
      ...(emptied && { emptied: emptied.normalize('NFC') }),
    };
    marks.set(from, { renamed: true, renamedTo });
    marks.set(to, { renamedFrom: from.normalize('NFC') });
  }
  return marks;
}

/** A change that does not name the other half of its rename, where that one is `hidden`. */
export function withoutHiddenNames(change: Change, hidden: ReadonlySet<string>): Change {
  const { renamedTo, renamedFrom, ...rest } = change;
  const named = renamedTo?.path ?? renamedFrom;
  return named !== undefined && hidden.has(named) ? rest : change;
}

function directoriesAbove(path: string): string[] {
  const directories: string[] = [];
  for (let above = parentOf(path); above !== ''; above = parentOf(above)) directories.push(above);
  return directories;
}

/** For each of `paths` whose directory `changes` leave empty: the highest such directory. */
export async function emptiedAbove(
  checkout: Checkout,
  base: string,
  kinds: ReadonlyMap<string, Change['kind']>,
  paths: string[],
): Promise<Map<string, string>> {
  const kept = new Set<string>();
  const keep = (files: string[]): void => {
    for (const file of files) {
      if (kinds.get(file) === 'deleted') continue;
      for (const directory of directoriesAbove(file)) kept.add(directory);
    }
  };
  keep([...kinds.keys()]);
  // From the bottom up, so that a large directory is listed only if one inside it was emptied.
  const emptied = new Set<string>();
  let open = paths.map(parentOf);
  for (;;) {
    open = [...new Set(open)].filter((path) => path && !kept.has(path) && !emptied.has(path));
    if (open.length === 0) break;
    keep(await listFiles(checkout, base, open));
    for (const directory of open) if (!kept.has(directory)) emptied.add(directory);
    open = open.map(parentOf);
  }
  return new Map(
    paths.flatMap((path) => {
      const highest = directoriesAbove(path).findLast((directory) => emptied.has(directory));
      return highest === undefined ? [] : [[path, highest]];
    }),
  );
}

/** Pairs equal contents, as git does first: by their base name where there is a choice. */
function exactMoves(changes: Changes, emptyBlob: string): Map<string, string> {
  const deleted = [...changes].filter(([, { kind }]) => kind === 'deleted');
  const byBlob = groupBy(deleted, ([, { baseBlob }]) => baseBlob);
  const moves = new Map<string, string>();
  for (const [to, { kind, digest }] of changes) {
    const sources = kind === 'added' && digest !== emptyBlob ? byBlob.get(digest) : undefined;
    if (!sources) continue;
    const namesake = sources.findIndex(([from]) => posix.basename(from) === posix.basename(to));
    const [source] = sources.splice(Math.max(0, namesake), 1);
    if (source) moves.set(source[0], to);
  }
  return moves;
}

function fileWith(blob: string | undefined): Entry {
  return { mode: MODES.file, blob: blob ?? '' };
}

/** The renames among `changes`, which lead from `base` to the files on the disk. */
export async function renamesOnDisk(
  { checkout, differ, attributes }: Readers,
  base: string,
  changes: Changes,
): Promise<Rename[]> {
  const { objectFormat } = await readConfig(checkout);
  const exact = exactMoves(changes, objectId(objectFormat, 'blob', Buffer.alloc(0)));
  const taken = new Set([...exact].flat());
  const open = [...changes].filter(([path, { submodule }]) => !taken.has(path) && !submodule);
  const deleted = open.flatMap(([path, { kind }]) => (kind === 'deleted' ? [path] : []));
  const added = open.flatMap(([path, { kind, digest }]) =>
    kind === 'added' && digest ? [[path, fileWith(digest)] as const] : [],
  );
  // Comparing by content takes quadratic time, so among many files only exact moves are found.
  const isWorthAsking = deleted.length > 0 && deleted.length + added.length <= MAX_PATHSPECS;
  const similar = isWorthAsking ? [...(await differ.renamed(base, deleted, new Map(added)))] : [];
  const olds = new Map(similar.map(([from, to]) => [to, fileWith(changes.get(from)?.baseBlob)]));
  const moves = [...exact, ...similar];
  const kinds = new Map(Array.from(changes, ([path, { kind }]) => [path, kind]));
  const sources = moves.map(([from]) => from);
  const [patches, traits, emptied] = await Promise.all([
    differ.againstDisk(olds),
    attributes.read([...olds.keys()]),
    emptiedAbove(checkout, base, kinds, sources),
  ]);
  return moves.map(([from, to]) => {
    const [old, now] = [olds.get(to), fileWith(changes.get(to)?.digest)];
    const content = old && changeBetween(old, now, traits.get(to) ?? PLAIN, patches.get(to));
    return { from, to, content, emptied: emptied.get(from) };
  });
}

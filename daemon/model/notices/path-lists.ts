/** Many files in few characters: each by name under its folder, or else counted by folder. */

import { groupBy } from '../../../shared/collections.js';
import { partOfPath, type ShownPath } from '../../../shared/paths.js';
import { counted } from '../../../shared/text.js';
import { quotedPath } from './wording.js';

const MOST_FOLDERS = 5;
const FOLDER_SHOWN = 60;

/** With its slash, and no deeper than `depth`. Empty at the top. */
function folderOf(path: ShownPath, depth = Number.POSITIVE_INFINITY): ShownPath {
  const folders = path.split('/').slice(0, -1).slice(0, depth);
  return partOfPath(path, 0, folders.map((name) => `${name}/`).join('').length);
}

function namesIn(folder: ShownPath, paths: ShownPath[]): string {
  if (folder === '' || paths.length === 1) return paths.map((path) => quotedPath(path)).join(', ');
  const names = paths.map((path) => quotedPath(partOfPath(path, folder.length)));
  return `in ${quotedPath(folder)}: ${names.join(', ')}`;
}

/** `"a"`, or `3 files (in "src/": "a", "b"; "docs/c")`. */
export function namedPaths(paths: ShownPath[]): string {
  const folders = groupBy(paths, (path) => folderOf(path));
  const names = Array.from(folders, ([folder, inside]) => namesIn(folder, inside)).join('; ');
  return paths.length === 1 ? names : `${counted(paths.length, 'file')} (${names})`;
}

/** As deep as leaves few enough folders to name. */
function byFolder(paths: ShownPath[]): Map<ShownPath, ShownPath[]> {
  let folders = groupBy(paths, (path) => folderOf(path, 1));
  for (let depth = 2; ; depth++) {
    const deeper = groupBy(paths, (path) => folderOf(path, depth));
    const isSame = [...deeper.keys()].every((folder) => folders.has(folder));
    if (isSame || deeper.size > MOST_FOLDERS) return folders;
    folders = deeper;
  }
}

/** `900 files (600 in "lib/", 300 in "src/api/")`. */
export function countedPaths(paths: ShownPath[]): string {
  const largest = [...byFolder(paths)]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MOST_FOLDERS);
  const parts = largest.map(([folder, { length }]) =>
    folder ? `${length} in ${quotedPath(folder, FOLDER_SHOWN)}` : `${length} at the top`,
  );
  const rest = largest.reduce((left, [, { length }]) => left - length, paths.length);
  if (rest > 0) parts.push(`${rest} elsewhere`);
  return `${counted(paths.length, 'file')} (${parts.join(', ')})`;
}

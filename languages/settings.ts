/** Changes to settings after which an import that is not relative may lead elsewhere. */
import { isDeepStrictEqual } from 'node:util';
import { parentOf } from '../shared/paths.js';
import { foldersAround, stemOf } from './files.js';
import type { ScopeChange } from './scope-changes.js';
import { SETTINGS_KEY, type Side } from './side.js';
import { wordOf } from './trace.js';

function wordsIn(text: string): Set<string> {
  return new Set(text.toLowerCase().split(/[^\w-]+/));
}

function stringsIn(routes: unknown): string[] {
  return JSON.stringify(routes).split('"');
}

/** Modules that the settings in `folder` have named, and no longer do. */
interface FormerEntries {
  folder: string;
  words: string[];
}

/** A module that remains while another has become the entry point, which may have any of its names. */
export function isBypassed({ kind, id, after }: ScopeChange, former: FormerEntries[]): boolean {
  const isAmong = ({ folder, words }: FormerEntries): boolean =>
    foldersAround(id).includes(folder) && words.includes(wordOf(id));
  return kind === 'module' && after !== undefined && former.some(isAmong);
}

export async function noteSettings(side: Side, settings: string[]): Promise<FormerEntries[]> {
  const { before, after, paths, facts } = side;
  const former: FormerEntries[] = [];
  if (settings.length === 0) return former;
  const kept = new Set(await after.tree.existing(paths));
  const deleted = wordsIn(
    paths
      .filter((path) => !kept.has(path))
      .map(stemOf)
      .join('/'),
  );
  for (const path of settings) {
    const [was = '', is = ''] = [await before.tree.read(path), await after.tree.read(path)];
    const older = wordsIn(was);
    // A dependency may take the place of a deleted module of its name.
    const namesDeleted = [...wordsIn(is)].some((word) => deleted.has(word) && !older.has(word));
    const [from, to] = [was, is].map(after.language.routesIn);
    if (namesDeleted || !isDeepStrictEqual(from, to)) facts.add(path, 'redirected', SETTINGS_KEY);
    const current = new Set(stringsIn(to));
    const gone = stringsIn(from).filter((text) => !current.has(text));
    former.push({ folder: parentOf(path), words: gone.map(wordOf) });
  }
  return former;
}

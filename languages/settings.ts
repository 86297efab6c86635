/** Changes to settings after which an import that is not relative may lead elsewhere. */
import { isDeepStrictEqual } from 'node:util';
import { stemOf } from './files.js';
import { SETTINGS_KEY, type Side } from './side.js';

function wordsIn(text: string): Set<string> {
  return new Set(text.toLowerCase().split(/[^\w-]+/));
}

export async function noteSettings(side: Side, settings: string[]): Promise<void> {
  const { before, after, paths, facts } = side;
  if (settings.length === 0) return;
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
    const { routesIn } = after.language;
    if (namesDeleted || !isDeepStrictEqual(routesIn(was), routesIn(is)))
      facts.add(path, 'redirected', SETTINGS_KEY);
  }
}

/** Has git convert line ends and encodings as it would for `git add`. No filter runs in the store. */

import type { Attributes } from '../../git/attributes.js';
import type { Entry } from '../../git/objects.js';
import { quotePath } from '../../git/quoting.js';
import { gitLines } from '../../git/run.js';
import { readObjects } from '../../git/trees.js';
import type { Readers } from '../../work/readers.js';

/** Under `auto`, git leaves the line ends of a file that was committed with CRLF. */
async function committedWithCrlf({ store, cache }: Readers, blobs: string[]): Promise<Set<string>> {
  const answers = await cache.loadEach('crlf', blobs, async (unknown) => {
    const objects = await readObjects(store, unknown);
    return new Map(objects.map(({ id, content }) => [id, content.includes('\r\n')]));
  });
  return new Set(blobs.filter((blob) => answers.get(blob)));
}

/** `files` are paths with what HEAD has there. Gives the new ids of those that git converts. */
export async function storeConverted(
  readers: Readers,
  files: ReadonlyMap<string, Entry | undefined>,
  attributesOf: (path: string) => Attributes,
): Promise<Map<string, string>> {
  const isAutomatic = (path: string): boolean =>
    attributesOf(path).text === 'auto' && !attributesOf(path).recoded;
  const automatic = [...files].flatMap(([path, head]) =>
    head && isAutomatic(path) ? head.blob : [],
  );
  const kept = await committedWithCrlf(readers, automatic);
  const paths = [...files].flatMap(([path, head]) =>
    isAutomatic(path) && kept.has(head?.blob ?? '') ? [] : path,
  );
  if (paths.length === 0) return new Map();
  const input = paths.map((path) => `${quotePath(path)}\n`).join('');
  const options = { input, withAttributes: true, alone: true };
  const ids = await gitLines(readers.store, ['hash-object', '-w', '--stdin-paths'], options);
  readers.store.noteWritten(ids.length);
  return new Map(ids.map((id, place) => [paths[place] ?? '', id]));
}

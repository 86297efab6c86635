import type { Entries } from '../../git/objects.js';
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
  files: Entries,
): Promise<Map<string, string>> {
  const attributesOf = await readers.attributes.read([...files.keys()]);
  const blobUnderAuto = (path: string): string | undefined => {
    const { text, recoded } = attributesOf(path);
    return text === 'auto' && !recoded ? files.get(path)?.blob : undefined;
  };
  const blobs = [...files.keys()].flatMap((path) => blobUnderAuto(path) ?? []);
  const kept = await committedWithCrlf(readers, blobs);
  const paths = [...files.keys()].filter((path) => !kept.has(blobUnderAuto(path) ?? ''));
  if (paths.length === 0) return new Map();
  const input = paths.map((path) => `${quotePath(path)}\n`).join('');
  const options = { input, withAttributes: true, alone: true };
  const ids = await gitLines(readers.store, ['hash-object', '-w', '--stdin-paths'], options);
  readers.store.noteWritten(ids.length);
  return new Map(ids.map((id, place) => [paths[place] ?? '', id]));
}

/** git's C-style quoting, since this command has no `-z`. */
function quotePath(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

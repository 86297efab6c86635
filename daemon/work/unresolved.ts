/** Conflict markers that a change adds. Those that the base has too, as in a test's data, are none. */

import type { BlobPair } from '../git/blob-diff.js';
import { type Entry, isSameEntry, MODES } from '../git/objects.js';
import type { Readers } from './readers.js';
import type { DiskEntry } from './snapshot.js';

/** `versions` are a file as the disk, the index and HEAD have it. */
export interface Suspect {
  path: string;
  base: Entry | undefined;
  versions: (DiskEntry | undefined)[];
}

function mayHaveMarkers(entry: DiskEntry | undefined): entry is DiskEntry {
  const isFile = entry?.mode === MODES.file || entry?.mode === MODES.executable;
  return isFile && !entry.knownBy && entry.content?.hasMarkers !== false;
}

export async function withAddedMarkers({ blobs }: Readers, suspects: Suspect[]): Promise<string[]> {
  const questions = suspects.flatMap(({ path, base, versions }) => {
    const [disk] = versions;
    const distinct = versions.filter((one) => one === disk || !isSameEntry(one, disk));
    return distinct
      .filter(mayHaveMarkers)
      .map(({ blob }) => ({ path, pair: [base?.blob, blob] as BlobPair }));
  });
  const patches = await blobs.compare(questions.map(({ pair }) => pair));
  return questions.filter((_, place) => patches[place]?.markers).map(({ path }) => path);
}

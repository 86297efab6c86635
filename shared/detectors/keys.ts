/** Work, indexed by the detectors' keys. An index lasts as long as the files that it is of. */
import { ensure } from '../collections.js';
import type { Work, WorkFile } from '../work.js';
import type { Detector } from './detector.js';

type Index = ReadonlyMap<string, WorkFile[]>;
type KeysOf = (file: WorkFile) => string[];

const indexes = new WeakMap<Work['files'], Map<KeysOf, Index>>();

export function indexOf({ files }: Work, keysOf: KeysOf): Index {
  const known = ensure(indexes, files, () => new Map<KeysOf, Index>());
  return ensure(known, keysOf, () => {
    const index = new Map<string, WorkFile[]>();
    for (const file of files.values()) {
      for (const key of keysOf(file)) {
        // An array made with its first item has no spare room, and most keys have one file.
        if (!index.get(key)?.push(file)) index.set(key, [file]);
      }
    }
    return index;
  });
}

export function filesByKey(work: Work, detector: Detector): Index {
  return indexOf(work, detector.keysOf);
}

export function filesBySoughtKey(work: Work, detector: Detector): Index {
  return indexOf(work, detector.seeks ?? detector.keysOf);
}

/** The keys that `seeker` looks for and `other` has. */
export function* keysThatMeet(seeker: Work, other: Work, detector: Detector): Generator<string> {
  const sought = filesBySoughtKey(seeker, detector);
  const offered = filesByKey(other, detector);
  const [few, many] = sought.size < offered.size ? [sought, offered] : [offered, sought];
  for (const key of few.keys()) if (many.has(key)) yield key;
}

/** Each pair of files in which the first, of `seeker`, looks for a key of the second. */
export function meetings(seeker: Work, other: Work, detector: Detector): [WorkFile, WorkFile][] {
  const sought = filesBySoughtKey(seeker, detector);
  const offered = filesByKey(other, detector);
  const met = new Map<WorkFile, Set<WorkFile>>();
  for (const key of keysThatMeet(seeker, other, detector)) {
    for (const file of sought.get(key) ?? []) {
      const partners = ensure(met, file, () => new Set<WorkFile>());
      for (const partner of offered.get(key) ?? []) partners.add(partner);
    }
  }
  return [...met].flatMap(([file, partners]) =>
    Array.from(partners, (partner): [WorkFile, WorkFile] => [file, partner]),
  );
}

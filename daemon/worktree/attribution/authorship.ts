import { SECOND } from '../../../shared/timing.js';
import { authoredPaths, branchesWorkedOn, readReflog } from '../../git/reflog.js';
import type { ObjectStore } from '../../git/store.js';
import type { ScanPoint } from '../scan/saved-scan.js';
import type { Interval } from './edits.js';

export interface Authorship {
  authored: Interval['authored'];
  /** One command can make a branch, commit to it and leave it, with no scan in between. */
  branchesLeft: string[];
  reflogPosition: string | undefined;
}

export function nothingAuthored(reflogPosition: string | undefined): Authorship {
  return { authored: new Set(), branchesLeft: [], reflogPosition };
}

/** What was committed here since the last scan or, before the first, since `watchedSince`. */
export async function readAuthorship(
  store: ObjectStore,
  head: string | undefined,
  last: ScanPoint | undefined,
  watchedSince: number,
): Promise<Authorship> {
  if (head === undefined) return nothingAuthored(undefined);
  const reflog = await readReflog(store.checkout);
  const reflogPosition = reflog[0]?.position;
  const found = reflog.findIndex(({ position }) => position === last?.reflogPosition);
  const since = (last?.scannedAt ?? watchedSince) - SECOND;
  const count = found >= 0 ? found : reflog.filter(({ time }) => time > since).length;
  if (last && last.head !== head && count === 0) {
    return { authored: 'unknown', branchesLeft: [], reflogPosition };
  }
  const authored = await authoredPaths(store, reflog, count);
  return { authored, branchesLeft: branchesWorkedOn(reflog, count), reflogPosition };
}

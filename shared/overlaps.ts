/** Who overlaps with whom. How the lines compare is in `lines/`. */
import { clashInSlot } from './detectors/numbered-names.js';
import type { Grade } from './overlap-kinds.js';
import { type Holding, isLive, type Roster, type RosterEntry } from './roster.js';

export const MANUAL = 'manual';

export interface Overlap {
  mine: Holding;
  theirs: Holding;
  grade: Grade;
}

export type LineGrader = (mine: Holding, theirs: Holding) => Grade;

function shareCheckout(a: RosterEntry, b: RosterEntry): boolean {
  return a.machine === b.machine && a.info.checkout === b.info.checkout;
}

/** The grade of two holdings of one path, or undefined where neither is warned of the other. */
export function gradePair(mine: Holding, theirs: Holding, lines: LineGrader): Grade | undefined {
  if (mine.entry === theirs.entry) return undefined;
  const oneCopy = shareCheckout(mine.entry, theirs.entry) && isLive(theirs.entry);
  if (!oneCopy) return lines(mine, theirs);
  const inDoubt = [mine, theirs].some(
    ({ entry, file }) => file.uncertain || entry.info.agent === MANUAL,
  );
  return inDoubt ? undefined : { kind: 'same-checkout' };
}

export function holdingsOf(roster: Roster, repository: string, path: string): Holding[] {
  return roster.holdersOf(repository, path).flatMap((entry) => {
    const file = entry.files.get(path);
    return file ? [{ entry, file }] : [];
  });
}

/** Other new files that take the number of this new one. */
export function numberClashes(roster: Roster, mine: Holding): Overlap[] {
  if (mine.file.change?.kind !== 'added') return [];
  const { repository } = mine.entry.info;
  const { path } = mine.file;
  return [...roster.pathsNumberedLike(repository, path)]
    .filter((other) => other !== path && clashInSlot(path, other))
    .flatMap((other) => holdingsOf(roster, repository, other))
    .filter((theirs) => theirs.file.change?.kind === 'added')
    .filter((theirs) => !theirs.entry.files.has(path) && !mine.entry.files.has(theirs.file.path))
    .map((theirs) => ({ mine, theirs, grade: { kind: 'same-number' } }));
}

/** Every overlap of one holder, with live sessions and with unmerged work. */
export function overlapsOf(roster: Roster, entry: RosterEntry, lines: LineGrader): Overlap[] {
  const { repository } = entry.info;
  const overlaps: Overlap[] = [];
  for (const file of entry.files.values()) {
    const mine = { entry, file };
    overlaps.push(...numberClashes(roster, mine));
    if (roster.holdersOf(repository, file.path).every((holder) => holder === entry)) continue;
    for (const theirs of holdingsOf(roster, repository, file.path)) {
      const grade = gradePair(mine, theirs, lines);
      if (grade) overlaps.push({ mine, theirs, grade });
    }
  }
  return overlaps;
}

/** Both machines compare the same two times, and ids break a tie, so both name the same side. */
export function startedFirst({ mine, theirs }: Overlap): boolean {
  if (mine.file.since !== theirs.file.since) return mine.file.since < theirs.file.since;
  return mine.entry.key < theirs.entry.key;
}

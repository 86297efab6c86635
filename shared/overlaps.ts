import type { Holding } from './roster.js';

export const MANUAL = 'manual';

/** Both machines compare the same two times, and ids break a tie, so both name the same side. */
export function startedFirst(mine: Holding, theirs: Holding): boolean {
  if (mine.file.since !== theirs.file.since) return mine.file.since < theirs.file.since;
  return mine.entry.key < theirs.entry.key;
}

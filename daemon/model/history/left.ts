/** A holder says only once why it lets go of a file, so the records keep that. */

import { isToken } from '../../../shared/presence.js';
import type { RosterChange } from '../../../shared/roster.js';
import { shortId } from '../../../shared/text.js';
import {
  type FindingRecord,
  isFollowed,
  type RecordedSide,
  type Records,
  wasPushed,
  withEach,
} from './records.js';

interface Surroundings {
  now: number;
  isHere(machine: string): boolean;
  lastFetchIn(repository: string): number;
}

function reasonOf({ left }: Partial<RosterChange> = {}): FindingRecord['left'] {
  return left === 'landed' || left === 'withdrawn' || left === 'set-aside' ? left : undefined;
}

/** A teammate can commit and push in the moment in which their session, branch or worktree goes. */
function mayBePushed(
  { entry, file, left }: RosterChange,
  wasCommitted: boolean,
  around: Surroundings,
): boolean {
  const { isPushed = false, firstCommit = '', digest = '' } = file.change ?? {};
  if (around.isHere(entry.machine)) return isPushed && left !== 'landed';
  if (left !== 'reverted' && left !== 'set-aside') return true;
  // A later commit has taken it back, and its content had a token, as it does until it is pushed.
  const isUndone = isToken(digest) && entry.info.lineage?.commits.includes(shortId(firstCommit));
  return wasCommitted && !isUndone;
}

export function markLeft(records: Records, changes: RosterChange[], around: Surroundings): Records {
  const leaving = new Map<string, RosterChange>();
  for (const change of changes.filter(({ left }) => left)) {
    const { machine, info } = change.entry;
    leaving.set([info.repository, machine, info.branch, change.file.path].join('\0'), change);
  }
  if (leaving.size === 0) return records;
  return withEach(records, (record) => {
    const { repository } = record;
    const changeOf = ({ machine, branch, path }: RecordedSide): RosterChange | undefined =>
      leaving.get([repository, machine, branch, path].join('\0'));
    if (!isFollowed(record, around.now) || !record.sides.some(changeOf)) return record;
    const lastFetch = around.lastFetchIn(repository);
    const sides = record.sides.map((side) => {
      const change = changeOf(side);
      if (!change || (side.gone && record.outcome !== 'open')) return side;
      const landedIn = change.left === 'landed' ? change.entry.info.lineage?.fetched : undefined;
      const wasCommitted = side.wasCommitted || change.file.change?.firstCommit !== undefined;
      const gone = { mayBePushed: mayBePushed(change, wasCommitted, around), landedIn, lastFetch };
      return { ...side, wasCommitted, wasPushed: wasPushed(change.file.change), gone };
    });
    const left = record.sides.map((side) => reasonOf(changeOf(side))).find(Boolean);
    // One that has ended stays set aside.
    const isNews = left && (record.outcome === 'open' || left === 'withdrawn');
    return { ...record, sides, left: isNews ? left : record.left };
  });
}

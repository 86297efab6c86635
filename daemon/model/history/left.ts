/** A holder says only once why it lets go of a file, so the records keep that. */

import { ensure } from '../../../shared/collections.js';
import type { RosterChange } from '../../../shared/roster.js';
import { type FindingRecord, type RecordedSide, type Records, withOpen } from './records.js';

interface Surroundings {
  isHere(machine: string): boolean;
  lastFetchIn(repository: string): number;
}

function reasonOf({ left }: Partial<RosterChange> = {}): FindingRecord['left'] {
  // A removed worktree's commits stay on its branch.
  if (left === 'worktree-removed') return 'set-aside';
  return left === 'landed' || left === 'withdrawn' || left === 'set-aside' ? left : undefined;
}

/** A teammate can commit and push in the moment in which their session, branch or worktree goes. */
function mayBePushed({ entry, file, left }: RosterChange, around: Surroundings): boolean {
  const { isPushed = false, firstCommit } = file.change ?? {};
  if (around.isHere(entry.machine)) return isPushed && left !== 'landed';
  return firstCommit !== undefined || (left !== 'reverted' && left !== 'set-aside');
}

export function markLeft(records: Records, changes: RosterChange[], around: Surroundings): Records {
  const leaving = new Map<string, RosterChange>();
  for (const change of changes.filter(({ left }) => left)) {
    const { machine, info } = change.entry;
    leaving.set([info.repository, machine, info.branch, change.file.path].join('\0'), change);
  }
  if (leaving.size === 0) return records;
  return withOpen(records, (record) => {
    const { repository } = record;
    const changeOf = ({ machine, branch, path }: RecordedSide): RosterChange | undefined =>
      leaving.get([repository, machine, branch, path].join('\0'));
    if (!record.sides.some(changeOf)) return record;
    const lastFetch = around.lastFetchIn(repository);
    const sides = record.sides.map((side) => {
      const change = changeOf(side);
      return change
        ? { ...side, gone: { mayBePushed: mayBePushed(change, around), lastFetch } }
        : side;
    });
    const left = record.sides.map((side) => reasonOf(changeOf(side))).find(Boolean);
    return { ...record, sides, left: left ?? record.left };
  });
}

const goneSides = new WeakMap<Records, RecordedSide[]>();

/** The sides of open records that may be on a remote by now. Every prompt asks for them. */
export function goneIn(records: Records): RecordedSide[] {
  return ensure(goneSides, records, () =>
    records
      .filter(({ outcome }) => outcome === 'open')
      .flatMap(({ sides }) => sides.filter(({ gone }) => gone?.mayBePushed)),
  );
}

/** Puts a worktree's holders together again, and tells a pushed branch from a copy of one of them. */

import { ensure } from '../../../shared/collections.js';
import { shortId } from '../../../shared/presence.js';
import type { RosterEntry } from '../../../shared/roster.js';
import { type Work, workWith } from '../../../shared/work.js';
import { idOfWork } from '../../work/work.js';
import type { CloneFacts, Piece } from './piece.js';

const filesIds = new WeakMap<RosterEntry['files'], string>();

/** The same object for as long as the holders' files are. */
export function workOfHolders(cache: CloneFacts['cache'], entries: RosterEntry[]): Work {
  const base = entries[0]?.info.baseCommit;
  const baseDiffs = entries.find(({ info }) => info.baseDiffs)?.info.baseDiffs;
  const idOf = ({ files }: RosterEntry): string =>
    ensure(filesIds, files, () => idOfWork({ base: undefined, files }));
  const key = `holders ${base} ${baseDiffs?.map(({ from, to }) => from + to)} ${entries.map(idOf)}`;
  const read = (): Work['files'] => new Map(entries.flatMap(({ files }) => [...files]));
  return cache.once(key, () => ({ base, baseDiffs, files: read() }));
}

/** A session goes on holding a file for a moment after it has left the worktree, until it is known why. */
export function withHeldFiles(work: Work, entries: RosterEntry[]): Work {
  const held = entries.flatMap(({ files }) => [...files.values()]);
  const gone = held.filter(({ path }) => !work.files.has(path));
  return gone.length === 0 ? work : workWith(work, [...work.files.values(), ...gone]);
}

/** Whether a pushed branch is the worktree's own commits, as they are or as they once were. */
export function isCopyOf(pushed: Piece, worktree: Piece): boolean {
  const { lineage, branch } = worktree;
  const tip = pushed.lineage?.head ?? '';
  if (lineage?.clean && lineage.head === tip) return true;
  if (!lineage || branch !== pushed.branch) return false;
  return [...lineage.commits, ...lineage.replaced].includes(shortId(tip));
}

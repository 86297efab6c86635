/** Puts a worktree's holders together again, and tells a pushed branch from a copy of one of them. */
import { ensure } from '../../../shared/collections.js';
import { shortId } from '../../../shared/presence.js';
import type { RosterEntry } from '../../../shared/roster.js';
import type { Work, WorkFile } from '../../../shared/work.js';
import type { Piece } from './piece.js';

type Parts = RosterEntry['files'][];

const joined = new WeakMap<RosterEntry, { parts: Parts; work: Work }>();

function endsOf(bridges: Work['bridges'] = []): string {
  return bridges.map(({ from, to }) => from + to).join();
}

/** The same object for as long as the holders' files are. */
export function workOfHolders(first: RosterEntry, entries: RosterEntry[]): Work {
  const base = first.info.baseCommit;
  const parts = entries.map(({ files }) => files);
  const known = joined.get(first);
  const bridges = entries.find(({ info }) => info.bridges)?.info.bridges;
  const isSame =
    known?.parts.length === parts.length &&
    known.work.base === base &&
    endsOf(known.work.bridges) === endsOf(bridges);
  if (!isSame || known.parts.some((files, index) => files !== parts[index])) joined.delete(first);
  return ensure(joined, first, () => {
    const files =
      parts.length === 1
        ? first.files
        : new Map<string, WorkFile>(parts.flatMap((part) => [...part]));
    return { parts, work: { base, files, bridges } };
  }).work;
}

const completed = new WeakMap<Work, WeakMap<Work, Work>>();

/** A session goes on holding a file for a moment after it has left the worktree, until it is known why. */
export function withHeldFiles(work: Work, entries: RosterEntry[]): Work {
  const [first] = entries;
  if (!first) return work;
  const held = workOfHolders(first, entries);
  return ensure(
    ensure(completed, work, () => new WeakMap()),
    held,
    () => {
      const gone = [...held.files].filter(([path]) => !work.files.has(path));
      return gone.length === 0 ? work : { ...work, files: new Map([...work.files, ...gone]) };
    },
  );
}

function hasAllFiles(worktree: Piece, pushed: Piece): boolean {
  return [...pushed.work.files.values()].every(({ path, change }) => {
    const own = worktree.work.files.get(path)?.change;
    return own !== undefined && own.digest === change?.digest;
  });
}

/** Whether a pushed branch is the worktree's own commits, as they are or as they once were. */
export function isCopyOf(pushed: Piece, worktree: Piece): boolean {
  const { lineage, branch } = worktree;
  const tip = pushed.lineage?.head ?? '';
  if (lineage?.clean && lineage.head === tip) return true;
  if (branch !== pushed.branch) return false;
  // An older Runi names no commits.
  if (!lineage) return hasAllFiles(worktree, pushed);
  return [...lineage.commits, ...lineage.replaced].includes(shortId(tip));
}

/** Puts a worktree's holders together again, and tells a pushed branch from a copy of one of them. */

import { areSame, type NonEmpty } from '../../../shared/collections.js';
import { coveredLanguageOf } from '../../../shared/names/languages.js';
import type { RosterEntry } from '../../../shared/roster.js';
import { shortId } from '../../../shared/text.js';
import { type Work, workWith } from '../../../shared/work.js';
import type { Piece } from './piece.js';

/** By the files of the first holder. */
const joined = new WeakMap<RosterEntry['files'], { inputs: unknown[]; held: Held }>();

interface Held {
  work: Work;
  hasSources: boolean;
  /** Some source file has come without its names. */
  lacksNames: boolean;
}

/** The same object for as long as the holders' files are. */
export function workOfHolders(entries: NonEmpty<RosterEntry>): Held {
  const [{ info, files: first }] = entries;
  const baseDiffs = entries.find((entry) => entry.info.baseDiffs)?.info.baseDiffs;
  const inputs = [info.baseCommit, baseDiffs, ...entries.map(({ files }) => files)];
  const known = joined.get(first);
  if (known && areSame(known.inputs, inputs)) return known.held;
  const files = entries.length === 1 ? first : new Map(entries.flatMap((one) => [...one.files]));
  const sources = [...files.values()].filter(({ path }) => coveredLanguageOf(path));
  const lacksNames = sources.some(({ change }) => !change?.names);
  const work = { base: info.baseCommit, baseDiffs, files };
  const held = { work, hasSources: sources.length > 0, lacksNames };
  joined.set(first, { inputs, held });
  return held;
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

/**
 * A teammate's work with the files of its `pushed` copy that they do not list, since they ignore them.
 * Past the pushed commit they may also have taken a change back, so only what is `hiddenHere` counts then.
 */
export function withUnlistedFiles(
  { work, lineage, entries }: Piece,
  pushed: Piece,
  hiddenHere: ReadonlySet<string>,
): Work {
  if (work.base !== pushed.work.base) return work;
  const isAtTip = lineage?.head === pushed.lineage?.head;
  const landed = new Set(entries.flatMap(({ info }) => info.landed ?? []).map(({ path }) => path));
  const unlisted = [...pushed.work.files.values()].filter(
    ({ path }) => !work.files.has(path) && !landed.has(path) && (isAtTip || hiddenHere.has(path)),
  );
  return unlisted.length === 0 ? work : workWith(work, [...work.files.values(), ...unlisted]);
}

/** Turns what a detector said of two files into a finding, which says whose they are. */

import type { Pair } from '../../../shared/collections.js';
import type { Judgement } from '../../../shared/detectors/detector.js';
import type { Finding, Side } from '../../../shared/finding.js';
import { shortHash } from '../../../shared/node/ids.js';
import type { LineSpan } from '../../../shared/overlap-kinds.js';
import type { HeldFile } from '../../../shared/presence.js';
import { isLive, type RosterEntry } from '../../../shared/roster.js';
import type { Source, WorkFile } from '../../../shared/work.js';
import type { Piece } from './piece.js';

const ID_LENGTH = 12;

export function sourceOf({ origin }: Piece, holders: RosterEntry[]): Source {
  if (origin === 'pushed' || origin === 'integration') return origin;
  return holders.some(isLive) ? 'session' : 'unmerged';
}

/** Whether `other` is the integration branch, and work that starts at `base` has all of it. */
export function isUpToDate(base: string | undefined, other: Side): boolean {
  return other.source === 'integration' && base !== undefined && base === other.head;
}

/** Whether the work with this key has the other side of a break in its own tree. */
export function failsIn({ broken }: Finding, work: string): boolean {
  return broken?.[0]?.failsIn === work;
}

/** Whether a sync onto other work would go ahead. */
export function mayBorrow({ isOnTarget, borrows }: Side): boolean {
  return !isOnTarget && !borrows;
}

export function sideOf(piece: Piece, file: WorkFile, lines: LineSpan[] | undefined): Side {
  const { key, member, branch, checkout, upstream, changedAt, isOwn } = piece;
  const holders = piece.entries.filter(({ files }) => files.has(file.path));
  const holdings = holders.map((entry) => ({
    entry,
    file: entry.files.get(file.path) as HeldFile,
  }));
  const source = sourceOf(piece, holders);
  const ofPiece = { work: key, member, branch, head: piece.lineage?.head, checkout, upstream };
  const below = { isOnTarget: branch === piece.target, borrows: piece.borrowed !== undefined };
  return { ...ofPiece, ...below, source, path: file.path, lines, file, holdings, changedAt, isOwn };
}

/** `parts` tell the sides apart where both are of one piece of work. */
export function findingOf(
  [a, b]: [Piece, Piece],
  { detector, files, grade: { lines, ...verdict } }: Judgement,
  parts: [string, string] = [a.key, b.key],
): Finding {
  const names = [`${parts[0]}\0${files[0].path}`, `${parts[1]}\0${files[1].path}`].sort();
  const id = shortHash([detector, ...names].join('\0'), ID_LENGTH);
  const sides: Pair<Side> = [sideOf(a, files[0], lines?.[0]), sideOf(b, files[1], lines?.[1])];
  // A bot's branch that is checked out here is work like any other.
  const isWithBot = (a.isBot && b.upstream !== a.key) || (b.isBot && a.upstream !== b.key);
  return { id, detector, ...verdict, bot: isWithBot || undefined, asOf: a.asOf ?? b.asOf, sides };
}

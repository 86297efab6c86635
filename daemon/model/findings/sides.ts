/** Turns what a detector said of two files into a finding, which says whose they are. */

import type { Judgement } from '../../../shared/detectors/compare.js';
import type { Finding, Side } from '../../../shared/finding.js';
import type { LineSpan } from '../../../shared/overlap-kinds.js';
import { type Holding, isLive } from '../../../shared/roster.js';
import type { Source, WorkFile } from '../../../shared/work.js';
import { shortHash } from '../../platform/ids.js';
import type { Piece } from './piece.js';

const ID_LENGTH = 12;

function sourceOf({ origin }: Piece, holdings: Holding[]): Source {
  if (origin === 'pushed' || origin === 'integration') return origin;
  return holdings.some(({ entry }) => isLive(entry)) ? 'session' : 'unmerged';
}

export function sideOf(piece: Piece, file: WorkFile, lines: LineSpan[] | undefined): Side {
  const { key, member, branch, checkout, upstream, changedAt } = piece;
  const holdings = piece.entries.flatMap((entry) => {
    const held = entry.files.get(file.path);
    return held ? [{ entry, file: held }] : [];
  });
  const source = sourceOf(piece, holdings);
  const head = piece.lineage?.head;
  return {
    work: key,
    source,
    member,
    branch,
    path: file.path,
    lines,
    file,
    holdings,
    head,
    checkout,
    upstream,
    changedAt,
  };
}

/** `parts` tell the sides apart where both are of one piece of work. */
export function findingOf(
  [a, b]: [Piece, Piece],
  { detector, files, grade: { lines, ...verdict } }: Judgement,
  parts: [string, string] = [a.key, b.key],
): Finding {
  const names = [`${parts[0]}\0${files[0].path}`, `${parts[1]}\0${files[1].path}`].sort();
  const id = shortHash([detector, ...names].join('\0'), ID_LENGTH);
  return {
    id,
    detector,
    ...verdict,
    asOf: a.asOf ?? b.asOf,
    sides: [sideOf(a, files[0], lines?.[0]), sideOf(b, files[1], lines?.[1])],
  };
}

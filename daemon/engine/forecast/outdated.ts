/** A teammate lists what their main lacks. That is too little once a revert or a force-push has taken something out of it. */

import { type Gap, INTEGRATION } from '../../../shared/gaps.js';
import { quoted } from '../../../shared/text.js';
import { PENDING, type Piece } from '../../model/findings/piece.js';
import type { CloneReader } from './clone-reader.js';

/** The piece's files that had landed as far as its owner has fetched, and were reverted since. */
function revertedSince(clone: CloneReader, piece: Piece, fetched: string): string[] {
  const against = clone.against(piece);
  if (!against || against === PENDING) return [];
  return against.landed.reverts
    .filter(({ id, of }) => clone.isAncestor(of, fetched) && !clone.isAncestor(id, fetched))
    .flatMap(({ paths }) => paths.filter((path) => against.whole.files.has(path)));
}

export function outdatedGaps(clone: CloneReader, piece: Piece, all: Piece[]): Gap[] {
  const { key, member, teammate, lineage, work, target = '' } = piece;
  const fetched = lineage?.fetched;
  if (!teammate || !fetched || fetched === clone.targetOf(piece)?.head) return [];
  const gap = {
    message: `Work of ${member}'s is measured against commits that ${quoted(target)} has lost since, or does not have yet here.`,
    fix: 'Fetch in this clone, and ask them to fetch.',
    of: key,
  };
  const isOffTarget = !clone.hasLanded(fetched) && !clone.hasLanded(work.base);
  if (isOffTarget && clone.lacks(fetched) === false)
    return [work.files.size > 0 ? gap : { ...gap, with: new Set([INTEGRATION]) }];
  const paths = fetched === work.base ? [] : revertedSince(clone, piece, fetched);
  if (paths.length === 0) return [];
  const holders = all.filter((other) => paths.some((path) => other.work.files.has(path)));
  return [{ ...gap, with: new Set([INTEGRATION, ...holders.map((other) => other.key)]) }];
}

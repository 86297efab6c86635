/** A teammate lists what differs from the main that they have fetched, which can be too little for the main that is here. */

import { type Gap, INTEGRATION } from '../../../shared/gaps.js';
import { quoted } from '../../../shared/text.js';
import { diffTrees, type TreeChanges } from '../../git/commits.js';
import { type Asked, knownAgainst, PENDING, type Piece } from '../../model/findings/piece.js';
import type { CloneReader } from './clone-reader.js';
import { unansweredIn } from './gaps.js';

/** As after a force-push. */
function isOffTarget(clone: CloneReader, commit: string): boolean {
  return !clone.hasLanded(commit) && clone.lacks(commit) === false;
}

/** The piece's files that had landed as far as its owner has fetched, and were taken back since. */
function takenBackSince(clone: CloneReader, piece: Piece, fetched: string): string[] {
  const against = knownAgainst(clone, piece);
  if (!against) return [];
  const { whole, landed } = against;
  const unlisted = [...whole.files.keys()].filter((path) => !piece.work.files.has(path));
  if (isOffTarget(clone, fetched)) return unlisted;
  const reverted = landed.reverts
    .filter(({ id, of }) => clone.isAncestor(of, fetched) && !clone.isAncestor(id, fetched))
    .flatMap(({ paths }) => paths.filter((path) => whole.files.has(path)));
  if (!clone.hasLanded(fetched)) return reverted;
  return reverted.concat(unlisted.filter((path) => !landed.outline.files.has(path)));
}

/** The files of its commits that have been merged since, which it or the target has changed back and so does not list. */
function changedBack(clone: CloneReader, piece: Piece): Asked<string[]> {
  const { key, lineage, work } = piece;
  const merged = lineage?.commits.find((commit) => clone.hasLanded(commit));
  const { base } = work;
  if (!merged || !base || work.files.size === 0) return [];
  const read = (): Promise<TreeChanges> =>
    diffTrees(clone.tree.worktree.readers.store, base, merged);
  const changes = clone.ask(`merged part ${key}`, `${base} ${merged}`, read);
  if (changes === PENDING) return PENDING;
  const ofTarget = knownAgainst(clone, piece)?.landed.outline ?? work;
  const isOnDisk = (path: string): boolean =>
    work.files.has(path) && !work.files.get(path)?.change?.offDisk;
  return [...changes.keys()].filter((path) => !isOnDisk(path) || !ofTarget.files.has(path));
}

export function outdatedGaps(clone: CloneReader, piece: Piece, all: Piece[]): Gap[] {
  const { key, member, teammate, lineage, work, target } = piece;
  const fetched = lineage?.fetched;
  if (!teammate || !target || !fetched || fetched === clone.targetOf(piece)?.head) return [];
  const gap = {
    message: `Work of ${member}'s is measured against another ${quoted(target)} than this clone has, which leaves some of it out.`,
    fix: 'Fetch in this clone, and ask them to fetch.',
    of: key,
  };
  if (!clone.hasLanded(work.base) && isOffTarget(clone, fetched))
    return [work.files.size > 0 ? gap : { ...gap, with: new Set([INTEGRATION]) }];
  const unlisted = changedBack(clone, piece) ?? [];
  if (unlisted === PENDING) return [{ ...unansweredIn(clone), of: key }];
  const paths = unlisted.concat(fetched === work.base ? [] : takenBackSince(clone, piece, fetched));
  if (paths.length === 0) return [];
  const holders = all.filter((other) => paths.some((path) => other.work.files.has(path)));
  return [{ ...gap, with: new Set([INTEGRATION, ...holders.map((other) => other.key)]) }];
}

/** Compares two pieces of work from the commit that git would merge them from. */

import { type Pair, uniqueBy } from '../../../shared/collections.js';
import { idOfJudgement } from '../../../shared/detectors/compare.js';
import type { Judgement } from '../../../shared/detectors/detector.js';
import { hidesRename } from '../../../shared/detectors/lines.js';
import { changesOnlyMode } from '../../../shared/lines/grade.js';
import type { BrokenName } from '../../../shared/overlap-kinds.js';
import type { Work } from '../../../shared/work.js';
import {
  compare,
  doubted,
  doubtedIfStale,
  hasLanded,
  type Judged,
  type Pairing,
  regraded,
} from './compare-by-rule.js';
import { danglingIn } from './names.js';
import { namesGaps } from './names-gaps.js';
import {
  type CloneFacts,
  isContainedIn,
  knownAgainst,
  PENDING,
  type Piece,
  sharedCommits,
} from './piece.js';
import { sideToRestack } from './restacks.js';
import { verdictOnContained, withGitsVerdict } from './verdict.js';

function compareStacked(pairing: Pairing, works: Pair<Work>, shared: string[]): Judged {
  const { clone, pieces, gaps } = pairing;
  const [commit = ''] = shared;
  const [a, b] = pieces.map((piece) => clone.since(piece, commit));
  if (a === PENDING || b === PENDING) return PENDING;
  if (a && b) {
    const parsed = pieces.map(({ key }, side) => ({ ...(side === 0 ? a : b), key }));
    gaps.push(...namesGaps(parsed));
  }
  const compared: Pair<Work> = a && b ? [a.work, b.work] : works;
  const judgements = compare(pairing, compared);
  if (judgements === PENDING) return PENDING;
  // With two merge bases git first merges those, and Runi has no such base to compare from.
  const hasOneBase = a && b && shared.length <= a.depth && (a.hasBase || b.hasBase);
  if (hasOneBase) return withGitsVerdict(pairing, compared, judgements);
  const doubtful = judgements
    // A use that both have may be one that the other side has since corrected.
    .filter(({ grade }) => grade.kind !== 'breaks')
    .map((one) => doubted(one, ['conflict', 'apart'], 'stacked'));
  return withGitsVerdict(pairing, compared, doubtful);
}

/** What is between a branch and its upstream is the branch's to settle, whichever of them is behind. */
function leftToFollower([a, b]: Pair<Piece>, judgement: Judgement): Judgement {
  if (judgement.grade.reason !== 'rebase-first') return judgement;
  if (a.upstream === b.key) return regraded(judgement, { actor: 0 });
  return b.upstream === a.key ? regraded(judgement, { actor: 1 }) : judgement;
}

/** A newer base that has the very same file contains the change, even if this clone lacks that base. */
function isInNewerBase({ clone, pieces }: Pairing, { files }: Judgement): boolean {
  return ([0, 1] as const).some((own) => {
    const other = own === 0 ? 1 : 0;
    const blob = files[other].change?.baseBlob;
    if (blob === undefined || blob === files[own].change?.baseBlob) return false;
    const [base, otherBase] = [pieces[own].work.base, pieces[other].work.base];
    const isNewer = clone.hasLanded(base) && !clone.isAncestor(otherBase, base);
    return isNewer && blob === files[own].change?.digest;
  });
}

/** A break between a branch and commits that it builds on, which shows only as a failing use in its own tree. */
function breaksWithin(pairing: Pairing): Judged {
  const [a, b] = pairing.pieces;
  const [inFirst, inSecond] = [danglingIn(a.work), danglingIn(b.work)];
  const judgements = inFirst.size + inSecond.size > 0 ? compare(pairing, [a.work, b.work]) : [];
  const placed = (name: BrokenName): BrokenName[] => {
    const [key = ''] = name.keys;
    // One that fails in both is the lower branch's own unfinished work.
    if (inFirst.has(key) === inSecond.has(key)) return [];
    return [{ ...name, failsIn: inFirst.has(key) ? a.key : b.key }];
  };
  if (judgements === PENDING) return PENDING;
  return judgements.flatMap((one) => {
    const broken = one.grade.broken?.flatMap(placed) ?? [];
    return broken.length > 0 ? regraded(one, { broken }) : [];
  });
}

export function comparePieces(pairing: Pairing): Judged {
  const [a, b] = pairing.pieces;
  // Whatever else is between a borrower and its lender is the borrower's to sync.
  if (a.borrowed?.below?.includes(b.key) || b.borrowed?.below?.includes(a.key))
    return breaksWithin(pairing);
  const judgements = compareChanges(pairing);
  if (judgements === PENDING || sharedCommits(a, b).length === 0) return judgements;
  const within = breaksWithin(pairing);
  return within === PENDING ? PENDING : uniqueBy([...judgements, ...within], idOfJudgement);
}

function compareChanges(pairing: Pairing): Judged {
  const { clone, pieces } = pairing;
  const [a, b] = pieces;
  const shared = sharedCommits(a, b);
  if (isContainedIn(a, b) || isContainedIn(b, a))
    return verdictOnContained(pairing, [a.work, b.work]);
  const againsts = pieces.map((piece) => clone.against(piece));
  // On one base there is nothing to carry across, so a warning need not wait for git.
  if (againsts.includes(PENDING) && a.work.base !== b.work.base) return PENDING;
  const works: Pair<Work> = [toBeMerged(clone, a), toBeMerged(clone, b)];
  const judgements =
    shared.length > 0
      ? compareStacked(pairing, works, shared)
      : withGitsVerdict(pairing, works, compare(pairing, works));
  if (judgements === PENDING) return PENDING;

  const actor = judgements.length > 0 ? sideToRestack([a, b]) : undefined;
  return judgements
    .flatMap((one) => withLandingsMarked(pairing, one))
    .filter((one) => one.grade.reason === 'already-landed' || !isInNewerBase(pairing, one))
    .map((one) => (a.work.base === b.work.base ? one : doubtedIfStale(clone, [a, b], one)))
    .map((one) => leftToFollower(pieces, one))
    .map((one) => (actor === undefined ? one : regraded(one, { reason: 'restack', actor })));
}

/** What has landed of a branch is merged again with the rest, unless there is no rest. */
export function toBeMerged(clone: CloneFacts, piece: Piece): Work {
  const against = knownAgainst(clone, piece);
  if (!against) return piece.work;
  return against.unlanded.files.size > 0 ? against.whole : against.unlanded;
}

/** Main and the newer side have both reverted a file to what the older side starts from. */
function startsFromLanded({ clone, pieces }: Pairing, { files }: Judgement): boolean {
  return ([0, 1] as const).some((side) => {
    const { path, change } = files[side];
    if (!change?.digest || change.digest !== files[1 - side]?.change?.baseBlob) return false;
    const other = pieces[1 - side] as Piece;
    if (!clone.isAncestor(other.work.base, pieces[side].work.base)) return false;
    return knownAgainst(clone, pieces[side])?.unlanded.files.has(path) === false;
  });
}

/** A change that has landed matters only to work that builds on it, and only where git may stop. */
function withLandingsMarked(pairing: Pairing, judgement: Judgement): Judgement[] {
  const { clone, pieces } = pairing;
  const { files, grade } = judgement;
  const landed = ([0, 1] as const).filter((side) =>
    hasLanded(knownAgainst(clone, pieces[side]), files[side]),
  );
  const [actor] = landed;
  if (actor === undefined) return [judgement];
  const [older, newer] = actor === 0 ? pieces : [pieces[1], pieces[0]];
  const hasIt =
    clone.isAncestor(older.work.base, newer.work.base) || startsFromLanded(pairing, judgement);
  const { change } = files[actor];
  // The two bases then have one blob.
  const isOfMode = change && changesOnlyMode(change) && older.work.base !== newer.work.base;
  const other = files[actor === 0 ? 1 : 0];
  const startsElsewhere =
    isOfMode ||
    files[0].change?.baseBlob !== files[1].change?.baseBlob ||
    change?.renamedTo?.path === other.path;
  const buildsOnIt = (hasIt && startsElsewhere) || hidesRename(files[actor], other);
  const mayStop =
    grade.kind === 'same-file' || (grade.kind === 'conflict' && grade.reason !== 'rebase-first');
  if (landed.length > 1 || !buildsOnIt || !mayStop) return [];
  return [regraded(judgement, { reason: 'already-landed', actor })];
}

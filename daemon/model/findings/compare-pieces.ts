/** Compares two pieces of work from the commit that git would merge them from. */
import { ensure } from '../../../shared/collections.js';
import { compareWork, type Judgement } from '../../../shared/detectors/compare.js';
import type { Facts, FileInWork } from '../../../shared/detectors/detector.js';
import type { Grade, GradeReason } from '../../../shared/overlap-kinds.js';
import type { Work, WorkFile } from '../../../shared/work.js';
import type { AgainstIntegration } from '../../changes/against-integration.js';
import { isLockfile } from '../../changes/paths.js';
import { type CloneFacts, isContainedIn, PENDING, type Piece, sharedCommits } from './piece.js';

type Judged = Judgement[] | typeof PENDING;
type Pair<Item> = [Item, Item];

const remembered = new WeakMap<object, WeakMap<Work, WeakMap<Work, Judgement[]>>>();

function compare(clone: CloneFacts, a: Work, b: Work): Judged {
  const edition = ensure(remembered, clone.edition, () => new WeakMap());
  const known = ensure(edition, a, () => new WeakMap<Work, Judgement[]>());
  const before = known.get(b);
  if (before) return before;
  let isPending = false;
  const facts: Facts = {
    bridge(...sides) {
      const bridge = clone.bridge(...sides);
      isPending ||= bridge === PENDING;
      return bridge === PENDING ? undefined : bridge;
    },
  };
  const judgements = compareWork(a, b, facts);
  if (isPending) return PENDING;
  known.set(b, judgements);
  return judgements;
}

function regraded(judgement: Judgement, grade: Partial<Grade>): Judgement {
  return { ...judgement, grade: { ...judgement.grade, ...grade } };
}

/** For a pair that was not compared from its own merge base: these verdicts of git's may be wrong. */
function doubted(judgement: Judgement, kinds: Grade['kind'][], reason: GradeReason): Judgement {
  if (!kinds.includes(judgement.grade.kind)) return judgement;
  return { ...judgement, grade: { kind: 'same-file', reason, lines: judgement.grade.lines } };
}

/** A teammate who has not fetched that some of their commits were merged measures from too old a base. */
function doubtedIfStale(clone: CloneFacts, pieces: Piece[], judgement: Judgement): Judgement {
  const isStale = pieces.some(
    ({ isTeammates }, side) =>
      isTeammates && clone.hasLanded(judgement.files[side]?.change?.firstCommit),
  );
  return isStale ? doubted(judgement, ['conflict'], 'different-bases') : judgement;
}

function compareStacked(
  clone: CloneFacts,
  pieces: Pair<Piece>,
  works: Pair<Work>,
  shared: string[],
): Judged {
  const [commit = ''] = shared;
  const [a, b] = pieces.map((piece) => clone.since(piece, commit));
  if (a === PENDING || b === PENDING) return PENDING;
  const judgements = a && b ? compare(clone, a.work, b.work) : compare(clone, ...works);
  if (judgements === PENDING) return PENDING;
  // With two merge bases git first merges those, and Runi has no such base to compare from.
  const hasOneBase = a && b && shared.length <= a.depth && (a.hasBase || b.hasBase);
  if (hasOneBase) return judgements;
  return (
    judgements
      // A use that both have may be one that the other side has since corrected.
      .filter(({ grade }) => grade.kind !== 'breaks')
      .map((one) => doubted(one, ['conflict', 'apart'], 'stacked'))
  );
}

/** The side that builds on commits which the other has rewritten. */
function sideToRestack([a, b]: Pair<Piece>): 0 | 1 | undefined {
  const buildsOnOld = (upper: Piece, lower: Piece): boolean =>
    upper.lineage?.commits.some((commit) => lower.lineage?.replaced.includes(commit)) ?? false;
  const [first, second] = [buildsOnOld(a, b), buildsOnOld(b, a)];
  if (first === second) return undefined;
  return first ? 0 : 1;
}

/** A newer base that has the very same file contains the change, even if this clone lacks that base. */
function isInNewerBase(clone: CloneFacts, own: FileInWork, other: FileInWork): boolean {
  const blob = other.file.change?.baseBlob;
  if (blob === undefined || blob === own.file.change?.baseBlob) return false;
  const isNewer =
    clone.hasLanded(own.work.base) && !clone.isAncestor(other.work.base, own.work.base);
  return isNewer && clone.salted(blob) === own.file.change?.digest;
}

export function comparePieces(clone: CloneFacts, a: Piece, b: Piece): Judged {
  const shared = sharedCommits(a, b);
  if (isContainedIn(a, b) || isContainedIn(b, a)) return [];
  const [first, second] = [clone.against(a), clone.against(b)] as const;
  // On one base there is nothing to carry across, so a warning need not wait for git.
  if ((first === PENDING || second === PENDING) && a.work.base !== b.work.base) return PENDING;
  const mine = first === PENDING ? undefined : first;
  const theirs = second === PENDING ? undefined : second;
  const works: Pair<Work> = [mine?.unlanded ?? a.work, theirs?.unlanded ?? b.work];
  const judgements =
    shared.length > 0 ? compareStacked(clone, [a, b], works, shared) : compare(clone, ...works);
  if (judgements === PENDING) return PENDING;

  const actor = judgements.length > 0 ? sideToRestack([a, b]) : undefined;
  return judgements
    .filter(({ files }) => !hasLanded(mine, files[0]) && !hasLanded(theirs, files[1]))
    .filter(({ files }) => {
      const [one, other] = [
        { work: a.work, file: files[0] },
        { work: b.work, file: files[1] },
      ] as const;
      return !isInNewerBase(clone, one, other) && !isInNewerBase(clone, other, one);
    })
    .map((one) => (a.work.base === b.work.base ? one : doubtedIfStale(clone, [a, b], one)))
    .map((one) => (actor === undefined ? one : regraded(one, { reason: 'restack', actor })));
}

function hasLanded(against: AgainstIntegration | undefined, { path }: WorkFile): boolean {
  return against?.whole.files.has(path) === true && !against.unlanded.files.has(path);
}

/** Whether anything but a version number has landed, which a squash merge of the branch explains. */
function wasMerged(against: AgainstIntegration): boolean {
  const landed = [...against.whole.files.values()].filter((file) => hasLanded(against, file));
  const isRelease = ({ path, change }: WorkFile): boolean =>
    Boolean(change?.version) || isLockfile(path);
  return against.unlanded.files.size === 0 || !landed.every(isRelease);
}

/** What is wrong between a piece and the integration branch. The piece's side comes first. */
export function compareWithIntegration(clone: CloneFacts, piece: Piece): Judged {
  const against = clone.against(piece);
  if (against === PENDING) return PENDING;
  const judgements = against ? compare(clone, against.whole, against.integration) : [];
  if (!against || judgements === PENDING) return judgements;
  return judgements.flatMap((one) => {
    const { kind, reason } = one.grade;
    if (reason === 'version') return wasMerged(against) ? [] : [one];
    if (kind === 'apart' || kind === 'identical') return [];
    const judged = doubtedIfStale(clone, [piece], one);
    if (!hasLanded(against, one.files[0])) return [judged];
    return judged.grade.kind === 'conflict'
      ? [regraded(one, { reason: 'already-landed', actor: 0 })]
      : [];
  });
}

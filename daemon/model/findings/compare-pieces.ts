/** Compares two pieces of work from the commit that git would merge them from. */

import { type Pair, uniqueBy } from '../../../shared/collections.js';
import {
  compareWork,
  doMeet,
  idOfJudgement,
  partsThatMeet,
} from '../../../shared/detectors/compare.js';
import type { Facts, Judgement } from '../../../shared/detectors/detector.js';
import { dropsASide } from '../../../shared/finding.js';
import { type Gap, INTEGRATION } from '../../../shared/gaps.js';
import { isSameHash } from '../../../shared/lines/hunks.js';
import { isLockfile } from '../../../shared/lockfiles.js';
import { coveredLanguageOf } from '../../../shared/names/languages.js';
import type { BrokenName, Grade, GradeReason } from '../../../shared/overlap-kinds.js';
import { directoriesAbove } from '../../../shared/paths.js';
import { isRoutine } from '../../../shared/policy.js';
import { isToken } from '../../../shared/presence.js';
import type { Work, WorkFile } from '../../../shared/work.js';
import type { AgainstIntegration } from '../../work/against-integration.js';
import { snapshotOf } from '../../work/snapshot.js';
import { idOfWork } from '../../work/work.js';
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
import { startsFromLanded, underSettings, withGitsVerdict } from './verdict.js';

export type Judged = Judgement[] | typeof PENDING;

/** Two pieces, as a clone sees them. Comparing them adds to `gaps` what the parser lacks. */
export interface Pairing {
  clone: CloneFacts;
  pieces: Pair<Piece>;
  gaps: Gap[];
}

/** The teammate to ask whether a change of theirs is the same as one in a worktree here. */
function teammateIn(pieces: Piece[]): string | undefined {
  const isOwnWorktree = ({ origin, teammate }: Piece): boolean =>
    origin === 'worktree' && !teammate;
  return pieces.some(isOwnWorktree) ? pieces.find(({ teammate }) => teammate)?.teammate : undefined;
}

/** By the rule. It is kept under the ids of the files that meet, so no other edit has it made again. */
function compare({ clone, pieces }: Pairing, [a, b]: Pair<Work>): Judged {
  if (!doMeet(a, b)) return [];
  const meeting = `meeting ${idOfWork(a)} ${idOfWork(b)}`;
  const parts = clone.cache.once(meeting, () => partsThatMeet(a, b));
  const teammate = teammateIn(pieces);
  const key = `comparison ${clone.id} ${parts.map(idOfWork)} ${teammate}`;
  // One that lacked a teammate's answer holds until there may be more answers.
  const keyForNow = `${key} ${clone.answersId}`;
  const known = clone.cache.get<Judgement[]>(key) ?? clone.cache.get<Judgement[]>(keyForNow);
  if (known) return known.value;
  let isPending = false;
  let isFinal = true;
  const facts: Facts = {
    baseDiff(...sides) {
      const baseDiff = clone.baseDiff(...sides);
      isPending ||= baseDiff === PENDING;
      return baseDiff === PENDING ? undefined : baseDiff;
    },
    isSame(...hashes) {
      const [token, hash] = isToken(hashes[0]) ? hashes : [hashes[1], hashes[0]];
      if (!teammate || !isToken(token) || isToken(hash)) return isSameHash(token, hash);
      const answer = clone.isSame(teammate, token, hash);
      isFinal &&= answer !== undefined;
      return answer;
    },
  };
  const judgements = compareWork(...parts, facts).flatMap((one) => underSettings(clone, one));
  if (isPending) return PENDING;
  clone.cache.set(isFinal ? key : keyForNow, judgements);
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
  const isStale = ({ teammate }: Piece, side: number): unknown =>
    teammate && clone.hasLanded(judgement.files[side]?.change?.firstCommit);
  return pieces.some(isStale) ? doubted(judgement, ['conflict'], 'different-bases') : judgement;
}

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

/** The side that builds on commits which the other has rewritten, unless the other is to be pushed over it. */
function sideToRestack([a, b]: Pair<Piece>): 0 | 1 | undefined {
  const buildsOnOld = (upper: Piece, lower: Piece): boolean =>
    lower.upstream !== upper.key &&
    (upper.lineage?.commits.some((commit) => lower.lineage?.replaced.includes(commit)) ?? false);
  const [first, second] = [buildsOnOld(a, b), buildsOnOld(b, a)];
  if (first === second) return undefined;
  return first ? 0 : 1;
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
  if (isContainedIn(a, b) || isContainedIn(b, a)) return [];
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
    .map((one) => (actor === undefined ? one : regraded(one, { reason: 'restack', actor })));
}

/** What has landed of a branch is merged again with the rest, unless there is no rest. */
export function toBeMerged(clone: CloneFacts, piece: Piece): Work {
  const against = knownAgainst(clone, piece);
  if (!against) return piece.work;
  return against.unlanded.files.size > 0 ? against.whole : against.unlanded;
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
  const buildsOnIt = hasIt && files[0].change?.baseBlob !== files[1].change?.baseBlob;
  const mayStop =
    grade.kind === 'same-file' || (grade.kind === 'conflict' && grade.reason !== 'rebase-first');
  if (landed.length > 1 || !buildsOnIt || !mayStop) return [];
  return [regraded(judgement, { reason: 'already-landed', actor })];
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

/** The landing goes by the integration branch's attributes, and Runi has read the worktree's. */
function hasNewAttributes({ files }: Work, { path }: WorkFile): boolean {
  const folders = ['', ...directoriesAbove(path).map((folder) => `${folder}/`)];
  return folders.some((folder) => files.has(`${folder}.gitattributes`));
}

/** What is wrong between a piece and the integration branch, which is the second. */
export function compareWithIntegration(pairing: Pairing): Judged {
  const { clone, pieces, gaps } = pairing;
  const [piece] = pieces;
  const against = clone.against(piece);
  if (!against || against === PENDING) return against ?? [];
  const { tip, outline } = against.landed;
  const named = clone.withNames(piece, against);
  const hasSources = [...outline.files.keys()].some(coveredLanguageOf);
  const landed = { key: INTEGRATION, work: named.work, namesLack: named.lack };
  gaps.push(...namesGaps([landed], [piece]));
  // Where the piece itself is not read, any source that has landed may break it.
  if (hasSources && !piece.teammate)
    gaps.push(...namesGaps([piece], [{ ...landed, namesLack: 'reading' }]));
  const other = { ...pieces[1], snapshots: tip === undefined ? undefined : [snapshotOf(tip)] };
  const atTip: Pairing = { ...pairing, pieces: [piece, other] };
  const byRule = compare(atTip, [against.whole, named.work]);
  const judgements = withGitsVerdict(atTip, [against.whole, outline], byRule);
  if (judgements === PENDING) return PENDING;
  return judgements.flatMap((one) => {
    const { kind, reason } = one.grade;
    if (reason === 'version') return wasMerged(against) ? [] : [one];
    // At the landing, the integration branch is git's "ours".
    if (dropsASide(one.grade)) return [regraded(one, { actor: reason === 'keeps-ours' ? 0 : 1 })];
    const isUnion =
      one.files[0].change?.merge === 'union' && isRoutine(clone.policy, one.files[0].path);
    if (isUnion && kind === 'apart' && !hasLanded(against, one.files[0])) return [one];
    if (
      kind === 'apart' &&
      hasNewAttributes(outline, one.files[0]) &&
      !hasLanded(against, one.files[0])
    )
      return [doubted(one, ['apart'], 'lines-unknown')];
    if (kind === 'apart' || kind === 'identical') return [];
    const judged = doubtedIfStale(clone, [piece], one);
    if (!hasLanded(against, one.files[0])) return [judged];
    if (judged.grade.kind !== 'conflict') return [];
    return [regraded(one, { reason: 'already-landed', actor: 0 })];
  });
}

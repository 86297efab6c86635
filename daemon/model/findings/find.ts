/** The findings of a repository. Prompts, status, check, plan and the app all read these. */

import { groupBy, type Pair } from '../../../shared/collections.js';
import {
  compareWithBase,
  idOfJudgement,
  turnedJudgement,
} from '../../../shared/detectors/compare.js';
import type { Judgement } from '../../../shared/detectors/detector.js';
import { type Finding, turned } from '../../../shared/finding.js';
import { type Gap, INTEGRATION } from '../../../shared/gaps.js';
import { LIMITS } from '../../../shared/limits.js';
import type { Grade } from '../../../shared/overlap-kinds.js';
import type { Problem } from '../../../shared/status.js';
import { inert } from '../../../shared/text.js';
import type { WorkFile } from '../../../shared/work.js';
import type { Mishap } from '../../work/mishaps/mishap.js';
import type { Judged, Pairing } from './compare-by-rule.js';
import { compareWithIntegration } from './compare-integration.js';
import { comparePieces, toBeMerged } from './compare-pieces.js';
import { isCopyOf } from './holder-pieces.js';
import { namesGaps } from './names-gaps.js';
import { findingsWithin } from './one-checkout.js';
import { pairsThatMeet, pairsWith } from './pairs.js';
import { type CloneFacts, isUnlanded, PENDING, type Piece, unlandedOf } from './piece.js';
import { withoutRepeats } from './repeats.js';
import { withIndirectMarked } from './restacks.js';
import { findingOf } from './sides.js';
import {
  breaksIn,
  inheritedBreaks,
  toBeTriedAgain,
  withoutBuiltPairs,
  withoutDisproved,
} from './trials.js';
import { passesIn, type Tried, triedAmong } from './tried.js';
import { weighed } from './weigh.js';

export interface Forecast {
  findings: Finding[];
  /** Left out of those, since another says the same. They still keep two pieces from merging. */
  repeats?: Finding[];
  /** Where findings may be missing. */
  gaps: Gap[];
  pieces: Piece[];
  /** The name of the default integration branch. */
  integration: string | null;
  /** It has the findings between others too. */
  isOfAll: boolean;
  /** Whether this clone has proof that a piece's file has landed, whatever its owner knows. */
  hasLanded(piece: string | undefined, path: string): boolean;
  /** Whether a piece has anything left to land. */
  isUnlanded(piece: Piece): boolean;
  tried: Tried[];
  /** The sides of earlier findings that have gone where only a fetch can see them, by `idOfSide`. */
  unfetched: ReadonlySet<string>;
}

export interface Found extends Omit<Forecast, 'gaps' | 'unfetched'> {
  /** Those that are not about a question to git. */
  gaps: Gap[];
  /** The pairs that git has not answered for. */
  unanswered: [Piece, Piece][];
}

interface Wanted {
  /** Whose findings are wanted. They are then the first side. */
  focus: Piece[];
  /** Also the findings between the rest. */
  all: boolean;
  /** Some work is not as it is, so what is found is nothing to remember. */
  isSupposed?: boolean;
}

const UNRESOLVED: Grade = { kind: 'conflict', reason: 'unresolved' };
const CROWDED: Problem = {
  message: `Over ${LIMITS.comparedInPairs} branches change one file, so only this worktree's pairs are compared there.`,
  fix: 'Ask from the worktree that you mean.',
};

/** Work that is aimed at different branches is never merged together, unless it is one branch. */
function mayMeet(a: Piece, b: Piece): boolean {
  const isOneBranch =
    a.upstream === b.key || b.upstream === a.key || (a.branch !== null && a.branch === b.branch);
  return (a.target === b.target || isOneBranch) && counts(a, b) && counts(b, a);
}

function counts(piece: Piece, other: Piece): boolean {
  if (other.work.files.size === 0 && !other.lineage?.commits.length) return false;
  // Without lines, a teammate's work cannot be told from what they have pushed of it.
  const isBlindCopy = other.teammate && !other.work.base && other.branch === piece.branch;
  if (piece.origin === 'pushed' && (isBlindCopy || isCopyOf(piece, other))) return false;
  return !piece.isCopy || other.upstream === piece.key;
}

function withPushedMarked(findings: Finding[], pieces: Piece[]): Finding[] {
  const refs = pieces.filter(({ origin }) => origin === 'pushed');
  const pushed = groupBy(refs, ({ branch }) => branch);
  for (const side of findings.flatMap(({ sides }) => sides)) {
    const digest = side.file.change?.digest;
    const hasIt = ({ work }: Piece): boolean =>
      work.files.get(side.path)?.change?.digest === digest;
    side.isPushed =
      side.source === 'pushed' || (digest !== undefined && pushed.get(side.branch)?.some(hasIt));
  }
  return findings;
}

function integrationBeside(clone: CloneFacts, piece: Piece): Piece {
  const { work, target } = piece;
  const { head, ...names } = clone.targetOf(piece) ?? {
    member: '',
    branch: null,
    changedAt: 0,
    head: '',
  };
  const lineage = head ? { head, commits: [], replaced: [], clean: true } : undefined;
  const empty = { work: { base: work.base, files: new Map() }, entries: [], gaps: [] };
  return { ...names, ...empty, key: INTEGRATION, origin: 'integration', target, lineage };
}

/** What is wrong with a piece by itself. The integration branch stands in as the other side. */
function faultOf({ work }: Piece, { path, grade, name }: Mishap): Judgement {
  const files: Pair<WorkFile> = [work.files.get(path) ?? { path }, { path }];
  return { detector: name ?? grade.reason ?? 'undone', files, grade: { ...grade, actor: 0 } };
}

/** The usual advice on a conflict, to rebase or merge, would keep a finished branch in use. */
function asOfFinishedBranch(one: Judgement): Judgement {
  if (one.grade.kind !== 'conflict') return one;
  return { ...one, grade: { ...one.grade, reason: 'already-landed', actor: 0 } };
}

function withIntegration(pairing: Pairing, others: Piece[]): Judged {
  const { clone } = pairing;
  const [piece] = pairing.pieces;
  const found = compareWithIntegration(pairing);
  const mishaps = clone.mishaps(piece, others) ?? [];
  if (found === PENDING || mishaps === PENDING) return PENDING;
  const isFinished = mishaps.some(({ grade }) => grade.reason === 'finished-branch');
  const judgements = isFinished ? found.map(asOfFinishedBranch) : found;
  // A branch that has landed whole is nobody's concern but that of whoever still has it checked out.
  const isOver = !piece.checkout && unlandedOf(clone, piece).files.size === 0;
  if (isOver) return [];
  const compared = new Set(judgements.map(idOfJudgement));
  return [
    ...judgements,
    ...compareWithBase(piece.work).filter((one) => !compared.has(idOfJudgement(one))),
    ...mishaps.map((one) => faultOf(piece, one)),
  ];
}

interface Seen {
  first: string;
  judgements: Judgement[];
  at: number;
}

/** While git has not answered for a pair, its findings stand as they were last seen. */
function findingsBetween(clone: CloneFacts, pair: [Piece, Piece], judged: Judged): Finding[] {
  const key = `seen ${clone.name} ${pair.map((piece) => piece.key).sort()}`;
  if (judged !== PENDING) {
    const seen: Seen = { first: pair[0].key, judgements: judged, at: clone.now };
    if (judged.length === 0) clone.cache.delete(key);
    else clone.cache.set(key, seen);
    return judged.map((one) => findingOf(pair, one));
  }
  const seen = clone.cache.get<Seen>(key)?.value;
  // A file that has left may be one that its owner now hides.
  const isStillThere = ({ files }: Judgement): boolean =>
    pair.every(({ origin, work }, side) => {
      const { path = '', hidden } = files[side] ?? {};
      const isThere = work.files.has(path) && work.files.get(path)?.hidden === hidden;
      return isThere || origin === 'integration';
    });
  return (seen?.judgements ?? [])
    .map((one) => (seen?.first === pair[0].key ? one : turnedJudgement(one)))
    .filter(isStillThere)
    .map((one) => ({ ...findingOf(pair, one), asOf: seen?.at }));
}

export function findingsOf(clone: CloneFacts, pieces: Piece[], wanted: Wanted): Found {
  const { focus, all, isSupposed } = wanted;
  const findings: Finding[][] = [];
  const unanswered: Found['unanswered'] = [];
  const counted = pieces.filter(({ isCopy }) => !isCopy);
  const byTarget = [...groupBy(counted, ({ target }) => target).values()];
  const gaps = [
    ...counted.flatMap((piece) => piece.gaps),
    ...byTarget.flatMap((aimed) => namesGaps(aimed)),
  ];
  const judge = (pair: Pair<Piece>, compare: (pairing: Pairing) => Judged): void => {
    const judged = compare({ clone, pieces: pair, gaps });
    if (judged === PENDING) unanswered.push(pair);
    const weighty = judged === PENDING ? judged : weighed(clone.policy, judged);
    if (!isSupposed) findings.push(findingsBetween(clone, pair, weighty));
    else if (weighty !== PENDING) findings.push(weighty.map((one) => findingOf(pair, one)));
  };
  for (const piece of all ? counted : focus) {
    const pair: Pair<Piece> = [piece, integrationBeside(clone, piece)];
    const faults = (piece.unresolved ?? []).map((path) =>
      faultOf(piece, { path, grade: UNRESOLVED }),
    );
    findings.push([...findingsWithin(piece), ...faults.map((one) => findingOf(pair, one))]);
    judge(pair, (pairing) => withIntegration(pairing, pieces));
  }
  const others = all ? pieces.filter((piece) => !focus.includes(piece)) : [];
  const { pairs, crowded } = pairsThatMeet(others, (one) => toBeMerged(clone, one));
  for (const pair of [...pairsWith(focus, pieces), ...pairs]) {
    if (mayMeet(...pair)) judge(pair, comparePieces);
  }
  const among = new Set(others.map(({ key }) => key));
  if (crowded) gaps.push(...others.map(({ key }) => ({ ...CROWDED, of: key, with: among })));
  const tried = triedAmong(clone, pieces);
  const passes = passesIn(tried).filter(({ own }) => !own?.isTyped);
  const checkedOut = pieces.filter((piece) => piece.checkout && isUnlanded(clone, piece));
  const standing = withIndirectMarked(withoutDisproved(findings.flat(), passes), pieces);
  const broken = breaksIn(tried, (piece) => integrationBeside(clone, piece));
  return {
    findings: withPushedMarked([...standing, ...broken], pieces),
    gaps: [
      ...withoutBuiltPairs(gaps, passes),
      ...toBeTriedAgain(tried),
      ...inheritedBreaks(tried, checkedOut),
    ],
    tried,
    unanswered,
    pieces,
    integration: clone.defaultTarget === undefined ? null : inert(clone.defaultTarget),
    isOfAll: all,
    hasLanded(key, path): boolean {
      const piece = pieces.find((one) => one.key === key);
      return piece?.work.files.has(path) === true && !unlandedOf(clone, piece).files.has(path);
    },
    isUnlanded: (piece) => isUnlanded(clone, piece),
  };
}

/** With the worktree's side first. Unless the forecast is of all, without the findings of others. */
export function seenFrom(forecast: Forecast, checkout: string): Forecast {
  const findings = forecast.findings.flatMap((finding) => {
    const own = finding.sides.findIndex((side) => side.checkout === checkout);
    if (own < 0 && !forecast.isOfAll) return [];
    return own === 1 ? turned(finding) : finding;
  });
  return { ...forecast, ...withoutRepeats(findings, checkout) };
}

/** The rule on two pieces of work, and the doubts about what it says. */

import type { Pair } from '../../../shared/collections.js';
import { compareWork, doMeet, partsThatMeet } from '../../../shared/detectors/compare.js';
import type { Facts, Judgement } from '../../../shared/detectors/detector.js';
import type { Gap } from '../../../shared/gaps.js';
import { isSameHash } from '../../../shared/lines/hunks.js';
import type { Grade, GradeReason } from '../../../shared/overlap-kinds.js';
import { isToken } from '../../../shared/presence.js';
import type { Work, WorkFile } from '../../../shared/work.js';
import type { AgainstIntegration } from '../../work/against-integration.js';
import { idOfWork } from '../../work/work.js';
import { type CloneFacts, PENDING, type Piece } from './piece.js';
import { underSettings } from './verdict.js';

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
export function compare({ clone, pieces }: Pairing, [a, b]: Pair<Work>): Judged {
  if (!doMeet(a, b)) return [];
  const meeting = `meeting ${idOfWork(a)} ${idOfWork(b)}`;
  const parts = clone.cache.once(meeting, () => partsThatMeet(a, b));
  const teammate = teammateIn(pieces);
  const key = `comparison ${clone.id} ${pieces[0].target} ${parts.map(idOfWork)} ${teammate}`;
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
    landedSince({ base }) {
      const piece = pieces.find(({ work }) => work.base === base);
      if (!piece || piece.origin === 'integration') return undefined;
      const against = clone.against(piece);
      isPending ||= against === PENDING;
      return against === PENDING ? undefined : against?.landed.outline;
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

export function regraded(judgement: Judgement, grade: Partial<Grade>): Judgement {
  return { ...judgement, grade: { ...judgement.grade, ...grade } };
}

/** For a pair that was not compared from its own merge base: these verdicts of git's may be wrong. */
export function doubted(
  judgement: Judgement,
  kinds: Grade['kind'][],
  reason: GradeReason,
): Judgement {
  if (!kinds.includes(judgement.grade.kind)) return judgement;
  return { ...judgement, grade: { kind: 'same-file', reason, lines: judgement.grade.lines } };
}

/** A teammate who has not fetched that some of their commits were merged measures from too old a base. */
export function doubtedIfStale(
  clone: CloneFacts,
  pieces: Piece[],
  judgement: Judgement,
): Judgement {
  const isStale = ({ teammate }: Piece, side: number): unknown =>
    teammate && clone.hasLanded(judgement.files[side]?.change?.firstCommit);
  return pieces.some(isStale) ? doubted(judgement, ['conflict'], 'different-bases') : judgement;
}

export function hasLanded(against: AgainstIntegration | undefined, { path }: WorkFile): boolean {
  return against?.whole.files.has(path) === true && !against.unlanded.files.has(path);
}

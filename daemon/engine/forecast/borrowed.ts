/** What a piece has borrowed by a hand-off, and what has become of that work. */

import { quote } from 'shlex';
import { sortedBy } from '../../../shared/collections.js';
import { type Gap, INTEGRATION, LOCAL, PUSHED } from '../../../shared/gaps.js';
import { isToken } from '../../../shared/presence.js';
import type { Problem } from '../../../shared/status.js';
import { shortId } from '../../../shared/text.js';
import type { WorkVersion } from '../../../shared/trials.js';
import type { WorkFile } from '../../../shared/work.js';
import {
  type Borrowed,
  isInWorktreeOf,
  isUnlanded,
  knownAgainst,
  type Piece,
  pieceFor,
  sharedCommits,
  versionOf,
} from '../../model/findings/piece.js';
import type { Tree } from '../../model/tree.js';
import type { Loan } from '../../store/loans.js';
import type { Mishap } from '../../work/mishaps/mishap.js';
import type { BranchWork } from '../../work/work.js';
import type { CloneReader } from './clone-reader.js';
import { isOwn } from './own-piece.js';
import type { Listed } from './pieces.js';

/** The newest whose commit the branch still has, so that an undo or a rebase by hand needs no word to the daemon. */
export function loanOf(loans: readonly Loan[], tree: Tree, work: BranchWork): Loan | undefined {
  const history =
    work.branch === tree.worktree.work?.branch
      ? tree.worktree.scanner.historyWatch.history
      : undefined;
  const commits = history?.commits ?? work.lineage?.commits ?? [];
  const isOfBranch = ({ branch, checkout, lender }: Loan): boolean =>
    (branch !== null && branch === work.branch) ||
    (checkout === tree.id && (work.branch === null || lender?.branch !== work.branch));
  return loans.find(
    (loan) => isOfBranch(loan) && commits.some((commit) => loan.base.startsWith(commit)),
  );
}

/** Whether work that is not listed is known to be no more. */
function isKnownGone(
  { tree: { workspace }, areBranchesCurrent }: CloneReader,
  { key }: WorkVersion,
  { gaps }: Listed,
): boolean {
  const isTeammates = !key.startsWith(workspace.identity.machine);
  const [machine = ''] = key.split('/');
  const isWorktree = !key.startsWith(PUSHED) && !key.startsWith(LOCAL);
  const isSilent = isWorktree && (workspace.isPaused(machine) || workspace.hasForgotten(machine));
  const isBlind =
    workspace.relayState === 'offline' || workspace.replica.gaps.length > 0 || isSilent;
  const isUnread = gaps.some(
    ({ of = '', isPassing, isTold }) => (isPassing || isTold) && key.startsWith(of),
  );
  return areBranchesCurrent && !isUnread && !(isTeammates && isBlind);
}

/** A teammate's commits that are not pushed, and of which no diff is shared, are nothing that a sync could take. */
function pushedHeadOf(
  { teammate, branch, lineage, entries, work }: Piece,
  { pieces }: Listed,
): string | undefined {
  const copy = pieces.find((one) => one.origin === 'pushed' && one.branch === branch);
  // A teammate's content has a token until it is pushed.
  const isUnfetched = ({ path, change }: WorkFile): boolean =>
    !isToken(change?.digest ?? '') && change?.digest !== copy?.work.files.get(path)?.change?.digest;
  const isOutOfReach =
    teammate && !entries[0]?.info.sharing.diffs && ![...work.files.values()].some(isUnfetched);
  return (isOutOfReach ? copy?.lineage : lineage)?.head;
}

function borrowedBy(clone: CloneReader, piece: Piece, listed: Listed): Borrowed | undefined {
  const others = (): Piece[] =>
    listed.pieces.filter((other) => other !== piece && isUnlanded(clone, other));
  if (!isOwn(piece)) {
    const said = piece.entries.find(({ info }) => info.borrowed)?.info.borrowed;
    const found = said && pieceFor(others(), said);
    return found && { key: found.key, branch: found.branch };
  }
  const { tree, work } = piece.read;
  const { base, lender } =
    (tree && loanOf(clone.engine.loans.of(tree.repository.id) ?? [], tree, work)) ?? {};
  if (!lender) return undefined;
  // Work goes along when its branch is renamed or, uncommitted, when its worktree changes branch.
  const hasItsCommits = (other: Piece): boolean =>
    other.checkout !== undefined && sharedCommits(other, piece).length > 0;
  const isMovedOn = (other: Piece): boolean =>
    other !== piece &&
    isInWorktreeOf(other, lender) &&
    isUnlanded(clone, other) &&
    (versionOf(other) === lender.version || hasItsCommits(other));
  // A branch's name can be used again for other work.
  const isRelated = (other: Piece): boolean =>
    sharedCommits(other, piece).length > 0 ||
    versionOf(other) === lender.version ||
    [...other.work.files.keys()].some((path) => piece.work.files.has(path));
  const found = pieceFor(others().filter(isRelated), lender) ?? listed.pieces.find(isMovedOn);
  const about = {
    base,
    key: found?.key ?? lender.key,
    branch: found?.branch ?? lender.branch,
    member: lender.member,
    isPartial: Boolean(lender.leftOut),
  };
  if (!found) return { ...about, state: isKnownGone(clone, lender, listed) ? 'gone' : 'unknown' };
  const isCurrent =
    versionOf(found) === lender.version ||
    (lender.pushed !== undefined && pushedHeadOf(found, listed) === lender.pushed);
  return { ...about, state: isCurrent ? 'current' : 'changed' };
}

/** Not one that has only borrowed it too, or that builds on this piece. */
function branchThatKeeps(
  clone: CloneReader,
  piece: Piece,
  base: string,
  others: Piece[],
): string | undefined {
  const hasNothingLanded = (one: Piece): boolean => {
    const against = knownAgainst(clone, one);
    return against !== undefined && against.whole.files.size === against.unlanded.files.size;
  };
  const keeps = (other: Piece): boolean =>
    other.snapshots !== undefined &&
    other.branch !== piece.branch &&
    sharedCommits(piece, other)[0] === shortId(base) &&
    !other.entries.some(({ info }) => info.borrowed) &&
    isUnlanded(clone, other) &&
    [piece, other].every(hasNothingLanded);
  return others.find(keeps)?.branch ?? undefined;
}

export function markBorrowed(clone: CloneReader, listed: Listed): void {
  const loans = new Map(
    listed.pieces.map((piece) => [piece.key, borrowedBy(clone, piece, listed)]),
  );
  const withoutLoans = listed.pieces.filter(({ key }) => !loans.get(key));
  for (const piece of listed.pieces) {
    const borrowed = loans.get(piece.key);
    if (!borrowed) continue;
    const below: string[] = [];
    for (
      let key: string | undefined = borrowed.key;
      key && !below.includes(key);
      key = loans.get(key)?.key
    )
      below.push(key);
    const { base = '', state } = borrowed;
    const keptOn = state === 'gone' ? branchThatKeeps(clone, piece, base, withoutLoans) : undefined;
    piece.borrowed = { ...borrowed, below, keptOn };
  }
}

export const LENDER_UNSEEN: Problem = {
  message:
    'Runi cannot see the work that this branch has borrowed, so it may have changed or landed.',
  fix: 'Ask again once its owner is online and not paused. To take that work out, name the target: runi sync --onto TARGET',
};

export function lenderGaps({ key, borrowed }: Piece): Gap[] {
  return borrowed?.state === 'unknown'
    ? [{ ...LENDER_UNSEEN, of: key, with: new Set([INTEGRATION]) }]
    : [];
}

export function loanMishaps({ borrowed, work }: Piece): Mishap[] {
  const { state, base = '', keptOn } = borrowed ?? {};
  const files = sortedBy(
    work.files.values(),
    ({ path, hidden, change }) => `${hidden ? 1 : 0}${change?.firstCommit ? 0 : 1}${path}`,
  );
  if (!files[0] || (state !== 'changed' && state !== 'gone')) return [];
  return [
    {
      name: 'borrowed',
      path: files[0].path,
      grade: {
        kind: 'misplaced',
        reason: keptOn ? 'borrowed-merged' : `borrowed-${state}`,
        commit: shortId(base),
        command: keptOn && `runi sync --onto ${quote(keptOn)}`,
      },
    },
  ];
}

/** What each source of a forecast does not know, why, and the fix. */

import { quote } from 'shlex';
import { groupBy, type NonEmpty } from '../../../shared/collections.js';
import { type Gap, INTEGRATION, UNFETCHED } from '../../../shared/gaps.js';
import { LIMITS } from '../../../shared/limits.js';
import { isDecoded, isRepositoryPath } from '../../../shared/paths.js';
import { ruleForBranch } from '../../../shared/policy.js';
import { inDirectory } from '../../../shared/shell.js';
import type { Problem } from '../../../shared/status.js';
import { counted, firstFew, quoted } from '../../../shared/text.js';
import type { WorkFile } from '../../../shared/work.js';
import { PENDING, type Piece } from '../../model/findings/piece.js';
import { asGap, asNote } from '../../model/notices/blind-spots.js';
import type { Tree } from '../../model/tree.js';
import type { BranchWork } from '../../work/work.js';
import type { CloneReader } from './clone-reader.js';
import { doubtsAbout, whyBranchesLack, whyNoBase } from './target-doubts.js';

const STILL_READING: Gap = {
  message: 'Runi is still reading branches, so findings may be missing.',
  fix: 'Ask again in a moment.',
  isPassing: true,
};

const GIT_FAILED: Gap = {
  message: 'git failed while Runi compared branches, so findings may be missing.',
  fix: 'Check that git log works in this clone, and ask again.',
  isTold: true,
};

/** For whatever git has not answered yet. */
export function unansweredIn({ hasFailed, branches, tree }: CloneReader): Gap {
  if (!hasFailed) return STILL_READING;
  if (!branches?.clone.config.isPartial) return GIT_FAILED;
  const remote = quote(branches.clone.config.mainRemote);
  const fetch = `git config remote.${remote}.partialCloneFilter blob:none && git fetch --refetch ${remote}`;
  return {
    ...GIT_FAILED,
    fix: `If this clone is treeless, give it the trees: ${inDirectory(tree.root, fetch)}`,
  };
}

export function busyWorktree(name: string): Problem {
  const message = `git is busy in ${quoted(name)}, or has left its index locked, so the latest changes there are not read.`;
  return { message, fix: 'Ask again in a moment.' };
}

export function worktreeGaps({ label, worktree }: Tree, of: string): Gap[] {
  const { problem, work, isBusy } = worktree;
  if (problem) {
    const message = `Runi cannot see ${quoted(label)}: ${problem}`;
    return [{ message, fix: 'runi doctor', of, isTold: true }];
  }
  if (!work) return [{ ...STILL_READING, message: `Runi has yet to read ${quoted(label)}.`, of }];
  if (isBusy) return [{ ...busyWorktree(label), isPassing: true, of }];
  if (!work.isMidOperation) return [];
  const message = `A merge, a rebase, a bisect or a sync is under way in ${quoted(label)}, and this forecast leaves that out.`;
  // Others are compared with the branch as it was, which is all that it is until the end.
  const fix =
    'Finish or abort it, as git status says, and check again. A sync has --continue and --undo for that.';
  return [{ message, fix, of, with: new Set([INTEGRATION]) }];
}

export function unfetchedTargetGaps(
  { branches }: CloneReader,
  target: string | undefined,
  of: string,
): Gap[] {
  if (target === undefined || !branches || branches.tips.has(target)) return [];
  const message = `A teammate's work is aimed at ${quoted(target)}, which this clone lacks, so conflicts between the two are unknown.`;
  return [{ message, fix: 'Fetch in this clone.', of, with: new Set([INTEGRATION]) }];
}

export function unreadByOwner(member: string, of: string): Gap {
  const message = `Runi cannot read a worktree of ${member}'s just now, so its work is as last seen.`;
  return { message, fix: 'Ask them to run: runi doctor', of };
}

/** For work that is read from the reader's own clone. */
export function historyGaps(
  clone: CloneReader,
  work: BranchWork,
  of: string,
  checkedOutAt?: string,
): Gap[] {
  const { branches, tree } = clone;
  if (!branches) return [];
  const target = clone.targetOfOwn(work) ?? '';
  const tip = branches.tips.get(target)?.tip?.commit;
  // A second shallow fetch brings a tip that nothing here leads to.
  const isCutOff =
    branches.clone.isShallow &&
    clone.hasLanded(work.baseCommit) &&
    !clone.isAncestor(work.baseCommit, tip);
  if (work.mergeBases === 0 && tip && !branches.clone.isShallow) {
    // git merges it with no other work as it is, so it fails only its own check.
    if (!checkedOutAt || ruleForBranch(clone.policy.skip, work.branch ?? '')) return [];
    const withTarget = { of, with: new Set([INTEGRATION]), isTold: true } as const;
    return whyNoBase(checkedOutAt, branches).flatMap((problem) => [
      { ...problem, ...withTarget },
      asNote(problem),
    ]);
  }
  if (work.mergeBases === 0 || isCutOff)
    return whyNoBase(tree.root, branches).map((problem) => ({ ...problem, of, isTold: true }));
  return doubtsAbout(tree, branches, target).map((problem) => ({
    ...problem,
    of,
    with: new Set([INTEGRATION]),
    isTold: true,
  }));
}

export function truncationGaps(branch: string | null, of: string): Gap[] {
  const most = counted(LIMITS.filesPerHolder, 'file');
  const message = `Only ${most} of a branch are compared: ${quoted(branch ?? '')}.`;
  return [{ message, fix: 'Try the merge with git.', of }];
}

/** The defaults apply, so it hides nothing. */
export function policyGaps({ branches }: CloneReader): Gap[] {
  const problem = branches?.targets.problem;
  return problem ? [asNote(problem)] : [];
}

export function singleBranchGaps({ branches, tree }: CloneReader): Gap[] {
  return branches ? whyBranchesLack(tree.root, branches.clone).map(asGap) : [];
}

export function leftOutGap(count: number): Gap {
  return {
    message: `Only the newest ${LIMITS.pushedBranches} branches are compared, which leaves out ${count}.`,
    fix: "Delete merged branches on the remote, and prune this clone's copies of them.",
    of: 'left out',
  };
}

/** A teammate has fetched commits of an integration branch that this clone lacks. */
export function behindGaps(clone: CloneReader, all: Piece[]): Gap[] {
  const byTarget = groupBy(all, ({ target }) => target);
  return [...byTarget.values()].flatMap((pieces) => {
    const aimedThere = new Set(pieces.map(({ key }) => key));
    return behindOn(clone, pieces).map((gap) => ({ ...gap, with: aimedThere }));
  });
}

interface Fetched {
  commit: string;
  member: string;
}

/** `pieces` have one target. */
function behindOn(clone: CloneReader, pieces: NonEmpty<Piece>): Gap[] {
  const target = clone.targetOf(pieces[0]);
  if (!target) return [];
  // A machine says nothing once it has no session and no work, and what it had fetched has landed all the same.
  const key = `fetched ${clone.name} ${target.branch} ${target.head}`;
  const byCheckout = new Map(clone.cache.get<Map<string | undefined, Fetched>>(key)?.value);
  for (const { origin, lineage, member, entries } of pieces) {
    if (origin === 'worktree' && lineage?.fetched)
      byCheckout.set(entries[0]?.info.checkout, { commit: lineage.fetched, member });
  }
  const lacked = [...byCheckout].filter(([, { commit }]) => clone.lacks(commit));
  clone.cache.set(key, new Map(lacked));
  if (lacked.some(([, { commit }]) => clone.lacks(commit) === PENDING))
    return [{ ...unansweredIn(clone), of: UNFETCHED }];
  const names = new Set(lacked.map(([, { member }]) => member));
  if (names.size === 0) return [];
  const members = firstFew([...names]);
  const branch = quoted(target.branch ?? '');
  if (clone.branches?.clone.isShallow) {
    const message = `This shallow clone lacks commits of ${branch} that a clone of ${members} has, so conflicts with them are unknown.`;
    return [{ message, fix: 'Unshallow this clone: fetch its whole history.', of: UNFETCHED }];
  }
  const message = `A clone of ${members} has a newer ${branch} than this one, so conflicts with what has landed since are unknown.`;
  const fix = 'Fetch in this clone, or let Runi do it: runi config fetch 5m';
  return [{ message, fix, of: UNFETCHED }];
}

/** A teammate's daemon lists only the names that it can spell. */
export function unnameableGaps({ key, work }: Piece, teammates: Piece[]): Gap[] {
  const isUnnameable = ({ path, hidden }: WorkFile): boolean =>
    hidden === true && !(isRepositoryPath(path) && isDecoded(path));
  if (teammates.length === 0 || ![...work.files.values()].some(isUnnameable)) return [];
  const message =
    "A changed file's name is not UTF-8, or is too long, so it is not compared with teammates' unpushed work.";
  const fix = 'Ask them whether they change it, or rename it.';
  return [{ message, fix, of: key, with: new Set(teammates.map((piece) => piece.key)) }];
}

/** A teammate lists no file that they ignore. It fails no check, since then nobody could change such a file. */
export function ignoredFileGaps({ work }: Piece, { replica, identity }: Tree['workspace']): Gap[] {
  if (![...work.files.values()].some(({ hidden }) => hidden)) return [];
  const machines = replica.members.flatMap((member) => member.machines);
  if (machines.every(({ id }) => id === identity.machine)) return [];
  const message =
    "Changes to ignored files that git tracks are not compared with teammates' unpushed work.";
  return [asNote({ message, fix: 'See them with runi doctor, and ask who else changes them.' })];
}

/** Decides what a sync brings in and how, and makes the result on the side. */

import type { SyncSides } from '../../shared/actions-api.js';
import { RuniError } from '../../shared/errors.js';
import type { SyncMethod } from '../../shared/syncs.js';
import { scratchCommit, treeOf } from '../trees.js';
import { alsoOwnSteps, ownWork } from './also-own.js';
import { borrowedBase, requireNotStashed, wouldUndoCommits } from './borrow.js';
import type { Taken } from './checkout.js';
import type { Setting } from './combine.js';
import type { Goal } from './journal.js';
import { type Progress, replay, type Stop } from './replay.js';
import { hasChangesOf } from './rewrites.js';
import { squashedUpTo } from './squashes.js';
import { isAncestor, type Onto, ownCommits, type Step } from './steps.js';
import { asUpstream, takenOff, upstreamAhead } from './upstream.js';

export interface Prepared {
  goal: Goal;
  progress: Progress;
  stop?: Stop | undefined;
  /** Commits that a remote or another branch has are rewritten. */
  rewritesShared: boolean;
  /** Changes that both had made are made again. */
  restoresOwn?: boolean;
}

export async function findOnto(
  setting: Setting,
  sides: SyncSides,
  from: Taken,
  { onto: named, how }: { onto?: string | undefined; how?: SyncMethod | undefined },
): Promise<Onto> {
  const { git } = setting.checkout;
  const { lender, borrowedUpTo, target } = sides;
  if (sides.upstream && named === sides.upstream.name)
    return asUpstream(git, sides.upstream, from, how);
  const isNamed = named !== undefined && named !== target.name;
  const upstream = named || borrowedUpTo ? undefined : await upstreamAhead(git, sides, from);
  if (upstream) return asUpstream(git, upstream, from, how);
  const { remoteTarget } = sides;
  if (remoteTarget && !lender && !borrowedUpTo) {
    // The local copy of the target can have those commits too, and would bring them in.
    const heads = new Set([from.head, target.commit]);
    heads.delete(remoteTarget.commit);
    const taken = await Promise.all(Array.from(heads, (one) => takenOff(git, remoteTarget, one)));
    if (taken.some(Boolean)) return asUpstream(git, remoteTarget, from, how);
  }
  if (sides.goneLender && borrowedUpTo)
    await requireNotStashed(git, sides.goneLender, borrowedUpTo);
  // Once all that was borrowed has landed, whatever goes on under the lender's name is other work.
  const hasLanded =
    lender && !isNamed && borrowedUpTo && (await hasChangesOf(git, target.commit, borrowedUpTo));
  if (lender && !hasLanded)
    return borrowedBase(setting, { ...sides, lender }, from, { wantsTarget: !isNamed, how });
  if (borrowedUpTo) return { ...target, replaces: borrowedUpTo, endsLoan: true };
  return { ...target, squashed: await squashedUpTo(git, from.head, target.commit) };
}

/** What is staged, and then what is not, each as one more commit to carry over. */
async function uncommittedSteps(
  { checkout: { git } }: Setting,
  { head, index, disk }: Taken,
): Promise<Step[]> {
  const staged =
    index === (await treeOf(git, head)) ? head : await scratchCommit(git, index, [head]);
  const steps: Step[] = staged === head ? [] : [{ type: 'index', base: head, commit: staged }];
  if (disk !== index)
    steps.push({ type: 'disk', base: staged, commit: await scratchCommit(git, disk, [staged]) });
  return steps;
}

/** Undefined where the branch has it all. */
export async function prepare(
  setting: Setting,
  sides: SyncSides,
  from: Taken,
  onto: Onto,
  wanted?: SyncMethod,
): Promise<Prepared | undefined> {
  const { git } = setting.checkout;
  const { name, commit, replaces, squashed } = onto;

  const [uncommitted, own, isIn, tree] = await Promise.all([
    uncommittedSteps(setting, from),
    ownCommits(git, from, onto),
    replaces === undefined && isAncestor(git, commit, from.head),
    treeOf(git, commit),
  ]);
  if (isIn) return undefined;
  const restored = await alsoOwnSteps(setting.checkout, sides, onto);
  const ownBefore = onto.isBorrowed ? await ownWork(setting.checkout, from, onto) : undefined;
  if (wanted === 'rebase' && own.hasMerges)
    throw new RuniError(
      'This branch has merge commits, whose resolutions a rebase would lose.',
      'Leave out --rebase.',
    );
  const by = async (how: Goal['how'], steps: Step[]): Promise<Prepared> => {
    const replayed = await replay(setting, {
      head: commit,
      index: tree,
      disk: tree,
      steps: [...steps, ...uncommitted, ...restored],
      settled: [],
    });
    const endsLoan = how === 'merge' && onto.endsLoan === true;
    return {
      ...replayed,
      goal: { name, commit, how, endsLoan, ownBefore },
      restoresOwn: restored.length > 0,
      rewritesShared: how === 'rebase' && own.areShared,
    };
  };
  const undoesCommits = (): Promise<boolean> =>
    wouldUndoCommits(git, sides, onto, { ...from, firstOwn: own.picks[0]?.commit });
  const into = from.branch ? ` into ${from.branch.slice('refs/heads/'.length)}` : '';
  const merge = async (): Promise<Prepared> => {
    if (await undoesCommits())
      throw new RuniError(
        'A merge that takes the borrowed commits out would also undo them wherever both branches land.',
        'Add --rebase and then force-push, or sync once they have landed.',
      );
    return by('merge', [
      {
        type: 'merge',
        base: replaces,
        squashed,
        commit: from.head,
        message: `Merge ${name}${into}\n`,
      },
    ]);
  };
  if (own.picks.length === 0 && !replaces && !squashed) return by('fast-forward', []);
  if (wanted === 'merge' || (!wanted && (own.hasMerges || own.areShared))) return merge();
  const rebased = await by('rebase', own.picks);
  // A merge would keep the upstream's old commits, and push them back.
  const mustRebase = wanted || (onto.isUpstream && replaces);
  if (mustRebase || rebased.progress.steps[0]?.type !== 'pick' || own.picks.length === 1)
    return rebased;
  if (await undoesCommits()) return rebased;
  // A commit can conflict where the branch as a whole does not, as when a later one takes it back.
  const merged = await merge();
  return merged.stop ? rebased : merged;
}

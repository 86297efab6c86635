/** What a sync takes from a branch's upstream, also after a force-push. */

import { quote } from 'shlex';
import type { SyncSides } from '../../shared/actions-api.js';
import { RuniError } from '../../shared/errors.js';
import type { SyncMethod } from '../../shared/syncs.js';
import { quoted, shortId } from '../../shared/text.js';
import { type Git, gitLines, gitText } from '../git.js';
import type { Position } from './checkout.js';
import { readReflog, UNDONE } from './reflog.js';
import { DROP_OR_KEEP, hasChangesOf, hasSuccessorsOf } from './rewrites.js';
import { isAncestor, type Onto, ownCommits } from './steps.js';

/** Where a branch has been, apart from where a sync took it that was then undone. */
async function formerTips(git: Git, branch: string): Promise<string[]> {
  const reflog = await readReflog(git, branch);
  return reflog
    .filter((_, place) => reflog[place - 1]?.reason !== UNDONE)
    .map(({ commit }) => commit);
}

/** The upstream, if it has commits that this branch never had, and is no stranger's of the same name. */
export async function upstreamAhead(
  git: Git,
  { upstream, target }: SyncSides,
  { head, branch }: Position,
): Promise<Onto | undefined> {
  if (!upstream || !branch || upstream.commit === head) return undefined;
  const had = [head, ...(await formerTips(git, branch))];
  const count = async (...excluded: string[]): Promise<number> => {
    const input = [upstream.commit, ...excluded.map((commit) => `^${commit}`), ''].join('\n');
    return Number(
      await gitText(git, ['rev-list', '--count', '--ignore-missing', '--stdin'], { input }),
    );
  };
  const [unlanded, unseen] = await Promise.all([
    count(target.commit),
    count(target.commit, ...had),
  ]);
  return unseen > 0 && (upstream.isFollowed || unseen < unlanded) ? upstream : undefined;
}

/** The newest commit of `head` that a force-push has taken off the remote's branch. */
export async function takenOff(
  git: Git,
  { name, commit }: Onto,
  head: string,
): Promise<string | undefined> {
  const forkPoint = ['merge-base', '--fork-point', `refs/remotes/${name}`, head];
  const old = await gitText(git, forkPoint, { answers: [1, 128] });
  return old && old !== commit && !(await isAncestor(git, old, commit)) ? old : undefined;
}

/** What succeeds a commit that was pushed from here may be a stale copy, and this clone the last to have it. */
async function isSuperseded(git: Git, { name, commit }: Onto, old: string): Promise<boolean> {
  if (await hasChangesOf(git, commit, old)) return true;
  const gone = await gitLines(git, ['rev-list', `${commit}..${old}`, '--']);
  const wasPushedFromHere = (await readReflog(git, `refs/remotes/${name}`)).some(
    (entry) => entry.reason === 'update by push' && gone.includes(entry.commit),
  );
  return !wasPushedFromHere && hasSuccessorsOf(git, commit, old);
}

/** Only the user knows whether commits that a force-push has taken off the upstream were meant to go. */
export async function asUpstream(
  git: Git,
  { name, commit }: Onto,
  from: Position,
  how: SyncMethod | undefined,
): Promise<Onto> {
  const onto = { name, commit, isUpstream: true };
  const old = await takenOff(git, onto, from.head);
  if (!old || how === 'merge') return onto;
  const replacing = { ...onto, replaces: old };
  const { hasMerges, areShared } = await ownCommits(git, from, replacing);
  const cause = `A force-push has taken commits off ${quoted(name)} that this branch has, up to ${shortId(old)}.`;
  if (hasMerges)
    throw new RuniError(
      `${cause} It also has merge commits, whose resolutions a rebase would lose.`,
      `To keep all, sync with --merge. To drop them and settle the merges anew, commit and run: git rebase --rebase-merges --onto ${quote(name)} ${shortId(old)}`,
    );
  if (how === 'rebase' || (!areShared && (await isSuperseded(git, onto, old)))) return replacing;
  throw new RuniError(cause, DROP_OR_KEEP);
}

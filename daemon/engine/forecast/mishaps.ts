/** What has gone wrong in a worktree of this machine by itself: lost work, and work in the wrong place. */

import { reflogId } from '../../git/reflog.js';
import { type Asked, PENDING, type Piece } from '../../model/findings/piece.js';
import { hasPopped, type TakenStash, takenStashes } from '../../model/holds/stashes.js';
import type { Tree } from '../../model/tree.js';
import type { AgainstIntegration } from '../../work/against-integration.js';
import { IntegrationChanges } from '../../work/integration-changes.js';
import { type Forced, forcedOff } from '../../work/mishaps/force-pushed.js';
import { commandIn, type Mishap } from '../../work/mishaps/mishap.js';
import { mishapsIn, type Past, readPast } from '../../work/mishaps/past.js';
import type { Readers } from '../../work/readers.js';
import type { BranchWork } from '../../work/work.js';
import { loanMishaps } from './borrowed.js';
import type { CloneReader } from './clone-reader.js';
import { isOwn } from './own-piece.js';

/** For a branch that a worktree here has, or has left. */
function readHere(piece: Piece): { work: BranchWork; tree: Tree } | undefined {
  const { work, tree } = isOwn(piece) ? piece.read : {};
  return work && tree && { work: work.withHidden ?? work, tree };
}

/** What the integration branch has done, if that may be a squash of the piece's earlier commits. */
function landingsOf(
  clone: CloneReader,
  piece: Piece,
  readers: Readers,
  { whole, landed }: AgainstIntegration,
): IntegrationChanges | undefined {
  const { tip, outline } = landed;
  const hasSeveral = (piece.lineage?.commits.length ?? 0) > 1 && piece.branch !== piece.target;
  const meets = [...whole.files.keys()].some((path) => outline.files.has(path));
  if (!hasSeveral || !meets || !outline.base || !clone.branches) return undefined;
  const range = { commit: outline.base, tree: outline.base, tip };
  return new IntegrationChanges(readers, clone.branches.clone.objectsId, range);
}

export function askPast(clone: CloneReader, piece: Piece): Asked<Past> {
  const { work, tree } = readHere(piece) ?? {};
  if (!work?.lineage || !tree) return undefined;
  const against = clone.against(piece);
  if (against === PENDING) return PENDING;
  const { readers } = tree.worktree;
  const {
    branch,
    lineage: { head, commits },
  } = work;
  const followed = clone.branches?.upstreams.get(branch ?? '');
  const upstream = followed?.endsWith(`/${branch}`) ? followed : undefined;
  const pushed = clone.branches?.clone.refs.get(`refs/remotes/${upstream}`)?.commit;
  const tip = against?.landed.tip;
  const landings = against && landingsOf(clone, piece, readers, against);
  // A force-push can take the remote's branch back to a commit at which it has been before.
  const logs = [branch === null ? 'HEAD' : `refs/heads/${branch}`, `refs/remotes/${upstream}`].map(
    (ref) => reflogId(readers.checkout, ref),
  );
  const key = `${head} ${logs} ${tip} ${pushed} ${Boolean(landings)}`;
  const of = { head, branch, commits, upstream: pushed && upstream, tip, landings };
  return clone.ask(`past ${piece.key}`, key, () => readPast(readers, of, clone.now));
}

/** A pusher who had not fetched a commit learns of its loss only from its author's daemon. */
function droppedByPushes({ branch }: Piece, others: Piece[], { pushed }: Forced): Mishap[] {
  const namesakes = others.filter((other) => other.teammate && other.branch === branch);
  return namesakes.flatMap(({ entries, work }) => {
    const dropped = entries.find(({ info }) => info.dropped)?.info.dropped;
    if (!dropped || !pushed.some((commit) => commit.startsWith(dropped.by))) return [];
    const files = [...work.files.values()];
    const file =
      files.find(({ change }) => change?.firstCommit?.startsWith(dropped.commit)) ?? files[0];
    return file ? forcedOff(file.path, dropped.commit) : [];
  });
}

function stashMishaps(root: string, work: BranchWork, taken: TakenStash[]): Mishap[] {
  return taken.flatMap((stash): Mishap[] => {
    const { path, from, into, commit, isBack } = stash;
    if (from === root && !isBack) {
      // Over an uncommitted change git applies only a part.
      const isInTheWay = (one: TakenStash): boolean =>
        one.commit === commit && work.files.has(one.path) && !work.lineage?.clean;
      // Without the suffix, git takes an id that is all digits for a place in the list.
      const command = taken.some(isInTheWay)
        ? undefined
        : commandIn(root, `git stash apply ${commit}~0`);
      return [{ path, grade: { kind: 'misplaced', reason: 'stash-taken', commit, command } }];
    }
    const hasIt = into === root && hasPopped(work.files.get(path)?.change, stash);
    return hasIt ? [{ path, grade: { kind: 'misplaced', reason: 'others-stash', commit } }] : [];
  });
}

export function mishapsOf(clone: CloneReader, piece: Piece, others: Piece[]): Asked<Mishap[]> {
  const { work, tree } = readHere(piece) ?? {};
  const past = clone.past(piece);
  if (!work || !tree || past === PENDING) return work && PENDING;
  const refs = clone.branches?.clone.refs ?? new Map();
  const ofBranch = past ? mishapsIn(tree.root, work, past, refs) : [];
  // The commands are for where the branch is checked out.
  if (!piece.checkout)
    return ofBranch.map((one) => ({ ...one, grade: { ...one.grade, command: undefined } }));
  const lockfiles = (work.duplicateKeys ?? []).map((path): Mishap => {
    return { path, grade: { kind: 'breaks', reason: 'duplicate-key' } };
  });
  return [
    ...ofBranch,
    ...(past?.forced ? droppedByPushes(piece, others, past.forced) : []),
    ...stashMishaps(tree.root, work, takenStashes(clone.engine.state.model.holds)),
    ...loanMishaps(piece),
    ...lockfiles,
  ];
}

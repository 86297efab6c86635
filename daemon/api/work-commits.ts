/** Work that is named by a session or a branch, as commits for `runi try` and `runi sync`. */

import { join } from 'node:path';
import type { Place, WorkCommit } from '../../shared/actions-api.js';
import { RuniError } from '../../shared/errors.js';
import type { Problem } from '../../shared/status.js';
import { inert, quoted } from '../../shared/text.js';
import type { Engine } from '../engine/engine.js';
import { busyWorktree } from '../engine/forecast/gaps.js';
import { isOwn } from '../engine/forecast/own-piece.js';
import { doubtsAbout, whyNoBase } from '../engine/forecast/target-doubts.js';
import type { Forecast } from '../model/findings/find.js';
import {
  isOfThisMachine,
  keyOfWholeLoan,
  nameOfPiece,
  type Piece,
  pushedKey,
  versionOf,
} from '../model/findings/piece.js';
import { sessionNamed } from '../model/sessions/caller.js';
import type { Tree } from '../model/tree.js';
import { type Branches, readBranches } from '../work/branches.js';
import { commitOfSnapshot, unstoredIn } from '../work/export.js';
import type { Snapshot } from '../work/snapshot.js';

/** As of now, and without waiting for any branch to be read. */
export async function branchesIn(
  engine: Engine,
  { worktree, repository }: Tree,
): Promise<Branches> {
  worktree.readers.refs.check();
  return readBranches(worktree.readers, engine.clock.now(), repository.base);
}

export function placeOf(
  engine: Engine,
  tree: Tree,
  branches: Branches,
  aimedAt = tree.worktree.work?.target,
): Place {
  const { tips, targets } = branches;
  const target = aimedAt && tips.has(aimedAt) ? aimedAt : (targets.all[0]?.branch ?? '');
  const { tip, remoteTip } = tips.get(target) ?? {};
  const [noBase] =
    tip && tree.worktree.work?.mergeBases !== 0 ? [] : whyNoBase(tree.root, branches);
  if (noBase || !tip)
    throw new RuniError(noBase?.message ?? 'This clone has no integration branch.', noBase?.fix);
  return {
    ...tree.worktree.checkout,
    worktrees: [
      ...new Set([tree, ...engine.trees.ofRepository(tree.repository.id)].map(({ root }) => root)),
    ],
    target: {
      name: inert(tip.name),
      commit: tip.commit,
      pushed: tip.isLocal ? remoteTip?.commit : undefined,
    },
    policy: targets.policy,
    problems: [
      ...(targets.problem ? [targets.problem] : []),
      ...doubtsAbout(tree, branches, target),
    ],
  };
}

/** Advice names a session, which may end before the advice is followed. */
function leftBySession(
  { sessions, trees }: Engine,
  pieces: Piece[],
  id: string,
): Piece | undefined {
  const place = [...sessions.values()].flatMap(({ places }) => places).find((one) => one.id === id);
  const tree = place && trees.get(place.root);
  return tree && pieces.find(({ checkout }) => checkout === tree.id);
}

/** The nearest that has the name: this machine's, then a teammate's worktree, then a pushed branch. */
export function pieceNamed(engine: Engine, { pieces }: Forecast, typed: string): Piece {
  const session = sessionNamed(engine.sessions, typed)?.id ?? typed;
  const branch = typed.replace(/^(branch:|refs\/heads\/)/, '');
  const isHeldBy =
    (id: 'id' | 'session') =>
    (piece: Piece): boolean =>
      piece.entries.some(({ info }) => info[id] === session);
  const found =
    pieces.find(({ key }) => key === typed || key === pushedKey(typed)) ??
    pieces.find(isHeldBy('id')) ??
    pieces.find(isHeldBy('session')) ??
    pieces.find((piece) => piece.branch === branch && piece.work.files.size > 0) ??
    leftBySession(engine, pieces, typed);
  if (found) return found;
  const fix =
    'See sessions with runi status, and branches with runi plan. A branch may have to be fetched.';
  throw new RuniError(
    `Runi knows no session, and no branch with unlanded work, called ${quoted(typed)}.`,
    fix,
  );
}

/** The piece itself or, for a teammate's work that this clone lacks, what they have pushed of it. */
export function inReach({ pieces }: Forecast, piece: Piece): Piece | undefined {
  if (isOwn(piece) || piece.snapshots) return piece;
  return pieces.find(({ origin, branch }) => origin === 'pushed' && branch === piece.branch);
}

export function onlyPushed({ member, branch }: Piece): Problem {
  const message = `Of ${member}'s work on ${quoted(branch ?? '')}, only what is pushed and fetched is here.`;
  return { message, fix: 'Ask them to push the rest, and fetch.' };
}

/** `commitOf` makes a commit of a snapshot of this machine's. */
export async function commitOfPiece(
  tree: Tree,
  piece: Piece,
  commitOf: (owner: Tree, snapshot: Snapshot) => Promise<string> = (owner, snapshot) =>
    commitOfSnapshot(owner.worktree.readers, snapshot),
): Promise<WorkCommit> {
  const read = isOwn(piece) ? piece.read : undefined;
  const owner = read?.tree ?? tree;
  const { checkout, readers, problem, isBusy } = owner.worktree;
  const [snapshot] = read?.work.snapshots ?? piece.snapshots ?? [];
  const name = nameOfPiece(piece);
  if (read?.tree && problem)
    throw new RuniError(`Runi cannot see ${quoted(name)}: ${problem}`, 'runi doctor');
  if (read?.tree && isBusy) {
    const { message, fix } = busyWorktree(name);
    throw new RuniError(message, fix);
  }
  if (read?.work.isMidOperation)
    throw new RuniError(
      `A merge, a rebase or a sync is under way on ${quoted(name)}.`,
      'Finish or abort it.',
    );
  if (!snapshot?.head)
    throw new RuniError(`${quoted(name)} has no commit yet.`, 'Make the first one.');
  const isOwnWork = isOfThisMachine(piece);
  return {
    key: piece.key,
    branch: piece.branch,
    version: versionOf(piece),
    pushed: isOwnWork ? undefined : snapshot.head,
    name,
    head: snapshot.head,
    commit: await commitOf(owner, snapshot),
    objects: join(checkout.commonDir, 'objects'),
    snapshots: readers.store.objects,
    unstored: unstoredIn(snapshot),
    isOwn: isOwnWork && (piece.borrowed?.member ?? piece.member) === piece.member,
    root: piece.checkout && owner.root,
    borrowedFrom: keyOfWholeLoan(piece),
  };
}

/** Work that its holder has let go of may be on the remote, which only a later fetch shows. */

import { ensure } from '../../../shared/collections.js';
import { type Finding, type Side, spoilsMerge } from '../../../shared/finding.js';
import { type Gap, UNFETCHED } from '../../../shared/gaps.js';
import { inDirectory } from '../../../shared/shell.js';
import type { Problem } from '../../../shared/status.js';
import { quoted } from '../../../shared/text.js';
import { hasFetched } from '../../git/prefetched.js';
import type { Forecast } from '../../model/findings/find.js';
import {
  checkoutInKey,
  isInWorktreeOf,
  keyIn,
  nameOfPiece,
  type Piece,
} from '../../model/findings/piece.js';
import {
  type FindingRecord,
  idOfSide,
  isFollowed,
  type RecordedSide,
} from '../../model/history/records.js';
import { asNote } from '../../model/notices/blind-spots.js';
import type { Tree } from '../../model/tree.js';
import type { CloneReader } from './clone-reader.js';
import { fetchOfAll, isSingleBranch } from './target-doubts.js';

function fetchIn({ branches, tree }: CloneReader): string {
  return branches && isSingleBranch(branches.clone)
    ? `Fetch all branches: ${inDirectory(tree.root, fetchOfAll(branches.clone))}`
    : 'Fetch all branches in this clone, or let Runi do it: runi config fetch 5m';
}

function letGo(member: string, branch: string, fix: string): Problem {
  const message = `${member} no longer holds work that collided with ${branch}, and may have pushed it.`;
  return { message, fix };
}

function unheard(member: string, branch: string): Problem {
  return {
    message: `Work of ${member}'s collided with ${branch} when it was last seen, and the relay is out of reach.`,
    fix: 'Ask again once it is back. To go ahead knowingly: runi accept PATH',
  };
}

/** What it had pushed, a fetch shows. A machine that has joined again has another id, and the same worktrees. */
function isOnForgottenMachine({ workspace }: Tree, other: RecordedSide, pieces: Piece[]): boolean {
  if (other.wasPushed || !workspace.hasForgotten(other.machine ?? '')) return false;
  return !pieces.some(({ key }) => checkoutInKey(key) === checkoutInKey(other.work));
}

function forgotten(member: string, branch: string): Problem {
  return {
    message: `Work of ${member}'s collided with ${branch} when it was last seen, and the relay no longer knows their machine.`,
    fix: 'Have that machine join again. If that work has landed or was given up: runi accept PATH',
  };
}

/** It names no file, which they may have begun to ignore, and fails no check. */
function withdrawn(member: string, branch: string, fix: string): Gap {
  const message = `${member} no longer shares work that collided with ${branch}, and may have pushed it.`;
  return asNote({ message, fix });
}

/** The sides that a worktree's file collides with. */
function collidingWith(findings: Finding[], tree: Tree, path: string): Side[] {
  const isMine = (side: Side): boolean => isIn(tree, side.work) && side.path === path;
  return findings
    .filter((finding) => spoilsMerge(finding) && finding.sides.some(isMine))
    .map(({ sides: [a, b] }) => (isMine(a) ? b : a));
}

/** On whichever of its branches, since a change goes along to a new one. */
function isIn(tree: Tree, work: string): boolean {
  return work.startsWith(keyIn(tree, null));
}

/** `answers` are of one look, in which a branch's files all ask the same of the disk. */
function mayBeUnfetched(
  clone: CloneReader,
  tree: Tree,
  other: RecordedSide,
  answers: Map<string, boolean>,
): boolean {
  const { machine = '', branch, gone } = other;
  const { workspace } = tree;
  const isHere = workspace.isHere(machine);
  // It went without a word, as while this daemon was stopped.
  if (!gone)
    return !isHere && workspace.uplink?.connected === true && workspace.replica.knowsAllOf(machine);
  if (!gone.mayBePushed || clone.hasLanded(gone.landedIn)) return false;
  // What a worktree of this clone pushes needs no fetch.
  if (isHere && clone.branches?.pushed.some(({ name }) => name === branch)) return false;
  // Where the remote has main alone, git records a fetch of all branches as it does one of main.
  const mayBeAlone = !other.wasCommitted && clone.branches?.pushed.length === 0;
  const wanted = mayBeAlone ? (clone.defaultTarget ?? null) : branch;
  const isPrefetched = mayBeAlone || !(clone.branches && isSingleBranch(clone.branches.clone));
  if (isPrefetched && clone.engine.fetcher.hasPrefetched(tree, gone.lastFetch)) return false;
  const read = (): boolean => hasFetched(tree.worktree.checkout, wanted, gone.lastFetch);
  return !ensure(answers, `${tree.id} ${wanted} ${gone.lastFetch}`, read);
}

export function awaitingFetch(
  clone: CloneReader,
  trees: Tree[],
  { pieces, findings }: Pick<Forecast, 'pieces' | 'findings'>,
): Pick<Forecast, 'gaps' | 'unfetched'> {
  const works = new Map(pieces.map(({ key, work }) => [key, work]));
  // A change goes along to a new branch of its worktree without a word.
  const isStillHeld = ({ work: key, branch, path, gone }: RecordedSide): boolean =>
    works.get(key)?.files.has(path) ||
    (!gone &&
      pieces.some((one) => isInWorktreeOf(one, { key, branch }) && one.work.files.has(path)));
  const gaps: Gap[] = [];
  const unfetched = new Set<string>();
  const answers = new Map<string, boolean>();
  const consider = (
    { work, path }: RecordedSide,
    other: RecordedSide,
    { left, outcome }: FindingRecord,
  ): void => {
    const isWithdrawn = left === 'withdrawn';
    if (!other.machine || isStillHeld(other)) return;
    const tree = trees.find((one) => isIn(one, work));
    if (!tree) return;
    const { workspace } = tree;
    const isHere = workspace.isHere(other.machine);
    if (!isHere && !workspace.uplink) return;
    // A pause is stated by itself.
    if (isWithdrawn && (isHere || workspace.isPaused(other.machine))) return;
    // A daemon that starts during an outage has no copy of the team's work.
    const isUnheard = !other.gone && !isHere && !isWithdrawn && workspace.relayState === 'offline';
    const isForgotten =
      !isWithdrawn &&
      outcome === 'open' &&
      works.get(work)?.files.has(path) &&
      isOnForgottenMachine(tree, other, pieces);
    const outOfSight = (isUnheard && unheard) || (isForgotten && forgotten);
    if (!(outOfSight || mayBeUnfetched(clone, tree, other, answers))) return;
    const colliding = collidingWith(findings, tree, path);
    const isItsBranch = ({ source, branch }: Side): boolean =>
      source !== 'integration' && branch !== null && branch === other.branch;
    if (colliding.some(isItsBranch)) return;
    if (!isUnheard) unfetched.add(idOfSide(other));
    // It may have landed, or go on under another name. If not, the gap shows once that finding ends.
    const mayBeIt = ({ source, holdings }: Side): boolean =>
      source === 'integration' || holdings[0]?.entry.machine === other.machine;
    if (colliding.some(mayBeIt)) return;
    for (const piece of pieces.filter((one) => isIn(tree, one.key) && one.work.files.has(path))) {
      const name = quoted(nameOfPiece(piece));
      const problem = outOfSight
        ? outOfSight(other.member, name)
        : letGo(other.member, name, fetchIn(clone));
      const gap = { ...problem, of: UNFETCHED, with: new Set([piece.key]), paths: [path] };
      gaps.push(isWithdrawn ? withdrawn(other.member, name, fetchIn(clone)) : gap);
    }
  };
  for (const record of clone.engine.history.records) {
    const [a, b] = record.sides;
    if (!a || !b || !isFollowed(record, clone.now)) continue;
    consider(a, b, record);
    consider(b, a, record);
  }
  return { gaps, unfetched };
}

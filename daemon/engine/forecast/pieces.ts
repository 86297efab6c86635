/** Lists a repository's unlanded work: this machine's worktrees, teammates' holders and branches. */

import { groupBy, type NonEmpty } from '../../../shared/collections.js';
import { type Gap, LOCAL, PUSHED } from '../../../shared/gaps.js';
import { LIMITS } from '../../../shared/limits.js';
import { ruleForBranch } from '../../../shared/policy.js';
import { isLive, type RosterEntry } from '../../../shared/roster.js';
import { inert } from '../../../shared/text.js';
import { type Work, workOf } from '../../../shared/work.js';
import {
  isCopyOf,
  withHeldFiles,
  withUnlistedFiles,
  workOfHolders,
} from '../../model/findings/holder-pieces.js';
import { workWithNames } from '../../model/findings/names.js';
import {
  checkedOutIn,
  keyIn,
  keyOfEntry,
  type Piece,
  pushedKey,
} from '../../model/findings/piece.js';
import type { Tree } from '../../model/tree.js';
import type { Branch } from '../../work/branches.js';
import { snapshotOf } from '../../work/snapshot.js';
import type { BranchWork } from '../../work/work.js';
import { lenderGaps, markBorrowed } from './borrowed.js';
import type { CloneReader } from './clone-reader.js';
import {
  behindGaps,
  historyGaps,
  ignoredFileGaps,
  leftOutGap,
  policyGaps,
  singleBranchGaps,
  truncationGaps,
  unansweredIn,
  unfetchedTargetGaps,
  unnameableGaps,
  unreadByOwner,
  worktreeGaps,
} from './gaps.js';
import { type Reading, sharesNames } from './name-reader.js';
import { outdatedGaps } from './outdated.js';
import type { OwnPiece } from './own-piece.js';
import type { Supposed } from './supposed.js';

export interface Listed {
  pieces: Piece[];
  /** Those of work that is not among the pieces. */
  gaps: Gap[];
}

export interface Listing {
  /** Also local branches that no worktree has. Those of a failed trial or a hand-off always count. */
  withLocal?: boolean;
  supposed?: Supposed;
}

/** By the key of their piece. */
type Holders = ReadonlyMap<string, RosterEntry[]>;

/** With its hidden files. */
function comparable({ cache }: CloneReader, read: BranchWork, { names }: Reading): Work {
  const work = cache.once(`comparable ${read.id}`, () => {
    const { files, baseCommit } = read.withHidden ?? read;
    const changes = Array.from(files, ([path, { change }]) => [path, change] as const);
    return workOf(baseCommit, changes, (path) => !read.files.has(path));
  });
  return workWithNames(work, names);
}

function lastActiveOf(entries: RosterEntry[]): number {
  return Math.max(0, ...entries.map(({ info }) => info.lastActiveAt));
}

/** `parked` work is on a branch that the worktree has left. */
type Standing = 'checked-out' | 'supposed' | 'parked';

function ownPiece(
  clone: CloneReader,
  tree: Tree,
  read: BranchWork,
  standing: Standing,
  holders: Holders,
): OwnPiece {
  const { worktree, workspace } = tree;
  const key = keyIn(tree, read.branch);
  const entries = holders.get(key) ?? [];
  const whole = read.withHidden ?? read;
  const isInClone = worktree.checkout.commonDir === clone.tree.worktree.checkout.commonDir;
  const upstream = isInClone ? clone.branches?.upstreams.get(read.branch ?? '') : undefined;
  const reading = clone.engine.names.ofWork(tree, read);
  const scanned = comparable(clone, read, reading);
  const work = standing === 'supposed' ? scanned : withHeldFiles(scanned, entries);
  const isKeyedAlike = reading.names.size === 0 || sharesNames(tree) === sharesNames(clone.tree);
  return {
    key,
    origin: 'worktree',
    member: workspace.identity.member,
    branch: read.branch === null ? null : inert(read.branch),
    target: isInClone ? clone.targetOfOwn(read) : (read.target ?? clone.defaultTarget),
    entries,
    changedAt: lastActiveOf(entries),
    work,
    lineage: whole.lineage,
    snapshots: isInClone && work === scanned && !read.isMidOperation ? whole.snapshots : undefined,
    hasSeveralBases: read.mergeBases > 1,
    unresolved: read.unresolved,
    namesLack: reading.lack ?? (isKeyedAlike ? undefined : 'unshared'),
    asOf: worktree.problem === undefined ? undefined : worktree.scanner.scannedAt,
    gaps: [
      ...(isInClone
        ? historyGaps(clone, read, key, standing === 'parked' ? undefined : tree.root)
        : []),
      ...(read.truncated ? truncationGaps(read.branch, key) : []),
    ],
    read: { work: read, tree },
    ...(standing !== 'parked' && {
      checkout: tree.id,
      upstream: upstream && pushedKey(upstream),
    }),
  };
}

function teammatesPiece(clone: CloneReader, key: string, entries: NonEmpty<RosterEntry>): Piece {
  const [{ machine, info }] = entries;
  const { branch, lineage } = info;
  const { member } = clone.tree.workspace.whereabouts(machine);
  const { work, hasSources, lacksNames } = workOfHolders(entries);
  const isFetched = lineage?.clean && clone.branches?.clone.remote.tips.includes(lineage.head);
  const isCut = entries.some((entry) => entry.info.truncated && !isLive(entry));
  return {
    key,
    origin: 'worktree',
    teammate: machine,
    member,
    branch: branch && inert(branch),
    target: info.target ?? clone.defaultTarget,
    work,
    lineage,
    snapshots: isFetched ? [snapshotOf(lineage.head)] : undefined,
    namesLack: lacksNames || (hasSources && !sharesNames(clone.tree)) ? 'unshared' : undefined,
    entries,
    changedAt: lastActiveOf(entries),
    gaps: [
      ...(isCut ? truncationGaps(branch, key) : []),
      ...(info.unread ? [unreadByOwner(member, key)] : []),
      ...unfetchedTargetGaps(clone, info.target, key),
    ],
  };
}

function worktreePieces(clone: CloneReader, trees: Tree[], { supposed }: Listing): Piece[] {
  const { workspace, repository } = clone.tree;
  const holders = groupBy(workspace.roster.inRepository(repository.id), keyOfEntry);
  const own = trees.flatMap((tree) => {
    const { work, parked } = tree.worktree;
    const others = parked.map((one) => ownPiece(clone, tree, one, 'parked', holders));
    if (tree === supposed?.tree)
      return [ownPiece(clone, tree, supposed.work, 'supposed', holders), ...others];
    return work ? [ownPiece(clone, tree, work, 'checked-out', holders), ...others] : others;
  });
  for (const { key } of own) holders.delete(key);
  const others = Array.from(holders, ([key, entries]) => teammatesPiece(clone, key, entries));
  const teammates = others.filter(({ work }) => work.files.size > 0);
  for (const piece of own)
    piece.gaps.push(...unnameableGaps(piece, teammates), ...ignoredFileGaps(piece, workspace));
  return [...own, ...others];
}

function keyOf({ id, name, isLocal }: Branch): string {
  return isLocal ? LOCAL + inert(name) : pushedKey(id);
}

function branchPiece(clone: CloneReader, branch: Branch, read: OwnPiece['read']): OwnPiece {
  const { work } = read;
  const key = keyOf(branch);
  const isPushedFromHere = [...(clone.branches?.upstreams.values() ?? [])].includes(branch.id);
  const isBot = !branch.isLocal && ruleForBranch(clone.policy.bots, branch.name) !== undefined;
  // A bot's branch blocks nothing, so it is not worth a gap while it is parsed.
  const reading: Reading = isBot
    ? { names: new Map() }
    : clone.engine.names.ofWork(clone.tree, work, `${clone.name} ${key}`);
  return {
    key,
    origin: branch.isLocal ? 'local' : 'pushed',
    member: branch.isLocal ? clone.tree.workspace.identity.member : inert(branch.author),
    branch: inert(branch.name),
    target: clone.targetOfOwn(work),
    isBot,
    isOwn: isPushedFromHere,
    work: comparable(clone, work, reading),
    lineage: work.lineage,
    snapshots: work.snapshots,
    hasSeveralBases: work.mergeBases > 1,
    namesLack: reading.lack,
    entries: [],
    changedAt: branch.committedAt,
    gaps: work.truncated ? truncationGaps(branch.name, key) : [],
    read,
  };
}

/** A worktree stands for no commits that it has reset away, or that it takes for landed. */
function listsCommits({ lineage }: Piece): boolean {
  return lineage?.commits.length !== 0;
}

/** Adds the newest of `branches`, up to the limit. A prompt may wait for the `urgent` ones. */
function addBranches(
  clone: CloneReader,
  to: Listed,
  branches: Branch[],
  urgent?: Set<string>,
): void {
  const { pieces, gaps } = to;
  const counted = branches.filter(({ id }, at) => at < LIMITS.pushedBranches || urgent?.has(id));
  if (counted.length < branches.length) gaps.push(leftOutGap(branches.length - counted.length));
  const namesakes = groupBy(pieces, ({ branch }) => branch);
  const heads = pieces.filter(listsCommits).map(({ lineage }) => lineage?.clean && lineage.head);
  const tips = new Set(heads);
  for (const branch of counted) {
    const key = keyOf(branch);
    const background = !urgent?.has(branch.id);
    const { work, isCurrent } = clone.workOn(branch, background);
    if (!isCurrent) gaps.push({ ...unansweredIn(clone), of: key });
    if (work) gaps.push(...historyGaps(clone, work, key));
    // An upstream whose commits undo each other is still merged with what builds on them.
    const isUndoneUpstream = !background && work?.landed.size === 0 && work.lineage?.commits[0];
    if (!work || (work.files.size === 0 && !isUndoneUpstream)) continue;
    const piece = branchPiece(clone, branch, { work, background });
    const standsForIt = (other: Piece): boolean => listsCommits(other) && isCopyOf(piece, other);
    piece.isCopy = tips.has(branch.commit) || namesakes.get(piece.branch)?.some(standsForIt);
    // A worktree's pushed branch may be listed as that worktree, so it speaks for no other at its commit.
    if (!namesakes.has(piece.branch)) tips.add(branch.commit);
    pieces.push(piece);
  }
}

/** A pushed copy is not compared, so its worktree's piece needs all that it has. */
function completeTeammates(pieces: Piece[]): void {
  const teammates = pieces.filter(({ teammate }) => teammate);
  const copies = pieces.filter(({ isCopy, origin }) => isCopy && origin === 'pushed');
  if (teammates.length === 0 || copies.length === 0) return;
  const own = pieces.flatMap(({ checkout, work }) => (checkout ? [...work.files.values()] : []));
  const hidden = new Set(own.filter((file) => file.hidden).map(({ path }) => path));
  for (const piece of teammates) {
    const pushed = copies.find((copy) => isCopyOf(copy, piece));
    if (pushed) piece.work = withUnlistedFiles(piece, pushed, hidden);
  }
}

export function listPieces(clone: CloneReader, trees: Tree[], listing: Listing): Listed {
  const pieces = worktreePieces(clone, trees, listing);
  const gaps = [
    ...trees.flatMap((tree) => worktreeGaps(tree, checkedOutIn(tree))),
    ...trees.flatMap(({ worktree }) =>
      worktree.readingParked && !worktree.problem ? unansweredIn(clone) : [],
    ),
    ...(clone.areBranchesCurrent ? [] : [{ ...unansweredIn(clone), of: PUSHED }]),
    ...behindGaps(clone, pieces),
    ...policyGaps(clone),
    ...singleBranchGaps(clone),
  ];
  const listed = { pieces, gaps };
  const { pushed = [], local = [], upstreams } = clone.branches ?? {};
  const named = new Set(
    [
      ...clone.trials.flatMap(({ result, sides }) => (result === 'breaks' ? sides : [])),
      ...(clone.engine.loans.of(clone.tree.repository.id) ?? []).flatMap(
        ({ lender }) => lender ?? [],
      ),
    ].map(({ key }) => key),
  );
  addBranches(
    clone,
    listed,
    local.filter((branch) => listing.withLocal || named.has(keyOf(branch))),
  );
  const followed = new Set(
    trees.flatMap(({ worktree }) => upstreams?.get(worktree.work?.branch ?? '') ?? []),
  );
  const counted = pushed.filter(({ id, isRecent }) => isRecent || followed.has(id));
  addBranches(clone, listed, counted, followed);
  completeTeammates(pieces);
  markBorrowed(clone, listed);
  gaps.push(
    ...pieces.flatMap((piece) => [...lenderGaps(piece), ...outdatedGaps(clone, piece, pieces)]),
  );
  return listed;
}

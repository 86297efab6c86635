/** Lists a repository's unlanded work: this machine's worktrees, teammates' holders and branches. */
import { ensure, groupBy } from '../../../shared/collections.js';
import type { RosterEntry } from '../../../shared/roster.js';
import { inert } from '../../../shared/text.js';
import { type Work, workOf } from '../../../shared/work.js';
import type { Branch } from '../../changes/clone-refs.js';
import type { BranchWork } from '../../changes/work.js';
import { isCopyOf, withHeldFiles, workOfHolders } from '../../model/findings/holder-pieces.js';
import { workWithNames } from '../../model/findings/names.js';
import { PENDING, type Piece, pushedKey, worktreeKey } from '../../model/findings/piece.js';
import type { Tree } from '../../model/tree.js';
import type { CloneReader, OwnPiece } from './clone-reader.js';

export interface Listed {
  pieces: Piece[];
  /** Some branches have yet to be read. */
  isReading: boolean;
  /** How many branches are past the limit. */
  leftOut: number;
}

const salted = new WeakMap<object, WeakMap<BranchWork, Work>>();

/** The one place where what this machine has read becomes comparable with a teammate's. */
function saltedWork(clone: CloneReader, read: BranchWork, tree?: Tree): Work {
  const { salter } = clone;
  const work = ensure(
    ensure(salted, salter, () => new WeakMap()),
    read,
    () => {
      const changes = Array.from(read.files, ([path, { change }]) => [path, change] as const);
      return workOf(read.baseCommit, changes, salter.change);
    },
  );
  return workWithNames(work, clone.namesOf(read, tree));
}

function lastActiveOf(entries: RosterEntry[]): number {
  return Math.max(0, ...entries.map(({ info }) => info.lastActiveAt));
}

function worktreePieces(clone: CloneReader, trees: Tree[]): Piece[] {
  const { workspace, repository, worktree } = clone.tree;
  const { machine, member } = workspace.identity;
  const holders = groupBy(workspace.roster.inRepository(repository.id), (entry) =>
    worktreeKey(entry.machine, entry.info.checkout, entry.info.branch),
  );
  const own = trees.flatMap((tree) => {
    const { work: current, parked, checkout } = tree.worktree;
    const upstreams =
      checkout.commonDir === worktree.checkout.commonDir
        ? clone.branches.refs?.upstreams
        : undefined;
    return [...(current ? [current] : []), ...parked].map((work): OwnPiece => {
      const branch = work.branch === null ? null : inert(work.branch);
      const key = worktreeKey(machine, tree.id, branch);
      const entries = holders.get(key) ?? [];
      holders.delete(key);
      const upstream = upstreams?.get(work.branch ?? '');
      const here = work === current && {
        checkout: tree.id,
        upstream: upstream && pushedKey(upstream),
      };
      const found = {
        work: withHeldFiles(saltedWork(clone, work, tree), entries),
        lineage: work.lineage,
        read: { work, tree },
      };
      return {
        key,
        origin: 'worktree',
        member,
        branch,
        entries,
        changedAt: lastActiveOf(entries),
        ...found,
        ...here,
      };
    });
  });
  const others = [...holders].flatMap(([key, entries]): Piece[] => {
    const [first] = entries;
    if (!first) return [];
    const { branch, lineage } = first.info;
    const names = {
      member: workspace.whereabouts(first.machine).member,
      branch: branch && inert(branch),
    };
    const work = workOfHolders(first, entries);
    return [
      {
        key,
        origin: 'worktree',
        isTeammates: true,
        ...names,
        work,
        lineage,
        entries,
        changedAt: lastActiveOf(entries),
      },
    ];
  });
  return [...own, ...others];
}

function branchPiece(
  clone: CloneReader,
  branch: Branch,
  work: BranchWork,
  background: boolean,
): OwnPiece {
  return {
    key: pushedKey(branch.id),
    origin: 'pushed',
    member: inert(branch.author),
    branch: inert(branch.name),
    work: saltedWork(clone, work),
    lineage: work.lineage,
    entries: [],
    changedAt: branch.committedAt,
    read: { work, background },
  };
}

/** `withLocal` adds the local branches that no worktree has, or had while Runi watched. */
export function listPieces(clone: CloneReader, trees: Tree[], { withLocal = false } = {}): Listed {
  const { branches } = clone;
  const listed: Listed = {
    pieces: worktreePieces(clone, trees),
    isReading: branches.isReading,
    leftOut: 0,
  };
  const add = (all: Branch[], urgent: Set<string>, finish: (piece: OwnPiece) => OwnPiece): void => {
    const read = branches.workOn(all, urgent);
    const before = groupBy(listed.pieces, ({ branch }) => branch);
    const tips = new Set(
      listed.pieces.flatMap(({ lineage }) => (lineage?.clean ? lineage.head : [])),
    );
    listed.leftOut += all.length - read.length;
    for (const { branch, work } of read) {
      listed.isReading ||= work === PENDING;
      if (work === PENDING || !work?.files.size) continue;
      const piece = finish(branchPiece(clone, branch, work, !urgent.has(branch.id)));
      piece.isCopy =
        tips.has(branch.commit) ||
        before.get(piece.branch)?.some((other) => isCopyOf(piece, other));
      tips.add(branch.commit);
      listed.pieces.push(piece);
    }
  };
  const { pushed = [], local = [], upstreams } = branches.refs ?? {};
  if (withLocal) {
    const { member } = clone.tree.workspace.identity;
    add(local, new Set(), (piece) => ({
      ...piece,
      key: `local:${piece.branch}`,
      origin: 'local',
      member,
    }));
  }
  const followed = new Set(
    trees.flatMap(({ worktree }) => upstreams?.get(worktree.work?.branch ?? '') ?? []),
  );
  add(
    pushed.filter(({ id, isRecent }) => isRecent || followed.has(id)),
    followed,
    (piece) => piece,
  );
  return listed;
}

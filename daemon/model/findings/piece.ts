/** The pieces of unlanded work in one repository, and what a clone can find out about them. */

import { ensure } from '../../../shared/collections.js';
import type { Facts } from '../../../shared/detectors/detector.js';
import { type Gap, PUSHED } from '../../../shared/gaps.js';
import { shortHash } from '../../../shared/node/ids.js';
import type { Policy } from '../../../shared/policy.js';
import type { Lineage, SharedBase } from '../../../shared/presence.js';
import type { RosterEntry } from '../../../shared/roster.js';
import { inert } from '../../../shared/text.js';
import type { Trial } from '../../../shared/trials.js';
import type { Work, WorkFile } from '../../../shared/work.js';
import type { Conflict } from '../../git/merge-tree.js';
import type { Cache } from '../../platform/cache.js';
import type { AgainstIntegration } from '../../work/against-integration.js';
import type { Mishap } from '../../work/mishaps/mishap.js';
import type { Snapshot } from '../../work/snapshot.js';
import type { Tree } from '../tree.js';

export interface Piece {
  key: string;
  /** `local` is a branch that is checked out nowhere, and that only a plan counts. */
  origin: 'worktree' | 'pushed' | 'local' | 'integration';
  member: string;
  branch: string | null;
  /** The integration branch that it is aimed at. Undefined where the clone has none. */
  target: string | undefined;
  /** A pushed branch that only a bot works on. */
  isBot?: boolean;
  /** A pushed branch that a local one is pushed to. */
  isOwn?: boolean;
  work: Work;
  lineage: Lineage | undefined;
  /** Its holders: live sessions, and unmerged work for the files that they do not hold. */
  entries: RosterEntry[];
  /** The machine whose word is all that is known of it, if it is a teammate's. */
  teammate?: string;
  /** What git can merge, if all of it is in the reader's clone. */
  snapshots?: Snapshot[] | undefined;
  /** What is not known of it. */
  gaps: Gap[];
  /** Why its names are missing or old, if they are. */
  namesLack?: NamesLack | undefined;
  /** For a worktree that cannot be read just now: when it last was. */
  asOf?: number | undefined;
  /** Files with conflicts that git has left in them. */
  unresolved?: string[] | undefined;
  hasSeveralBases?: boolean;
  /** For the branch that is checked out in a worktree of this machine: that worktree's id. */
  checkout?: string | undefined;
  /** The key of the pushed branch that it follows. */
  upstream?: string | undefined;
  /** Set on a pushed branch that a worktree has too: it counts only for those that follow it. */
  isCopy?: boolean;
  /** When it last changed. */
  changedAt: number;
  borrowed?: Borrowed | undefined;
}

/** The work that a piece builds on by a hand-off. From `member` on, it is known only for this machine's pieces. */
export interface Borrowed {
  key: string;
  branch: string | null;
  /** That key, and those of the work that the lender has borrowed in turn. */
  below?: string[];
  member?: string;
  /** The commit up to which the piece is that work. */
  base?: string;
  state?: 'current' | 'changed' | 'gone' | 'unknown';
  /** For work that is gone and has not landed: a branch that has its commit, as after a merge. */
  keptOn?: string | undefined;
  /** Some of its changed files did not travel. */
  isPartial?: boolean;
}

/** The key of borrowed work that the piece has whole and as it is now, and so stands for in a trial. */
export function keyOfWholeLoan({ borrowed }: Piece): string | undefined {
  return borrowed?.state === 'current' && !borrowed.isPartial ? borrowed.key : undefined;
}

export interface Since extends Pick<SharedBase, 'depth' | 'hasBase'> {
  work: Work;
  namesLack?: NamesLack | undefined;
}

export type NamesLack = 'reading' | 'failed' | 'too-large' | 'unshared';

/** Stands for an answer that git is still being asked for, or has failed to give. */
export const PENDING = Symbol('pending');
export type Asked<Answer> = Answer | undefined | typeof PENDING;

/** Answers at once from what has been read, and has the rest read. Undefined: it cannot tell. */
export interface CloneFacts {
  /** The name of the default integration branch. */
  readonly defaultTarget: string | undefined;
  readonly policy: Policy;
  /** This machine's, the newest first. */
  readonly trials: readonly Trial[];
  /** Undefined where the clone lacks it. */
  targetOf(
    piece: Piece,
  ): (Pick<Piece, 'member' | 'branch' | 'changedAt'> & { head: string }) | undefined;
  /** Names all that a comparison depends on besides the two pieces of work. */
  readonly id: string;
  /** Another one whenever `isSame` may answer otherwise. */
  readonly answersId: number;
  /** Names the clone, and never changes. */
  readonly name: string;
  readonly now: number;
  readonly cache: Pick<Cache, 'get' | 'set' | 'once' | 'delete'>;
  /** How the clone's settings have git merge. */
  readonly merging: { followsRenames: boolean; stopsAtMovedDirectories: boolean };
  /** The names that the integration branch has changed since the base of a piece. */
  withNames(piece: Piece, against: AgainstIntegration): { work: Work; lack: NamesLack | undefined };
  /** Where git stops when it merges any of the first snapshots with any of the second, or both in turn `into` a commit. */
  merge(
    pieces: [Piece, Piece],
    snapshots: [Snapshot[], Snapshot[]],
    into?: string,
  ): Asked<Conflict[]>;
  /** Whether a teammate's token stands for `hash`. Undefined until they have said. */
  isSame(teammate: string, token: string, hash: string): boolean | undefined;
  against(piece: Piece): Asked<AgainstIntegration>;
  since(piece: Piece, commit: string): Asked<Since>;
  baseDiff(...sides: Parameters<Facts['baseDiff']>): Asked<ReturnType<Facts['baseDiff']>>;
  /** What a worktree here has lost, or has put in the wrong place. */
  mishaps(piece: Piece, others: Piece[]): Asked<Mishap[]>;
  /** Whether a commit is on the integration branch. */
  hasLanded(commit: string | undefined): boolean;
  /** Among the commits of the integration branch. */
  isAncestor(older: string | undefined, newer: string | undefined): boolean;
}

function worktreeKey(machine: string, checkout: string, branch: string | null): string {
  return `${machine}/${checkout}/${branch ?? ''}`;
}

export function checkoutInKey(key: string): string | undefined {
  return key.split('/')[1];
}

/** Whether `piece` is in the worktree that the named work was in, on whichever branch. */
export function isInWorktreeOf(
  piece: Piece,
  { key, branch }: { key: string; branch: string | null },
): boolean {
  return piece.key.startsWith(key.slice(0, key.length - (branch?.length ?? 0)));
}

/** A worktree or a local branch here, and neither a teammate's nor a remote's. */
export function isOfThisMachine({ teammate, origin }: Piece): boolean {
  return !teammate && origin !== 'pushed';
}

/** The key of the piece that a holder has a part of. */
export function keyOfEntry({ machine, info }: RosterEntry): string {
  return worktreeKey(machine, info.checkout, info.branch);
}

export function nameOfPiece({ branch, entries }: Piece): string {
  return branch ?? entries[0]?.info.id ?? '(detached)';
}

export function pushedKey(id: string): string {
  return PUSHED + id;
}

/** The unlanded commits that both have, children first. */
export function sharedCommits(a: Piece, b: Piece): string[] {
  return a.lineage?.commits.filter((commit) => b.lineage?.commits.includes(commit)) ?? [];
}

/** Whether all of `piece` is in the history of `other`. */
export function isContainedIn({ lineage }: Piece, other: Piece): boolean {
  const head = lineage?.clean ? lineage.commits[0] : undefined;
  return head !== undefined && (other.lineage?.commits.includes(head) ?? false);
}

export function keyIn({ id, workspace }: Tree, branch: string | null): string {
  return worktreeKey(workspace.identity.machine, id, branch === null ? null : inert(branch));
}

/** The key of the work that is checked out in a worktree. */
export function checkedOutIn(tree: Tree): string {
  return keyIn(tree, tree.worktree.work?.branch ?? null);
}

export function sideOfWorktree(tree: Tree): { key: string; hasChanges: boolean } {
  const { work } = tree.worktree;
  return { key: checkedOutIn(tree), hasChanges: Boolean((work?.withHidden ?? work)?.files.size) };
}

/** Undefined also while git is being asked. */
export function knownAgainst(clone: CloneFacts, piece: Piece): AgainstIntegration | undefined {
  const against = piece.origin === 'integration' ? undefined : clone.against(piece);
  return against === PENDING ? undefined : against;
}

/** Without what this clone knows to have landed. */
export function unlandedOf(clone: CloneFacts, piece: Piece): Work {
  return knownAgainst(clone, piece)?.unlanded ?? piece.work;
}

/** Whether it has anything left to land. The local copy of an integration branch is where work lands. */
export function isUnlanded(clone: CloneFacts, piece: Piece): boolean {
  const isTarget = piece.lineage?.clean && piece.lineage.head === clone.targetOf(piece)?.head;
  return !piece.isCopy && !isTarget && unlandedOf(clone, piece).files.size > 0;
}

/** By its key or else by its branch, since a worktree's work can come to be known only as pushed, and the other way round. */
export function pieceFor(
  pieces: Piece[],
  { key, branch }: { key: string; branch: string | null },
): Piece | undefined {
  const isNamesake = (piece: Piece): boolean =>
    branch !== null && piece.branch === branch && piece.target !== branch;
  return pieces.find((piece) => piece.key === key) ?? pieces.find(isNamesake);
}

const contentIds = new WeakMap<Work, string>();

/** The same for as long as its files are, also when they are committed. */
export function versionOf({ work, snapshots = [] }: Piece): string {
  const files = [...work.files.values()];
  const isUnread = ({ change }: WorkFile): boolean => !change?.digest && change?.kind !== 'deleted';
  const [disk] = snapshots;
  const isOffDisk = ({ path, change }: WorkFile): boolean =>
    disk?.files.has(path) === true && disk.files.get(path)?.after?.blob !== change?.digest;
  // The changes then do not say all of what is on the disk.
  if (disk && files.some((file) => isUnread(file) || isOffDisk(file))) return disk.id;
  const contents = (): string[] =>
    files.map(({ path, change }) => `${path}\0${change?.digest}`).sort();
  return ensure(contentIds, work, () => shortHash([work.base, ...contents()].join('\0')));
}

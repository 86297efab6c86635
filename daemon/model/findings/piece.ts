/** The pieces of unlanded work in one repository, and what a clone can find out about them. */
import type { Facts } from '../../../shared/detectors/detector.js';
import type { Lineage, SharedBase } from '../../../shared/presence.js';
import type { RosterEntry } from '../../../shared/roster.js';
import type { Work } from '../../../shared/work.js';
import type { AgainstIntegration } from '../../changes/against-integration.js';

export interface Piece {
  key: string;
  /** `local` is a branch that is checked out nowhere, and that only a plan counts. */
  origin: 'worktree' | 'pushed' | 'local' | 'integration';
  member: string;
  branch: string | null;
  work: Work;
  lineage: Lineage | undefined;
  /** Its holders: live sessions, and unmerged work for the files that they do not hold. */
  entries: RosterEntry[];
  /** It is known only from what another machine says. */
  isTeammates?: boolean;
  /** For the branch that is checked out in a worktree of this machine: that worktree's id. */
  checkout?: string | undefined;
  /** The key of the pushed branch that it follows. */
  upstream?: string | undefined;
  /** Set on a pushed branch that a worktree has too: it counts only for those that follow it. */
  isCopy?: boolean;
  /** When it last changed. */
  changedAt: number;
}

export interface Since extends Pick<SharedBase, 'depth' | 'hasBase'> {
  work: Work;
}

/** Stands for an answer that git is still being asked for. */
export const PENDING = Symbol('pending');
export type Asked<Answer> = Answer | undefined | typeof PENDING;

/** Answers at once from what has been read, and has the rest read. Undefined: it cannot tell. */
export interface CloneFacts {
  /** Undefined in a repository that has no integration branch. */
  readonly integration:
    | (Pick<Piece, 'key' | 'member' | 'branch' | 'changedAt'> & { head: string })
    | undefined;
  /** Is replaced when a fetch may have changed an answer. */
  readonly edition: object;
  against(piece: Piece): Asked<AgainstIntegration>;
  since(piece: Piece, commit: string): Asked<Since>;
  bridge(...sides: Parameters<Facts['bridge']>): Asked<ReturnType<Facts['bridge']>>;
  /** The files that a worktree here takes back from the integration branch without an edit. */
  undone(piece: Piece): Asked<string[]>;
  /** Whether a commit is on the integration branch. */
  hasLanded(commit: string | undefined): boolean;
  /** Among the commits of the integration branch. */
  isAncestor(older: string | undefined, newer: string | undefined): boolean;
  salted(hash: string): string;
}

export const INTEGRATION = 'integration';

export function worktreeKey(machine: string, checkout: string, branch: string | null): string {
  return `${machine}/${checkout}/${branch ?? ''}`;
}

export function pushedKey(id: string): string {
  return `pushed:${id}`;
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

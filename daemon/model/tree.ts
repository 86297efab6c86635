import type { Repository } from '../../shared/protocol.js';
import type { Problem } from '../../shared/status.js';
import type { Clone } from '../git/identity.js';
import type { Workspace } from '../team/workspace.js';
import type { Worktree } from '../worktree/open.js';

export interface Tracked {
  readonly repository: Repository;
  readonly workspace: Workspace;
}

/** A workspace's entry for a clone, and what this machine has made of it. */
export interface Listing extends Tracked {
  /** `dropped`: it was shared, and no workspace has an entry any longer. */
  readonly answer: 'shared' | 'kept-local' | 'offered' | 'dropped';
  /** The one that shares it. */
  readonly command: string;
}

/** A watched worktree of a tracked repository. */
export interface Tree extends Tracked {
  readonly root: string;
  /** Stands for the worktree on the wire, where its path may not go. */
  readonly id: string;
  readonly label: string;
  readonly worktree: Worktree;
  readonly clone: Clone;
  /** The checkouts beside and inside it where work goes unseen, as of the last status or check there. */
  readonly unseenCheckouts?: Problem[];
}

/** The repository that a call is about. */
export interface Scope extends Tracked {
  /** The worktree whose rules apply. None if this machine has no clone of the repository. */
  tree: Tree | undefined;
  /** Relative to the worktree's root. */
  directory: string;
  /** It was asked for by its id, so the reader may be anywhere. */
  isNamed?: true;
}

/** A file that a tool names. */
export interface Target {
  root: string;
  path: string;
}

/** The keys under which the owner's switches for this worktree's repository are kept. */
export function sharingKeys(tree: Tree): string[] {
  return [tree.clone.commonDir, tree.repository.id];
}

export function targetsIn({ root }: { root: string }, ...paths: (string | undefined)[]): Target[] {
  return paths.filter((path) => path !== undefined).map((path) => ({ root, path }));
}

/** `git worktree move`, by the worktree's roots. */
export interface Move {
  from: string;
  to: string;
}

export function afterMove<T extends object>(one: T, { from, to }: Move): T {
  return 'root' in one && one.root === from ? { ...one, root: to } : one;
}

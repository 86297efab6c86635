import type { WatcherHealth } from '../../shared/local-api.js';
import type { Checkout } from '../git/checkout.js';
import type { Privacy } from '../privacy/privacy.js';
import type { Readers } from '../work/readers.js';
import type { BranchWork, UnlandedFile } from '../work/work.js';

export type { BranchWork, UnlandedFile };

/** A change of content that somebody made, as opposed to one that arrived through git. */
export interface Edit {
  path: string;
  /** It happened between these times: one instant where the file's own time can be believed. */
  from: number;
  to: number;
  /** There is no reflog to tell an edit from an arrival. */
  uncertain: boolean;
}

/** Why a path is no longer unlanded here. `switched` work is still on the branch that was left. */
export type Departure = 'reverted' | 'landed' | 'stashed' | 'switched' | 'hidden';

export interface Vanishing {
  how: 'stashed' | 'reverted';
  /** By the file's own time or, for one that is gone, its folder's. */
  at: number;
}

export interface Scan {
  /** Bounds on when what this scan found happened: the scan before began, and this one ended. */
  from: number;
  to: number;
  /** Only paths that are now unlanded. A first scan has those modified since `watchedSince`. */
  edits: Edit[];
  /** A `switched` path can be unlanded still, where the new branch has a change of its own to it. */
  departed: Map<string, Departure>;
  /** Edits that were taken out of the tree, also where the file's committed changes remain. */
  vanished: Map<string, Vanishing>;
  /** Changed by commits that were made here, on a branch that has been left since. */
  committedElsewhere: string[];
  switched?: { from: string | null; to: string | null };
}

/** `missing` turns into one of the others within a moment. */
export type Location = 'here' | 'missing' | 'removed' | { movedTo: Checkout };

export interface WorktreeEvents {
  /** After each scan that found a difference, a change of rules included, and after the first. */
  scanned(scan: Scan): void;
  /** The worktree was removed, or else moved. */
  gone(): void;
  /** The clone's remotes or its list of linked worktrees may have changed. */
  cloneChanged(): void;
}

export interface Worktree {
  readonly checkout: Checkout;
  /** For reading other commits through this worktree. */
  readonly readers: Readers;
  /** Undefined until the first scan. Without files while a rule file is unreadable. */
  readonly work: BranchWork | undefined;
  /** Committed, unlanded work on branches that were checked out here and no longer are anywhere. */
  readonly parked: readonly BranchWork[];
  readonly privacy: Privacy;
  /** Names the ignore rules under which `work` was read. */
  readonly rules: string | undefined;
  /** Why `work` may be out of date or incomplete, if it may. */
  readonly problem: string | undefined;
  /** Another one whenever any of the above is. */
  readonly state: string;
  /** When all of it was last read. */
  readonly scannedAt: number | undefined;
  /** Resolves after a scan that began after the call, of `paths` alone if given. Never rejects. */
  refresh(paths?: string[]): Promise<void>;
  /** Looks up ahead of an edit what its scan will need, which leaves that scan one git process. */
  prepare(paths: string[]): void;
  /** Resolves when the scans now running or due are done. Undefined when there are none. */
  settling(): Promise<void> | undefined;
  /** Adds a branch to `parked`, for the work of a linked worktree that was removed. */
  park(branch: string): void;
  setBase(branch: string | undefined): void;
  /** The time, to the second, of the newest unlanded commit that changed the file. */
  lastCommittedAt(path: string): number | undefined;
  /** The unlanded files whose content is not HEAD's, and so would go with the worktree. */
  uncommitted(): string[];
  whereabouts(): Location;

  health(): WatcherHealth;
  /** With `forget`, also deletes what it remembers across restarts. */
  close(options?: { forget: boolean }): Promise<void>;
}

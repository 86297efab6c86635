import type { Logger } from 'pino';
import type { Home } from '../../shared/node/home.js';
import type { Problem } from '../../shared/status.js';
import type { Checkout } from '../git/locate.js';
import type { PushedHeads } from '../git/pushed-heads.js';
import type { Cache } from '../platform/cache.js';
import type { Clock } from '../platform/clock.js';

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
  /** The commit of the stash that has it. */
  stash?: string | undefined;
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
  /** By their short ids: the stash that a pop takes, and those that have left the clone's list since the scan before. */
  newestStash?: string | undefined;
  droppedStashes: string[];
  /** Changed by commits that were made here, on a branch that has been left since. */
  committedElsewhere: string[];
  switched?: { from: string | null; to: string | null };
  /** HEAD has named its branch since this time at the latest. */
  switchedBy: number;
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

export interface WorktreeOptions {
  checkout: Checkout;
  clock: Clock;
  cache: Cache;
  home: Home;
  pushedHeads?: PushedHeads;
  /** Whose way of watching to use, if not this system's. */
  system?: NodeJS.Platform;
  log: Logger;
  /** The integration branch, where the user chose one. */
  base: string | undefined;
  watchedSince: number;
  /** By an earlier daemon, or before it was moved or untracked. */
  wasWatched?: boolean;
  events: WorktreeEvents;
  report: (problem: Problem) => void;
}

/** What `runi sync --json` gives. */

import type { Problem } from './status.js';
import type { TrialAnswer } from './trials.js';

export interface Settled {
  path: string;
  how: 'both-added' | 'imports' | 'by-key' | 'regenerated';
}

/** One place where both sides changed the base. */
export interface ConflictHunk {
  /** Of your version. */
  line: number;
  base: string;
  yours: string;
  theirs: string;
}

export interface SyncConflict {
  path: string;
  /** git's word for it, such as `contents` or `modify/delete`. */
  reason: string;
  /** The first few. None for a file that has no lines. */
  hunks: ConflictHunk[];
  /** Where the other side has changed it. */
  deletedBy?: 'you' | 'them' | undefined;
  /** The other side's task, or the subject of its last commit to the file. */
  theirTask?: string;
}

export type SyncMethod = 'rebase' | 'merge';

export interface SyncAnswer {
  result: 'synced' | 'up-to-date' | 'conflicts' | 'refused' | 'undone';
  onto: string | null;
  how?: SyncMethod | 'fast-forward';
  settled: Settled[];
  conflicts: SyncConflict[];
  /** The conflicts are in the files, and wait for `--continue`. */
  editing?: true;
  dryRun?: true;
  /** For `refused`. */
  cause?: Problem;
  trial?: TrialAnswer;
  /** What is left for the user to know or to do. */
  notes: string[];
}

/** What a sync would do about one side, as far as that can be told without running it. */
export interface SyncPreview {
  command: string;
  settled: Settled[];
  /** The files that it would stop on. Hidden ones are only counted. */
  conflicts: string[];
  hidden?: number;
  /** One of them that git does not track here, for which it refuses. */
  untracked?: string | undefined;
}

/** In a worktree's git directory: a sync's own folder, and the file that is there while its files are halfway. */
export const SYNC_FOLDER = 'runi-sync';
export const SYNC_UNDER_WAY = 'RUNI_SYNC';

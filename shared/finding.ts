/** What a detector found between two pieces of work. Every answer of Runi's is made from these. */
import type { Grade, LineSpan } from './overlap-kinds.js';
import type { Holding } from './roster.js';
import type { Source, WorkFile } from './work.js';

export interface Side {
  /** Names the piece of work: a branch in one worktree, a pushed branch or the integration branch. */
  work: string;
  /** `session` if a live session holds the file. */
  source: Source;
  /** For a pushed branch or the integration branch, the author of its last commit. */
  member: string;
  branch: string | null;
  path: string;
  /** As numbered in this side's copy. */
  lines?: LineSpan[] | undefined;
  file: WorkFile;
  /** The live sessions that hold the file, or else its unmerged work. None for a ref. */
  holdings: Holding[];
  /** A ref's commit, or a worktree's HEAD. */
  head?: string | undefined;
}

export interface Finding extends Omit<Grade, 'lines'> {
  /** From the detector, the two pieces of work and their paths: it outlasts grades and sessions. */
  id: string;
  sides: [Side, Side];
}

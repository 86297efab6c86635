/** A trial builds a merge with the project's own command. These are its answer, and what is kept of it. */

import { z } from 'zod';
import { LIMITS } from './limits.js';
import type { Problem } from './status.js';

export type TrialResult = 'passes' | 'breaks' | 'fails-alone' | 'conflicts' | 'unknown';

/** What `runi try --json` gives. */
export interface TrialAnswer {
  result: TrialResult;
  /** The target, and then the other work. */
  with: string[];
  /** What this worktree breaks or conflicts with, or what fails alone. */
  against?: string;
  /** Where that has the target's name, and is a worktree's own work: its folder. */
  worktree?: string | undefined;
  /** For `breaks`: all that it takes, which need not include this worktree. */
  between?: string[];
  /** No command had to run. */
  cached: boolean;
  /** It failed once, and then passed. */
  flaky?: true;
  /** The end of the log, and the file that has all of it. */
  output?: string;
  log?: string;
  /** For `conflicts`: how many files git stops on. */
  files?: number;
  problems: Problem[];
}

/** A piece of work, as it was at some time. */
const workVersionSchema = z.object({
  key: z.string(),
  branch: z.string().nullable(),
  version: z.string(),
  /** Where it was taken from a remote's branch: that commit. */
  pushed: z.string().optional(),
});
export type WorkVersion = z.infer<typeof workVersionSchema>;

/** `leftOut` counts the changed files that did not travel. */
export const lenderSchema = workVersionSchema.extend({
  member: z.string(),
  leftOut: z.int().optional(),
});

export const verdictSchema = z.object({
  result: z.enum(['passes', 'breaks', 'fails-alone', 'conflicts']),
  /** All that passed together, or the fewest that fail. One side alone breaks with its target, and with none the target fails. */
  sides: z.array(workVersionSchema),
  /** The target's commit. */
  target: z.string(),
  /** A hash of the command. */
  command: z.string(),
  /** It is not the project's own, and so may check less. */
  isTyped: z.boolean().optional(),
  output: z.string().max(LIMITS.trialOutputLength).optional(),
});
export type Verdict = z.infer<typeof verdictSchema>;

/** For each side of a failure: which of its files a later pass had otherwise. */
const mendSchema = z.array(z.union([z.enum(['same', 'gone']), z.array(z.string())]));
export type Mend = z.infer<typeof mendSchema>;

export const trialSchema = verdictSchema.extend({
  at: z.number(),
  /** For each side: the file under which a failure is listed. */
  paths: z.array(z.string()),
  /** For each side of a failure: the digests of its changed files, by path. */
  files: z.array(z.record(z.string(), z.string())).optional(),
  /** It had only what is pushed of a side that has more. */
  isPartial: z.boolean().optional(),
  /** Set once later files have passed, so that the failure counts only if these come back. */
  mend: mendSchema.optional(),
  /** When a mend was undone. No earlier pass has seen that. */
  backAt: z.number().optional(),
});
export type Trial = z.infer<typeof trialSchema>;

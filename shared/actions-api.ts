/** The daemon's methods for `runi try` and `runi sync`, which run in the caller's own process. */

import { z } from 'zod';
import type { Policy } from './policy.js';
import type { Problem } from './status.js';
import { lenderSchema, verdictSchema, type WorkVersion } from './trials.js';

const here = z.object({ cwd: z.string() });
const caller = z.object({ sessionHint: z.string().optional(), pid: z.int().optional() }).optional();

export const actionSchemas = {
  /** This worktree, and then each of `with`: a session's id or a branch's name. */
  trialSides: here.extend({ with: z.array(z.string()) }),
  /** For each target, the steps of the plan that git merges and that no trial has moved. */
  planSides: here.extend({ isTyped: z.boolean() }),
  tried: here.extend({ verdict: verdictSchema }),
  /** Those of `paths` that no rule hides. */
  visible: here.extend({ paths: z.array(z.string()) }),
  syncSides: here.extend({ caller, onto: z.string().optional() }),
  /** From the commit `base` on, the branch builds on the work of `lender` or, without one, on nobody's. */
  borrowed: here.extend({
    base: z.string(),
    lender: lenderSchema.optional(),
    alsoOwn: z.array(z.string()).optional(),
  }),
  /** Adds a commit to the `alsoOwn` of what is borrowed up to `base`. */
  alsoOwn: here.extend({ base: z.string(), commit: z.string() }),
};

/** A piece of work as a commit, uncommitted changes included. */
export interface WorkCommit extends WorkVersion {
  name: string;
  commit: string;
  /** The work before its target was merged in, where `commit` is that merge. */
  alone?: string;
  /** Without its uncommitted changes. */
  head: string;
  /** The folder of objects that has its history, and the one that has its uncommitted changes for a few seconds. */
  objects: string;
  snapshots?: string;
  /** Changed files under `root` that the daemon, which runs no filter, has only stand-ins for. */
  unstored: string[];
  /** A worktree or a local branch of this machine. */
  isOwn: boolean;
  root?: string;
  /** The key of the work that it has borrowed. */
  borrowedFrom?: string;
}

export interface Place {
  root: string;
  gitDir: string;
  commonDir: string;
  /** Of the repository on this machine, this one included. */
  worktrees: string[];
  /** `pushed` is the remote's copy, where the local one counts in its place. */
  target: { name: string; commit: string; pushed?: string | undefined };
  policy: Policy;
  problems: Problem[];
}

export interface TrialSides extends Place {
  sides: WorkCommit[];
  /** Why some of the work that was asked for is not among them. */
  outOfReach?: Problem;
  /** In a plan: only the sides of an earlier break, which no pass of more sides clears. */
  isRetry?: boolean;
  /** Some of them have failed a trial, which what other builds have left must not undo. */
  hasFailed?: boolean;
}

export interface Lender extends WorkCommit {
  member: string;
  task?: string;
  /** Whom to tell: a session's id, or `branch:NAME`. */
  address?: string;
  /** A teammate's uncommitted or unpushed changes to `commit`, deflated and in base64. */
  patch?: string;
  /** How many of its changed files do not travel. */
  leftOut: number;
  /** Commits that it has since amended or rebased away. */
  replaced: string[];
}

export interface SyncSides extends Place {
  /** The remote's branch that this one follows, or that only has its name. */
  upstream?: { name: string; commit: string; isFollowed: boolean };
  /** The remote's copy of the target, off which a force-push may have taken commits. */
  remoteTarget?: { name: string; commit: string } | undefined;

  /** The branch that was borrowed from, where its work is no more. */
  goneLender?: string | undefined;
  /** The commit up to which the branch is borrowed work. */
  borrowedUpTo?: string;
  /** Commits of the changes in that work which this branch had made too. */
  alsoOwn?: string[] | undefined;
  /** That work is to be taken out, and may yet land. */
  mayStillLand?: boolean;
  /** The work to build on: the one asked for, or else the borrowed one, while it has not landed. */
  lender?: Lender;
  /** Why the sync must not go on. */
  refusal?: Problem;
}

export interface ActionResults {
  trialSides: TrialSides;
  planSides: { targets: TrialSides[] };
  tried: { problems: Problem[] };
  visible: { paths: string[] };
  syncSides: SyncSides;
  borrowed: object;
  alsoOwn: object;
}

/** What a check rests on, besides its findings. */
export interface CheckEvidence {
  /** The work with which this worktree, as it is now, was built and passed: its target first. */
  built?: string[];
  /** Some of that was by a command given with `--run`, which may check less than the project's own. */
  builtByTyped?: true;
  /** As it is now, it has failed a trial with no other work to blame. */
  failsAlone?: true;
  /** Whose unlanded work the branch carries. */
  borrowed?: { member: string; branch: string | null };
}

/** What `runi plan --json` gives. */

import type { ShownPath } from './paths.js';
import type { FindingStatus, Problem, RelayState } from './status.js';
import type { TrialResult } from './trials.js';
import type { Source } from './work.js';

export interface PlanConflict {
  /** An earlier step, or the integration branch. */
  branch: string | null;
  member: string;
  paths: ShownPath[];
  /** Where it would not build: what to change. The step is the first side. */
  findings?: FindingStatus[];
}

/** A trial has found that the step does not build with an earlier one, or with the integration branch. */
export interface PlanBreak {
  branch: string | null;
  member: string;
  /** The end of the log, if the trial ran on this machine. */
  output?: string;
}

export interface PlanStep {
  member: string;
  branch: string | null;
  /** For a detached HEAD: the name of its folder. */
  worktree?: string;
  /** The integration branch that it is aimed at. */
  target: string | null;
  bot?: true;
  /** It has a routine conflict, which keeps no step from being clean. */
  needsSync?: true;
  source: Source;
  own?: true;
  /** It merges with no conflict after the clean steps before it. */
  clean: boolean;
  /** No conflict is known, and one of `problems` may hide one. */
  unknown?: true;
  /** What it must be rebased over. */
  conflicts: PlanConflict[];
  /** Files that it shares with an earlier step, and that Runi cannot compare. */
  uncompared?: PlanConflict[];
  breaks?: PlanBreak[];
  /** What a trial of it as it is now has found, and when. It `passes` along with the clean steps before it. */
  tried?: TrialResult;
  triedAt?: string;
  /** The most that its verdict rests on. */
  restsOn: 'lines' | 'names' | 'trial';
  changedAt: string;
  /** The earlier step whose work it contains. */
  stackedOn?: string | null;
}

export interface Plan {
  /** The default integration branch. */
  base: string | null;
  /** By target. In each the clean steps come first, and bots' branches last. */
  order: PlanStep[];
  /** False where the search was cut short, so that a larger clean set may exist. */
  exact: boolean;
  /** How many questions Runi is still reading the answers to. */
  reading?: number;
  /** With `--try`: how often the command has run. */
  builds?: number;
  relay: RelayState;
  problems: Problem[];
}

/** What `runi plan --json` gives. */

import type { ShownPath } from './paths.js';
import type { FindingStatus, Problem, RelayState } from './status.js';
import type { TrialResult } from './trials.js';
import type { Source } from './work.js';

export interface StepName {
  member: string;
  branch: string | null;
  /** For a detached HEAD: its folder, with as many parents as tell it from this machine's others. */
  worktree?: string;
}

/** Another step, or the target. */
export interface OtherStep extends StepName {
  /** Its place among the steps of one target, from 0. Absent for the target itself. */
  step?: number;
}

export interface PlanConflict extends OtherStep {
  /**
   * Without it, a rebase is called for. `edit`: the step has all of its target already, or a number has to
   * change. `mend`: the fault is in the step's own history.
   */
  instead?: 'edit' | 'mend';
  paths: ShownPath[];
  /** What to change, where git would not stop. The step is the first side. */
  findings?: FindingStatus[];
}

/** A trial has found that the step does not build with an earlier one, or with the integration branch. */
export interface PlanBreak extends OtherStep {
  /** The end of the log, if the trial ran on this machine. */
  output?: string;
}

export interface PlanStep extends StepName {
  /** The integration branch that it is aimed at. */
  target: string | null;
  bot?: true;
  /** It has a routine conflict, which keeps no step from being clean, or the work that it has borrowed has moved on. */
  needsSync?: true;
  /** It carries borrowed work, and so needs a sync once that has landed. */
  borrows?: true;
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
  /** The later steps that were in its pass. It may fail without them. */
  passedWith?: OtherStep[];
  /** Where it fails alone: the end of the log. */
  output?: string;
  /** The most that its verdict rests on. */
  restsOn: 'paths' | 'lines' | 'names' | 'trial';
  changedAt: string;
  /** The branch of the earlier step whose work it contains, and that step's place. */
  stackedOn?: string | null;
  stackedOnStep?: number;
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

/** When a step has to be synced, if it has. */
export function syncMarkOf({ needsSync, borrows }: PlanStep): string | undefined {
  if (needsSync) return 'needs a sync';
  return borrows && 'to sync once that has landed';
}

/** Whether a rebase, and not only an edit, is called for. */
export function needsRebase({ conflicts }: PlanStep): boolean {
  return conflicts.some(({ instead }) => !instead);
}

/** What a step has to do, before the name of the other. */
export function actionOn({ instead }: PlanConflict): string {
  if (instead === 'mend') return 'mend before it lands in';
  return instead ? 'edit to fit' : 'rebase over';
}

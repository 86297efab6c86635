/** What `runi plan --json` gives. */
import type { ShownPath } from './paths.js';
import type { Problem, RelayState } from './status.js';
import type { Source } from './work.js';

export interface PlanConflict {
  /** An earlier step, or the integration branch. */
  branch: string | null;
  member: string;
  paths: ShownPath[];
}

export interface PlanStep {
  member: string;
  branch: string | null;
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
  relay: RelayState;
  problems: Problem[];
}

/** What `runi report --json` gives. Times are ISO 8601. */

import type { OverlapKind } from './overlap-kinds.js';
import type { ShownPath } from './paths.js';
import type { Problem } from './status.js';
import type { Untold } from './untold.js';

/** `gone`: it ceased before either side landed. `landed`: one side landed while it stood. */
export type Outcome = 'gone' | 'landed' | 'open';

export interface ReportRow {
  id: string;
  /** Absent where either side ignores it. */
  path?: ShownPath;
  kind: OverlapKind;
  sides: { member: string; branch: string | null }[];
  foundAt: string;
  /** When a session on this machine was first told. */
  toldAt?: string;
  endedAt?: string;
  outcome: Outcome;
}

export interface Report extends Record<Outcome | 'found' | 'told', number> {
  since: string;
  /** From the later of the two edits to the warning, over those that were told. */
  medianWarningMs?: number;
  /** The files with the most findings. */
  files: { path: ShownPath; count: number }[];
  /** Newest first. */
  rows: ReportRow[];
  untold: Untold;
  problems: Problem[];
}

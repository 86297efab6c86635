/** What `runi why --json` and `runi_why` give. Diffs and tasks are other people's text. */
import type { ShownPath } from './paths.js';
import type { FindingStatus, ForecastSide, Problem, RelayState } from './status.js';
import type { SyncPreview } from './syncs.js';

export interface WhyOther
  extends Pick<ForecastSide, 'member' | 'branch' | 'source' | 'session' | 'own'>,
    Pick<FindingStatus, 'reason' | 'symbol' | 'accepted'> {
  /** Null where the reader has not changed the file, and so there is no finding. */
  kind: FindingStatus['kind'] | null;
  /** The finding's id, as in status. */
  id?: string;
  agent?: string;
  /** For `breaks`: which line needs which name, and what became of it. */
  cause?: string;
  /** Their file, where it is another. */
  path?: ShownPath;
  /** As numbered in their copy. */
  lines?: FindingStatus['lines'];
  /** The session's opening request, if its owner shares prompts. */
  task?: string;
  /** Absent where this clone cannot tell. */
  state?: 'uncommitted' | 'committed' | 'pushed';
  /** The hunks with `lines` come first. Null where it is out of reach, which `noDiff` explains. */
  diff: string | null;
  /** The diff ends at the limit. */
  cut?: true;
  noDiff?: string;
  /** In place of a diff: the base's lines that they replace, each behind its number. */
  baseLines?: string;
  advice: string;
  /** The same, where a person is told it in other words than an agent. */
  adviceForPerson?: string;
  /** For a failed trial that ran on this machine: the end of its log. */
  output?: string;
  sync?: SyncPreview;
  /** The sync to run, also where this clone cannot preview it. */
  command?: string;
  /** It fails `runi check` here, unless it is accepted. */
  failsCheck?: true;
  /** The mutes that keep it from this worktree's agents, each as `runi unmute` takes it. */
  mutedBy?: string[];
}

export interface Why {
  path: ShownPath;
  /** The reader's own change to the file. */
  diff: string | null;
  /** It ends at the limit. */
  cut?: true;
  /** Worst first. */
  others: WhyOther[];
  /** How many more there are, past the limit. */
  more?: number;
  relay: RelayState;
  problems: Problem[];
}

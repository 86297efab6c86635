/** What `runi status --json`, `runi_team_status` and the app show. Times are ISO 8601. */

import type { Situation } from './advice.js';
import type { BrokenName, GradeReason, LineSpan, OverlapKind } from './overlap-kinds.js';
import type { ShownPath } from './paths.js';
import type { Sharing } from './presence.js';
import type { Source } from './work.js';

export type RelayState = 'connected' | 'offline' | 'none';

export interface FileStatus {
  path: ShownPath;
  uncertain?: true;
}

export interface ClaimStatus {
  pattern: ShownPath;
  note?: string;
  expiresAt: string;
  /** False while the relay that decides it is out of reach. */
  confirmed: boolean;
}

export interface SessionStatus {
  id: string;
  member: string;
  machine: string;
  agent: string;
  own: boolean;
  self?: true;
  state: 'working' | 'idle';
  branch: string | null;
  worktree: string;
  /** The worktree's id, if it is on this machine. */
  checkout?: string;
  lastActiveAt: string;
  sharing: Sharing;
  prompt?: string;
  files: FileStatus[];
  /** How many more files it holds than are listed. */
  truncated?: number;
  claims: ClaimStatus[];
  /** Present where it is out of sight: when it was last seen. */
  asOf?: string;
}

/** What is said of any finding. Its two sides are in the order of `sessions` or `sides`. */
export interface FindingStatus {
  /** The same for as long as it stands. Two sessions in one checkout can share a finding. */
  id: string;
  /** The first side's file. */
  path: ShownPath;
  /** The second side's, where it is another. */
  otherPath?: ShownPath;
  kind: OverlapKind;
  reason?: GradeReason;
  /** A conflict with a known way out, as the first side sees it. */
  situation?: Situation;
  /** The index of the side that `reason` is about, and the name that it gave the file. */
  actor?: 0 | 1;
  renamedTo?: ShownPath;
  /** For `breaks`, where the actor has the definition: the name, unless the reader is a third party to a teammate's work. */
  symbol?: string;
  /** Where this machine has the actor's source: the name that took its place, or its old and new signature. */
  successor?: string;
  signatures?: [string, string];
  /** What the other side does with it, and how many more names break between the two files. */
  verb?: BrokenName['verb'];
  more?: number;
  /** For a `conflict` of the reader's: the function that the first of `lines` is in. */
  function?: string;
  /** The lines concerned, as numbered in the first side's copy, and in the second's. */
  lines?: LineSpan[];
  otherLines?: LineSpan[];
  /** What each side changed, in the lines of their common base. */
  ranges?: [LineSpan[], LineSpan[]];
  lineCount?: number;
  /** What to do about it, where the reader is one of its sides. */
  advice?: string;
  /** A conflict over the very same lines, which may be the same change made twice. */
  maybeSame?: true;
  /** Both only add lines to a file such as a changelog. It blocks nothing. */
  routine?: true;
  /** One side is a bot's branch. It blocks nothing. */
  bot?: true;
  /** It is harmless, and the same two pieces of work break elsewhere. */
  besideBreak?: true;
  /** For lost work: a commit that has it, and a shell command that gets it back. */
  commit?: string;
  command?: string;
  /** Present while a side cannot be read: when the finding was last seen. */
  asOf?: string;
  /** A lockfile or a generated file. */
  generated?: true;
  muted?: true;
  /** Marked by `runi accept` in this worktree, and no worse since. */
  accepted?: true;
}

export interface OverlapStatus extends Omit<FindingStatus, 'id'> {
  /** Absent on the entry that lists a crowd. */
  id?: string;
  /** Two, the reader's first. A file with very many holders has one entry that lists them all. */
  sessions: string[];
  /** The session that started first. */
  first?: string;
}

export interface ForecastSide {
  source: Source;
  /** For a pushed branch or the integration branch, the author of its last commit. */
  member: string;
  branch: string | null;
  /** The reader's own member. */
  own?: true;
  /** The side is the reader's worktree. */
  here?: true;
  /** The live session that holds the file. */
  session?: string;
  /** The name of its folder, and its id if it is on this machine. */
  worktree?: string;
  checkout?: string;
}

/** A standing finding in which a side is not a live session. */
export interface ForecastStatus extends FindingStatus {
  /** The reader's first, and the integration branch last. */
  sides: [ForecastSide, ForecastSide];
}

export interface UnmergedStatus {
  member: string;
  machine: string;
  own: boolean;
  branch: string | null;
  worktree: string;
  lastActiveAt: string;
  files: FileStatus[];
  truncated?: number;
}

export type PushedStatus = Pick<UnmergedStatus, 'member' | 'branch' | 'files'>;

export interface MachineStatus {
  name: string;
  online: boolean;
  lastSeenAt: string;
  /** These three are as of when it was last seen, and absent where it does not say. */
  version?: string;
  mode?: string;
  /** Whether any agent's hook reached its daemon within a day. */
  hooksFired?: boolean;
}

export interface MemberStatus {
  name: string;
  admin: boolean;
  own: boolean;
  machines: MachineStatus[];
}

/** Something that limits what Runi can see, so that an empty status is not "all clear". */
export interface Problem<Path = ShownPath> {
  message: string;
  fix: string;
  /** The files that it is about, if it is about some only. */
  paths?: Path[];
  /** For a repository that is not shared: the workspace that offers to, as `runi track` takes it. */
  offeredBy?: string;
}

export type Findings = Pick<Status, 'overlaps' | 'forecast' | 'uncompared'>;

export interface Status {
  asOf: string;
  relay: RelayState;
  repository: { name: string; tracked: boolean; id?: string; workspace?: string };
  /** The id of the reader's worktree. */
  checkout?: string;
  sessions: SessionStatus[];
  /** Worst first. */
  overlaps: OverlapStatus[];
  /** Worst first. */
  forecast: ForecastStatus[];
  /** Files that such work shares, and whose lines cannot be compared. */
  uncompared?: ForecastStatus[];
  unmerged: UnmergedStatus[];
  /** Where paths were asked about: the pushed branches that change some of them. */
  pushed?: PushedStatus[];
  /** While the relay is out of reach: the sessions that were live elsewhere, whose work is in `unmerged` too, and all findings as if they still were. */
  lastSeen?: Findings & { at: string; sessions: SessionStatus[] };
  members: MemberStatus[];
  /** This machine's switches for the repository. */
  sharing: Sharing;
  paused: boolean;
  problems: Problem[];
}

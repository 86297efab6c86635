/** What a session can be told, as data. `wording.ts` puts it into words. */

import type { OverlapKind } from '../../../shared/overlap-kinds.js';
import type { ShownPath } from '../../../shared/paths.js';
import type { Problem } from '../../../shared/status.js';
import type { Source } from '../../../shared/work.js';
import type { Presented } from '../findings/present.js';
import type { Pending } from '../told/told.js';

export interface Who {
  /** Equal for the same holder. */
  key: string;
  id: string;
  member: string;
  /** The reader's own, on this machine or another. */
  own: boolean;
  /** Named only where it is the reader's other machine. */
  machine?: string | undefined;
  agent: string;
  branch: string | null;
  source: Source;
  /** It is the reader itself in another worktree. This one's is first, and each is a label and a branch. */
  worktrees?: [label: string, branch: string | null][];
  /** It is the reader's own upstream. */
  upstream?: boolean;
  /** Another holder in the same answer would read the same, so the id is given. */
  hasTwin?: boolean;
}

export interface OverlapItem extends Presented {
  who: Who;
  readerFirst: boolean;
  sinceLastEdit: number;
  /** The root of the worktree that it is in, where the session has been in several. */
  worktree?: string | undefined;
}

export type ClearedReason =
  | 'reverted'
  | 'landed'
  | 'landed-in-conflict'
  | 'landed-unfetched'
  | 'gone-in-conflict'
  | 'gone-pushed'
  | 'number-landed'
  | 'set-aside'
  | 'left-unmerged'
  | 'ended-unmerged'
  | 'ended'
  | 'worktree-removed'
  | 'removed-unmerged'
  | 'let-go'
  | 'branch-gone'
  | 'no-longer-yours'
  | 'driver'
  | 'mended'
  | 'resolved';

export interface ClearedItem {
  path: ShownPath;
  member: string;
  own: boolean;
  reason: ClearedReason;
  /** For a ref, which is named by that and not by a member. */
  ref?: Pick<Who, 'source' | 'branch'> | undefined;
  /** What is left, so that it is no all-clear. */
  stands?: OverlapKind | undefined;
  /** The file still collides with other work. */
  hasOthers?: boolean | undefined;
}

export interface MessageItem {
  id: string;
  member: string;
  /** The agent's session that wrote it. */
  session?: string | undefined;
  /** The session that it was addressed to, where that is not the reader. */
  meantFor?: string | undefined;
  /** The branch that it was addressed to. */
  branch?: string | undefined;
  /** The repository that it came from, where the reader is in another. */
  about?: string | undefined;
  text: string;
}

/** What Runi cannot see: the team behind a relay, something on this machine, or findings that it may not name. */
export interface BlindSpot {
  key: string;
  of: 'team' | 'machine' | 'hidden';
  /** Absent while it is too early to say so, and too early to take it back. */
  problem?: Problem<string> | undefined;
}

/** A notice whose names have come through the reader's door. */
type Shown<Notice> = {
  [Key in keyof Notice]: Key extends 'paths' | 'patterns'
    ? ShownPath[]
    : Key extends 'witness'
      ? ShownPath
      : Notice[Key];
};

export type NoticeItem =
  | Shown<Pending>
  | { type: 'lost-sight'; of: BlindSpot['of']; key: string; problem: Problem<string> }
  | { type: 'sight-back'; of: BlindSpot['of']; key: string };

export interface Briefing {
  overlaps: OverlapItem[];
  cleared: ClearedItem[];
  notices: NoticeItem[];
  messages: MessageItem[];
}

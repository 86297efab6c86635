/** All that can happen to the model, and all that it can ask of the world. `session` is an id. */

import type { AgentEvent } from '../../agents/events.js';
import type { ProcessId } from '../../shared/node/processes.js';
import type { Outcome } from '../team/mailbox.js';
import type { Workspace } from '../team/workspace.js';
import type { BranchWork } from '../work/work.js';
import type { Departure, Scan } from '../worktree/types.js';
import type { Happened } from './notices/rows.js';
import type { Due, Heard, Pending, ToldOverlap } from './told/told.js';
import type { Listing, Target, Tracked, Tree } from './tree.js';

export interface Hook {
  type: 'hook';
  session: string;
  event: AgentEvent;
  /** When it happened, which for an event that waited for the daemon is in the past. */
  at: number;
  process?: ProcessId;
  /** Only at a session's first event. */
  startedBy?: string[] | undefined;
  /** The worktree that the event's directory is in, if that is tracked. */
  root?: string;
  targets: Target[];
  /** Whether the owner shares the prompts that are typed there. */
  sharesPrompts: boolean;
}

export interface Scanned {
  type: 'scanned';
  root: string;
  scan: Scan;
  work: BranchWork | undefined;
  /** Undefined at the first scan since the daemon started. */
  lastWork: BranchWork | undefined;
  otherBranches: readonly BranchWork[];
  /** The roots of the clone's other worktrees, with which it shares its stashes. */
  siblings: string[];
  /** The id that the worktree's manual session has, or gets if it is needed. */
  manual: string;
}

/** What is known of a worktree that was removed while it was watched. */
export interface Removal {
  work: BranchWork | undefined;
  /** The files whose changes were not committed. */
  lost: string[];
  /** The root of another worktree of the clone. */
  sibling: string | undefined;
  at: number;
}

export type Event =
  | Hook
  | Scanned
  /** Unless it was removed, it is only no longer tracked. */
  | { type: 'worktree-closed'; root: string; removed: boolean; removal?: Removal }
  /** `git worktree move`. All that was known by one root is known by the other. */
  | { type: 'worktree-relocated'; from: string; to: string }
  /** The worktree was scanned after a command ended, or one has run too long to wait for. */
  | { type: 'command-over'; root: string; overdueBefore?: number }
  /** Edits of the session's that others had taken out of the tree are in it again, or it has `redone` them. */
  | { type: 'came-back'; session: string; root: string; paths: string[]; redone: string[] }
  | { type: 'entered'; session: string; root: string }
  | { type: 'person-active'; session: string; root: string; at: number }
  /** All that a manual session held has turned out to be an agent's. */
  | { type: 'person-inactive'; session: string }
  /** The call that the session announced has come, and cannot be taken for another's. */
  | { type: 'called'; session: string }
  /** Its turn was about to end, and an answer has made it go on. */
  | { type: 'went-on'; session: string }
  | { type: 'prompts-unshared'; roots: string[] }
  | { type: 'ended'; session: string; at: number }
  | { type: 'forgotten'; session: string }
  | { type: 'edit-denied'; hook: Hook }
  /** The edit at `at` changed nothing in these files, or they are ignored. */
  | { type: 'edit-came-to-nothing'; session: string; root: string; paths: string[]; at: number }
  | { type: 'noticed'; session: string; notice: Pending }
  /** The other side of an overlap that was told has changed. Without `note`, it is never named again. */
  | { type: 'other-side-changed'; session: string; key: string; note?: Partial<ToldOverlap> }
  | { type: 'guarded'; session: string; warned: [string, string][]; unheard?: string }
  | { type: 'fell-due'; session: string; due: Due }
  | { type: 'answered'; session: string; heard: Heard }
  | { type: 'answer-settled'; session: string; arrived: boolean };

export type Action =
  | { type: 'rescan'; root: string }
  /** Why holds have ended, some time after the scan that missed their files. */
  | { type: 'departed'; root: string; departed: Map<string, Departure> }
  | { type: 'prepare-edit'; root: string; paths: string[] }
  | { type: 'scan-edit'; session: string; root: string; paths: string[]; at: number }
  | { type: 'release-claims'; holders: string[] }
  | { type: 'mark-read'; workspace: Workspace; id: string; outcome: Outcome }
  | { type: 'mark-tracking-told'; tracked: Listing }
  | { type: 'mark-findings-told'; root: string; ids: string[] }
  | { type: 'log'; session: string; rows: Happened[] }
  /** The worktree that was at this path is gone for good, and so are its owner's choices for it. */
  | { type: 'forget-choices'; root: string }
  /** It now counts as another repository, or as one of another workspace. */
  | { type: 'worktree-moved'; tree: Tree; from: Tracked }
  /** A switch, a setting, what is tracked or which workspaces are joined. */
  | { type: 'choices-changed' };

export type Effect = Event | Action;

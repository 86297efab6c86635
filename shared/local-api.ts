/**
 * The daemon's methods, as the CLI, the MCP server and the app call them. Import only types from
 * here on a start-up path, since the schemas load zod. A method fails with a `RuniError`.
 */

import { z } from 'zod';
import { type ActionResults, actionSchemas, type CheckEvidence } from './actions-api.js';
import type { ShownPath } from './paths.js';
import type { Plan } from './plan.js';
import type { PresenceUpdate, Sharing } from './presence.js';
import type { ClaimDraft, MessageState } from './protocol.js';
import type { Report } from './report.js';
import { type Mode, SETTINGS, type Settings } from './settings.js';
import type { FindingStatus, MemberStatus, Problem, RelayState, Status } from './status.js';
import type { Why } from './why.js';
import type { Source } from './work.js';

/** What is known of who calls. The daemon finds the session from it, or none where in doubt. */
const callerSchema = z.object({
  /** The agent's own id or Runi's, given by the user: an unknown one is an error. */
  session: z.string().optional(),
  /** An id that the client sent along, used when it names a live session. */
  sessionHint: z.string().optional(),
  /** The calling process. The nearest ancestor that is an agent names the session. */
  pid: z.int().optional(),
});
export type Caller = z.infer<typeof callerSchema>;

const here = z.object({ cwd: z.string(), caller: callerSchema.optional() });
/** The app has no directory, so it names a repository and one of its worktrees by id. */
const hereOrNamed = here
  .partial()
  .extend({ repository: z.string().optional(), worktree: z.string().optional() });
const inWorkspace = z.object({ cwd: z.string().optional(), workspace: z.string().optional() });
const nothing = z.object({});
const strings = z.array(z.string());

export const paramSchemas = {
  ...actionSchemas,
  health: nothing,
  /** `paths` narrows to files under them. `cached` skips the rescan, for views that follow changes. */
  status: hereOrNamed.extend({ paths: strings.optional(), cached: z.boolean().optional() }),
  /** Resolves once the daemon's revision differs from `after`, or after `wait` ms, 25 s at most. */
  changed: z.object({ after: z.number().optional(), wait: z.int().min(0).optional() }),
  /** `indexFile` is the temporary index that `git commit -a` shows to its hooks. */
  check: here.extend({
    staged: z.boolean().optional(),
    commit: z.boolean().optional(),
    indexFile: z.string().optional(),
    /** Only what is wrong with the worktree's target fails it. */
    against: z.literal('target').optional(),
  }),
  /** `fromRoot`: a relative `path` is as a warning names it, unless only `cwd` has such a file. */
  why: hereOrNamed.extend({
    path: z.string(),
    fromRoot: z.boolean().optional(),
    /** The id of a finding that comes first, and so is within the limit. */
    finding: z.string().optional(),
    cached: z.boolean().optional(),
  }),
  /** Without `path`, the gaps that stand now. */
  accept: hereOrNamed.extend({ path: z.string().optional(), undo: z.boolean().optional() }),
  /** `within` is how far back it goes, in milliseconds. */
  report: hereOrNamed.extend({ within: z.int().min(0).optional(), cached: z.boolean().optional() }),
  /** After `wait` ms it answers with what it has read. */
  plan: hereOrNamed.extend({ cached: z.boolean().optional(), wait: z.int().min(0).optional() }),
  track: here.extend({
    as: z.string().optional(),
    base: z.string().optional(),
    local: z.boolean().optional(),
    workspace: z.string().optional(),
  }),
  untrack: here,
  /** `call` is the client's id of an MCP call, and `asked` the directory that the call names. */
  workingDirectory: here.extend({ call: z.string().optional(), asked: z.string().optional() }),
  repos: nothing,
  join: z.object({
    link: z.string(),
    insecure: z.boolean().optional(),
    /** What teammates see in place of the host's name. */
    machine: z.string().optional(),
    /** Kept with the membership, since a daemon that a hook starts has no NODE_EXTRA_CA_CERTS. */
    caFile: z.string().optional(),
    /** Where to look for a repository that the person might share next. */
    cwd: z.string().optional(),
  }),
  leave: inWorkspace,
  invite: inWorkspace.extend({
    member: z.string(),
    admin: z.boolean().optional(),
    reusable: z.boolean().optional(),
    ttl: z.int().positive().optional(),
  }),
  /** With `machine`, `remove` revokes only that machine of the member. */
  members: inWorkspace.extend({
    remove: z.string().optional(),
    machine: z.string().optional(),
    /** Null takes the recommendation back. */
    recommend: z.enum(SETTINGS.mode).nullish(),
  }),
  /** Reads the switches and sets those given, for the machine or, with `repo`, the repository. */
  share: hereOrNamed.extend({
    /** Null makes a repository follow the machine's switch again. */
    prompts: z.boolean().nullish(),
    lines: z.boolean().nullish(),
    diffs: z.boolean().nullish(),
    repo: z.boolean().optional(),
  }),
  preview: hereOrNamed.extend({ cached: z.boolean().optional() }),
  pause: z.object({ paused: z.boolean() }),
  config: z.object({ key: z.string().optional(), value: z.string().optional() }),
  claim: here.extend({ patterns: strings, note: z.string().optional(), ttl: z.int().optional() }),
  /** No patterns releases all of the session's claims. `to` is the id of a session that gets them. */
  release: here.extend({ patterns: strings, to: z.string().optional() }),
  /** No target only lists. */
  mute: hereOrNamed.extend({ target: z.string().optional() }),
  /** No target lifts every mute in the worktree. */
  unmute: hereOrNamed.extend({ target: z.string().optional() }),
  log: z.object({ session: z.string().optional(), limit: z.int().positive().optional() }),
  send: hereOrNamed.extend({ to: z.string(), text: z.string() }),
  sent: z.object({ cached: z.boolean().optional() }),
  app: hereOrNamed,
  /** For that session, by its agent's id, if it is live, and else for the worktree. */
  statusline: z.object({ cwd: z.string(), session: z.string().optional() }),
};

export type Method = keyof typeof paramSchemas;
export type Params<M extends Method> = z.infer<(typeof paramSchemas)[M]>;

/** The ids of what a link to the app shows. */
export type PagePlace = Pick<Params<'app'>, 'repository' | 'worktree'>;

export interface WorkspaceHealth {
  name: string;
  url: string;
  member: string;
  state: Exclude<RelayState, 'none'>;
  roundTripMs?: number;
  problem?: Problem;
}

export interface WatcherHealth {
  root: string;
  directories: number;
  /** Why part of the tree is left to the timer, if it is. */
  partial?: string;
  /** Why the worktree cannot be scanned, if it cannot. */
  error?: string;
}

/** What `runi config fetch` last did in one clone. */
export interface FetchHealth {
  root: string;
  /** Of the last fetch that worked. */
  fetchedAt?: string;
  /** Why the latest one did not, and when the next is due. */
  failure?: string;
  nextAt: string;
}

export interface Health {
  pid: number;
  version: string;
  startedAt: string;
  paused: boolean;
  workspaces: WorkspaceHealth[];
  watchers: WatcherHealth[];
  /** Absent while fetching is off. */
  fetches?: FetchHealth[];
  /** Damaged or unwritable state files, and recently refused hook payloads. */
  problems: Problem[];
}

export interface RepositorySummary {
  id: string;
  name: string;
  /** Null while tracking is local. */
  workspace: string | null;
  base: string | null;
  /** The worktrees of it that this machine watches. */
  worktrees: string[];
  /** The same, with the id by which the app names each. */
  checkouts: { id: string; root: string }[];
}

/** Its first side is the worktree that was checked. */
export interface CheckFinding extends FindingStatus {
  against: Source;
  branch: string | null;
  member?: string;
  agent?: string;
  session?: string;
  /** The other side is this branch's own upstream. */
  upstream?: true;
  /** This worktree began to change the file before the other session did. */
  first?: true;
  /** This finding makes the check fail. */
  blocking: boolean;
}

export interface ClaimAnswer {
  granted: boolean;
  /** `local`: no relay serves this repository. `offline`: to be settled on reconnect. */
  decidedBy: 'relay' | 'local' | 'offline';
  session: string;
  patterns: string[];
  expiresAt?: string;
  /** `against` and `witness` are null where the reader's rules hide them. */
  conflicts: {
    pattern: string;
    against: ShownPath | null;
    witness: ShownPath | null;
    member: string;
    session: string;
    note?: string;
  }[];
  /** Files under a granted claim that other sessions already hold. */
  held: { path: ShownPath; member: string; session: string }[];
}

export interface Mutes {
  patterns: string[];
  sessions: string[];
  branches?: string[] | undefined;
}

export interface LogRow {
  time: string;
  session: string;
  type: 'overlap' | 'cleared' | 'notice' | 'message' | 'guard' | 'claim' | 'untold' | 'diff';
  /** The name of its folder. */
  worktree?: string;
  tool?: string;
  /** Absent where the path is ignored, or its worktree is no longer watched. */
  path?: ShownPath;
  holder?: string;
  /** The kind told, the reason for clearing, `warn` or `deny`, `granted` or `refused`, or a text. */
  answer: string;
}

export interface SentMessage {
  id: string;
  to: string;
  text: string;
  sentAt: string;
  /** `queued`: kept here until the relay is in reach. `refused`: by the relay, for `reason`. */
  state: MessageState | 'queued' | 'refused';
  reason?: string;
}

export interface HooksUpdate {
  /** The titles of the agents whose hooks changed. One that is running may need a restart. */
  changed: string[];
  /** For each agent whose hooks could not be changed, why, and what to run. */
  problems: Problem[];
}

export interface Results extends ActionResults {
  health: Health;
  status: Status;
  changed: { revision: number };
  why: Why;
  /** `count` findings and gaps were accepted or, with `undo`, no longer are. */
  accept: { path?: ShownPath; count: number };
  report: Report;
  check: {
    ok: boolean;
    relay: RelayState;
    findings: CheckFinding[];
    /** How many ignored files have findings that fail it. */
    hidden?: number;
    problems: Problem[];
  } & CheckEvidence;
  plan: Plan;
  /** `note` says why tracking stayed local when a workspace might have been expected. */
  track: { repository: RepositorySummary; note?: string };
  workingDirectory: {
    /** Both are absent where the caller is in no repository. */
    cwd?: string;
    worktree?: string;
    session?: string;
    /** The caller may work elsewhere. */
    isGuess?: boolean;
    /** The other worktrees in which its session works or has changes. */
    others?: string[];
  };
  untrack: { name: string; workspace: string | null };
  /** `workspaces` names those that this machine is in. */
  repos: { repositories: RepositorySummary[]; workspaces: string[] };
  /** Names of the repositories that are now shared with the workspace, and of those left local. */
  join: {
    workspace: string;
    member: string;
    tracked: string[];
    /** The current one, if it was left local. `workspace` is what `track` needs to share it. */
    shareable?: { name: string; workspace?: string; command: string };
    local: string[];
    /** An admin's, where it is not this machine's mode already. */
    recommendedMode?: Mode;
  };
  /** `revoked` is false where the relay could not be told. */
  leave: { workspace: string; revoked: boolean };
  invite: { link: string; expiresAt: string };
  members: {
    workspace: string;
    relay: RelayState;
    members: MemberStatus[];
    recommendedMode?: Mode;
    problem?: Problem;
  };
  share: {
    machine: Required<Sharing>;
    /** Those in force in the repository, if the call has one. */
    repository?: Required<Sharing> & {
      name: string /** Those set for it, whatever the machine's are. */;
      overrides?: (keyof Sharing)[];
    };
    /** The other repositories whose switches differ from the machine's. */
    exceptions: (Required<Sharing> & { name: string })[];
  };
  /** Exactly what each workspace is sent. */
  preview: {
    paused: boolean;
    workspaces: { workspace: string; presence: PresenceUpdate; claims: ClaimDraft[] }[];
  };
  /** `unreached`: a relay has yet to hear of it. */
  pause: { paused: boolean; unreached?: true };
  /** `hooks` comes with a change of mode. */
  config: Settings & { hooks?: HooksUpdate };
  claim: ClaimAnswer;
  release: { session: string; released: string[]; to?: string };
  mute: Mutes;
  unmute: Mutes;
  log: { rows: LogRow[] };
  send: SentMessage;
  sent: { messages: SentMessage[] };
  app: { url: string };
  /** Empty when there is nothing to say. */
  statusline: { line: string };
}

export type Call = <M extends Method>(method: M, params: Params<M>) => Promise<Results[M]>;

export type ResultOf<M extends Method> = Promise<Results[M]>;

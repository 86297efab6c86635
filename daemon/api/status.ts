import { groupBy } from '../../shared/collections.js';
import type { Params } from '../../shared/local-api.js';
import { covers } from '../../shared/patterns/covers.js';
import { analyzePathOverlap } from '../../shared/patterns/overlap.js';
import type { Claim } from '../../shared/protocol.js';
import { holderKey, isLive, type RosterEntry } from '../../shared/roster.js';
import type {
  ClaimStatus,
  FileStatus,
  MemberStatus,
  SessionStatus,
  Status,
  UnmergedStatus,
} from '../../shared/status.js';
import { inert } from '../../shared/text.js';
import type { Core } from '../core.js';
import {
  blindSpots,
  callerIn,
  notTracked,
  refresh,
  type Scope,
  scopeNamed,
  scopeOf,
  spotAt,
  treeOrClone,
  withGrades,
} from '../engine/scopes.js';
import { sharingKeys } from '../engine/trees.js';
import { overlapsIn, type Viewpoint } from '../model/findings/status-overlaps.js';
import { type Clone, nameOf } from '../model/repositories.js';
import type { Workspace } from '../team/workspace.js';
import { patternIn } from './patterns.js';

export function isoTime(time: number): string {
  return new Date(time).toISOString();
}

export function membersOf(workspace: Workspace): MemberStatus[] {
  const { replica, identity } = workspace;
  return replica.members.map(({ name, admin, machines }) => ({
    name,
    admin,
    own: name === identity.member,
    machines: machines.map((machine) => {
      const online = workspace.isHere(machine.id) || replica.isOnline(machine.id);
      const lastSeenAt = isoTime(online ? Date.now() : replica.lastSeenAt(machine));
      return { name: machine.name, online, lastSeenAt };
    }),
  }));
}

/** What sessions and unmerged work have in common. */
function workOf(workspace: Workspace, entry: RosterEntry, shown: Set<string>): UnmergedStatus {
  const { member, machine } = workspace.whereabouts(entry.machine);
  const { branch, worktree, lastActiveAt, truncated } = entry.info;
  const files: FileStatus[] = [...entry.files.values()]
    .filter(({ path }) => shown.has(path))
    .map(({ path, uncertain }) => ({ path, uncertain }))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  return {
    member,
    machine,
    own: member === workspace.identity.member,
    branch: branch === null ? null : inert(branch),
    worktree: inert(worktree),
    lastActiveAt: isoTime(lastActiveAt),
    files,
    truncated,
  };
}

function claimStatus(workspace: Workspace, claim: Claim): ClaimStatus {
  return {
    pattern: claim.pattern,
    note: claim.note && inert(claim.note),
    expiresAt: isoTime(claim.expiresAt),
    confirmed: !workspace.isHere(claim.machine) || workspace.claims.isConfirmed(claim.id),
  };
}

function sessionOf(
  view: Viewpoint,
  entry: RosterEntry,
  shown: Set<string>,
  claims: Claim[],
): SessionStatus {
  const { workspace, self } = view;
  const { id, session, agent, state, sharing, prompt } = entry.info;
  return {
    id,
    agent,
    ...workOf(workspace, entry, shown),
    self: (workspace.isHere(entry.machine) && session === self) || undefined,
    state: state === 'working' ? 'working' : 'idle',
    sharing,
    prompt: sharing.prompts && prompt ? inert(prompt) : undefined,
    claims: claims.map((claim) => claimStatus(workspace, claim)),
  };
}

/** Those of `names` that the reader's rules let it see. With no rules at hand, none. */
async function visibleOf({ tree }: Scope, names: string[]): Promise<Set<string>> {
  const hidden = await tree?.worktree.privacy.hidden(names);
  return new Set(hidden ? names.filter((name) => !hidden.has(name)) : []);
}

function untrackedStatus(core: Core, clone: Clone): Status {
  const { joined } = core.workspaces;
  const relays = joined.map(({ relayState }) => relayState);
  return {
    asOf: isoTime(Date.now()),
    relay: relays.find((state) => state === 'offline') ?? relays[0] ?? 'none',
    repository: { name: nameOf(clone), tracked: false },
    sessions: [],
    overlaps: [],
    unmerged: [],
    members: [],
    sharing: core.preferences.sharing(),
    paused: core.preferences.paused,
    problems: [notTracked(clone)],
  };
}

async function statusOf(core: Core, view: Viewpoint, narrowTo: string[]): Promise<Status> {
  const { workspace, repository, tree } = view;
  const held = [...workspace.roster.pathsIn(repository.id)].filter(
    (path) => narrowTo.length === 0 || narrowTo.some((pattern) => covers(pattern, path)),
  );
  const shown = await visibleOf(view, held);
  const allClaims = workspace.liveClaims(
    repository.id,
    ({ pattern }) =>
      narrowTo.length === 0 || narrowTo.some((asked) => analyzePathOverlap(asked, pattern).overlap),
  );
  const patterns = await visibleOf(
    view,
    allClaims.map(({ pattern }) => pattern),
  );
  const claims = groupBy(
    allClaims.filter(({ pattern }) => patterns.has(pattern)),
    ({ machine, holder }) => holderKey(machine, holder),
  );
  const overlaps = await withGrades(core, () => overlapsIn(core, view, [...shown]));
  const entries = workspace.roster
    .inRepository(repository.id)
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  return {
    asOf: isoTime(Date.now()),
    relay: workspace.relayState,
    repository: {
      name: inert(repository.name),
      tracked: true,
      id: repository.id,
      workspace: workspace.name ?? undefined,
    },
    sessions: entries
      .filter(isLive)
      .map((entry) => sessionOf(view, entry, shown, claims.get(entry.key) ?? [])),
    overlaps: overlaps.filter(({ otherPath }) => otherPath === undefined || shown.has(otherPath)),
    unmerged: entries
      .filter((entry) => !isLive(entry))
      .map((entry) => workOf(workspace, entry, shown))
      .filter(({ files }) => files.length > 0),
    members: membersOf(workspace),
    sharing: core.preferences.sharing(tree ? sharingKeys(tree) : [repository.id]),
    paused: core.preferences.paused,
    problems: blindSpots(core, view),
  };
}

export async function status(core: Core, params: Params<'status'>): Promise<Status> {
  let scope: Scope;
  if (params.repository !== undefined || params.cwd === undefined) {
    scope = scopeNamed(core, params.repository);
  } else {
    const spot = spotAt(params.cwd);
    const found = await treeOrClone(core, spot);
    if (!('worktree' in found)) return untrackedStatus(core, found);
    scope = scopeOf({ ...spot, tree: found });
  }
  const { tree, directory } = scope;
  const narrowTo = tree
    ? (params.paths ?? []).map((typed) => patternIn({ tree, directory }, typed))
    : [];
  const self = callerIn(core, params.caller, tree)?.id;
  if (params.cached) core.publisher.flush();
  else await refresh(core, scope);
  return statusOf(core, { ...scope, self }, narrowTo);
}

import { groupBy } from '../../shared/collections.js';
import type { Params } from '../../shared/local-api.js';
import type { ShownPath } from '../../shared/paths.js';
import { covers } from '../../shared/patterns/covers.js';
import { analyzePathOverlap } from '../../shared/patterns/overlap.js';
import type { Claim, Profile } from '../../shared/protocol.js';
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
import { isoTime } from '../../shared/timing.js';
import type { Engine } from '../engine/engine.js';
import { problemsOf } from '../engine/problems.js';
import { notTracked } from '../engine/scopes.js';
import { hiddenFindings, problemOfHidden } from '../model/findings/hidden.js';
import { findingsInStatus, tooManyToList, type Viewpoint } from '../model/findings/in-status.js';
import { pathsOf } from '../model/findings/present.js';
import { type Clone, nameOf } from '../model/repositories.js';
import { type Scope, sharingKeys } from '../model/tree.js';
import { openDoor } from '../privacy/reader-door.js';
import type { Workspace } from '../team/workspace.js';
import { patternIn } from './patterns.js';

type Parts = Pick<
  Engine,
  'clock' | 'view' | 'preferences' | 'workspaces' | 'scopes' | 'upkeep' | 'forecaster' | 'history'
>;

type ShownClaim = Claim & { pattern: ShownPath };

export function membersOf(workspace: Workspace, now: number): MemberStatus[] {
  const { replica, identity } = workspace;
  return replica.members.map(({ name, admin, machines }) => ({
    name,
    admin,
    own: name === identity.member,
    machines: machines.map((machine) => {
      const online = workspace.isHere(machine.id) || replica.isOnline(machine.id);
      const lastSeenAt = isoTime(online ? now : replica.lastSeenAt(machine));
      const { version, mode, hooksFired }: Partial<Profile> = machine.profile ?? {};
      return {
        name: machine.name,
        online,
        lastSeenAt,
        version: version && inert(version),
        mode,
        hooksFired,
      };
    }),
  }));
}

/** What sessions and unmerged work have in common. */
function workOf({ workspace, door }: Viewpoint, entry: RosterEntry): UnmergedStatus {
  const { member, machine } = workspace.whereabouts(entry.machine);
  const { branch, worktree, lastActiveAt, truncated } = entry.info;
  const files: FileStatus[] = [...entry.files.values()]
    .flatMap((file) => {
      const path = door.show(file.path);
      return path ? [{ path, uncertain: file.uncertain }] : [];
    })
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

function claimStatus(workspace: Workspace, claim: ShownClaim): ClaimStatus {
  return {
    pattern: claim.pattern,
    note: claim.note && inert(claim.note),
    expiresAt: isoTime(claim.expiresAt),
    confirmed: !workspace.isHere(claim.machine) || workspace.claims.isConfirmed(claim.id),
  };
}

function sessionOf(view: Viewpoint, entry: RosterEntry, claims: ShownClaim[]): SessionStatus {
  const { workspace, self } = view;
  const { id, session, agent, state, sharing, prompt } = entry.info;
  return {
    id,
    agent,
    ...workOf(view, entry),
    checkout: workspace.isHere(entry.machine) ? entry.info.checkout : undefined,
    self: (workspace.isHere(entry.machine) && session === self) || undefined,
    state: state === 'working' ? 'working' : 'idle',
    sharing,
    prompt: sharing.prompts && prompt ? inert(prompt) : undefined,
    claims: claims.map((claim) => claimStatus(workspace, claim)),
  };
}

function untrackedStatus(engine: Parts, clone: Clone): Status {
  const { joined } = engine.workspaces;
  const relays = joined.map(({ relayState }) => relayState);
  return {
    asOf: isoTime(engine.clock.now()),
    relay: relays.find((state) => state === 'offline') ?? relays[0] ?? 'none',
    repository: { name: nameOf(clone), tracked: false },
    sessions: [],
    overlaps: [],
    forecast: [],
    unmerged: [],
    members: [],
    sharing: engine.preferences.sharing(),
    paused: engine.preferences.paused,
    problems: [notTracked(clone), ...engine.workspaces.problems],
  };
}

async function statusOf(
  engine: Parts,
  scope: Scope & Pick<Viewpoint, 'self'>,
  { narrowTo, cached }: { narrowTo: string[]; cached: boolean | undefined },
): Promise<Status> {
  const { workspace, repository, tree } = scope;
  const isAsked = (path: string): boolean =>
    narrowTo.length === 0 || narrowTo.some((pattern) => covers(pattern, path));
  const forecast =
    tree && (await engine.forecaster.settledFindings(tree, { all: true }, { cached }));
  if (tree && forecast) engine.history.record(tree, forecast);
  const findings =
    forecast?.findings.filter(({ sides }) => sides.some(({ path }) => isAsked(path))) ?? [];
  const held = [...workspace.roster.pathsIn(repository.id)].filter(isAsked);
  const allClaims = workspace.liveClaims(
    repository.id,
    ({ pattern }) =>
      narrowTo.length === 0 || narrowTo.some((asked) => analyzePathOverlap(asked, pattern).overlap),
  );
  const privacy = tree?.worktree.privacy;
  const [door, findingsDoor, claimsDoor] = await Promise.all([
    openDoor(privacy, held),
    openDoor(privacy, findings.flatMap(pathsOf)),
    openDoor(
      privacy,
      allClaims.map(({ pattern }) => pattern),
    ),
  ]);
  const view = {
    ...scope,
    ...engine.view(),
    door,
  };
  const claims = groupBy(
    allClaims.flatMap((claim) => {
      const pattern = claimsDoor.show(claim.pattern);
      return pattern ? [{ ...claim, pattern }] : [];
    }),
    ({ machine, holder }) => holderKey(machine, holder),
  );
  const shown = held.flatMap((path) => door.show(path) ?? []);
  const listed = tree && findingsInStatus({ ...view, tree, door: findingsDoor }, findings, shown);
  const hidden = tree
    ? hiddenFindings(findings, tree, view.acceptedAt(tree.root), findingsDoor)
    : [];
  const problems = await problemsOf(tree, [...engine.scopes.gaps(view), ...(forecast?.gaps ?? [])]);
  const entries = workspace.roster
    .inRepository(repository.id)
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  return {
    asOf: isoTime(engine.clock.now()),
    relay: workspace.relayState,
    repository: {
      name: inert(repository.name),
      tracked: true,
      id: repository.id,
      workspace: workspace.name ?? undefined,
    },
    sessions: entries
      .filter(isLive)
      .map((entry) => sessionOf(view, entry, claims.get(entry.key) ?? [])),
    ...(listed ?? { overlaps: [], forecast: [] }),
    unmerged: entries
      .filter((entry) => !isLive(entry))
      .map((entry) => workOf(view, entry))
      .filter(({ files }) => files.length > 0),
    members: membersOf(workspace, view.now),
    sharing: engine.preferences.sharing(tree ? sharingKeys(tree) : [repository.id]),
    paused: engine.preferences.paused,
    problems: [...problems, ...problemOfHidden(hidden), ...(listed ? tooManyToList(listed) : [])],
  };
}

export async function status(engine: Parts, params: Params<'status'>): Promise<Status> {
  const scope =
    params.repository !== undefined || params.cwd === undefined
      ? engine.scopes.named(params)
      : await engine.scopes.hereOrClone(params.cwd);
  if (!('tree' in scope)) return untrackedStatus(engine, scope);
  const { tree, directory } = scope;
  const narrowTo = tree
    ? (params.paths ?? []).map((typed) => patternIn({ tree, directory }, typed))
    : [];
  const self = (await engine.scopes.caller(params.caller, tree))?.id;
  if (!params.cached) await engine.upkeep.refresh(scope);
  return statusOf(engine, { ...scope, self }, { narrowTo, cached: params.cached });
}

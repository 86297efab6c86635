import { groupBy, sortedBy } from '../../shared/collections.js';
import { type Finding, namesIn, type Side } from '../../shared/finding.js';
import type { Params } from '../../shared/local-api.js';
import { covers } from '../../shared/patterns/covers.js';
import { analyzePathOverlap } from '../../shared/patterns/overlap.js';
import type { Claim, Profile } from '../../shared/protocol.js';
import { holderKey, isLive, type RosterEntry } from '../../shared/roster.js';
import type {
  ClaimStatus,
  Findings,
  MemberStatus,
  Problem,
  PushedStatus,
  SessionStatus,
  Status,
  UnmergedStatus,
} from '../../shared/status.js';
import { inert } from '../../shared/text.js';
import { isoTime } from '../../shared/timing.js';
import { doorOf, problemsOf } from '../engine/doors.js';
import type { Engine } from '../engine/engine.js';
import { refresh } from '../engine/upkeep.js';
import type { Clone } from '../git/identity.js';
import type { Forecast } from '../model/findings/find.js';
import { hiddenFindings, problemsOfHidden } from '../model/findings/hidden.js';
import { findingsInStatus, tooManyToList, type Viewpoint } from '../model/findings/in-status.js';
import { keyOfEntry } from '../model/findings/piece.js';
import { pathsOf } from '../model/findings/present.js';
import { problemOfFailure } from '../model/findings/trials.js';
import { problemOfOffer } from '../model/notices/tracking.js';
import { nameOf } from '../model/repositories.js';
import { type Scope, sharingKeys, type Tree } from '../model/tree.js';
import type { Workspace } from '../team/workspace.js';
import { patternIn } from './patterns.js';
import { callerOf, gapsIn, hereOrClone, recordedForecast, scopeNamed } from './scopes.js';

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
      const profile = { version: version && inert(version), mode, hooksFired };
      return { name: machine.name, online, lastSeenAt, ...profile };
    }),
  }));
}

/** What sessions and unmerged work have in common. */
function workOf({ workspace, door, held }: Viewpoint, entry: RosterEntry): UnmergedStatus {
  const { member, machine } = workspace.whereabouts(entry.machine);
  const { branch, worktree, lastActiveAt, truncated } = entry.info;
  const paths = door.showAll([...entry.files.keys()]).filter((path) => held.has(path));
  const files = paths.sort().map((path) => ({ path, uncertain: entry.files.get(path)?.uncertain }));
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

/** A machine that goes away leaves a holder for each session, and they are one piece of work. */
function unmergedOf(view: Viewpoint, entries: RosterEntry[]): UnmergedStatus[] {
  const byWork = groupBy(entries, keyOfEntry);
  return Array.from(byWork.values(), (holders) => {
    const [latest] = holders.sort((a, b) => b.info.lastActiveAt - a.info.lastActiveAt);
    const truncated = holders.reduce((sum, { info }) => sum + (info.truncated ?? 0), 0);
    const files = new Map(holders.flatMap((holder) => [...holder.files]));
    return { ...workOf(view, { ...latest, files }), truncated: truncated || undefined };
  }).filter(({ files }) => files.length > 0);
}

/** An agent asks about paths before it edits them, when there is no finding yet. */
async function pushedAt(
  tree: Tree,
  { pieces, hasLanded }: Forecast,
  isAsked: (path: string) => boolean,
): Promise<PushedStatus[]> {
  const target = pieces.find(({ checkout }) => checkout === tree.id)?.target;
  const branches = pieces
    .filter(({ origin, isCopy, isBot }) => origin === 'pushed' && !isCopy && !isBot)
    .filter((piece) => target === undefined || piece.target === target)
    .map(({ key, member, branch, work }) => {
      const paths = [...work.files.keys()].filter((path) => isAsked(path) && !hasLanded(key, path));
      return { member, branch, paths };
    });
  const door = await doorOf(
    tree,
    branches.flatMap(({ paths }) => paths),
  );
  return branches
    .map(({ paths, ...names }) => ({
      ...names,
      files: door.showAll(paths).map((path) => ({ path })),
    }))
    .filter(({ files }) => files.length > 0);
}

/** With the sessions that held its files before they went out of sight. */
function asLastSeen(finding: Finding, sessions: RosterEntry[]): Finding {
  const sideAsSeen = (side: Side): Side => {
    const holdings = sessions.flatMap((entry) => {
      const file = entry.files.get(side.path);
      return file && keyOfEntry(entry) === side.work ? { entry, file } : [];
    });
    return holdings.length > 0 ? { ...side, source: 'session', holdings } : side;
  };
  const [first, second] = finding.sides;
  return { ...finding, sides: [sideAsSeen(first), sideAsSeen(second)] };
}

/** Marks the problem that sharing the repository would end. */
function withOffer(engine: Engine, scope: Scope, problems: Problem[]): Problem[] {
  const offer = scope.tree && engine.registry.offerOf(scope.tree);
  if (!offer) return problems;
  const offeredBy =
    engine.workspaces.choiceOf(offer.workspace) ?? offer.workspace.identity.workspace;
  const { message } = problemOfOffer(offer);
  return problems.map((one) => (one.message === message ? { ...one, offeredBy } : one));
}

function claimStatus({ workspace, door }: Viewpoint, claim: Claim): ClaimStatus[] {
  const { id, machine, note, expiresAt } = claim;
  const confirmed = !workspace.isHere(machine) || workspace.claims.isConfirmed(id);
  const about = { note: note && inert(note), expiresAt: isoTime(expiresAt), confirmed };
  return door.showAll([claim.pattern]).map((pattern) => ({ pattern, ...about }));
}

function sessionOf(view: Viewpoint, entry: RosterEntry, claims: Claim[] = []): SessionStatus {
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
    claims: claims.flatMap((claim) => claimStatus(view, claim)),
  };
}

function untrackedStatus(engine: Engine, clone: Clone): Status {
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
    problems: [engine.registry.whyUntracked(clone), ...engine.workspaces.problems],
  };
}

async function statusOf(engine: Engine, scope: Scope, params: Params<'status'>): Promise<Status> {
  const { workspace, repository, tree, directory } = scope;
  const { cached, paths = [] } = params;
  const narrowTo = tree ? paths.map((typed) => patternIn({ tree, directory }, typed)) : [];
  const self = (await callerOf(engine, params.caller, tree))?.id;
  if (!cached) await refresh(engine, scope);
  const isAsked = (path: string): boolean =>
    narrowTo.length === 0 || narrowTo.some((pattern) => covers(pattern, path));
  const forecast = tree && (await recordedForecast(engine, tree, { cached }));
  const all = forecast?.findings ?? [];
  const findings = narrowTo.length > 0 ? all.filter((one) => namesIn(one).some(isAsked)) : all;
  const held = [...workspace.roster.pathsIn(repository.id)].filter(isAsked);
  const meets = ({ pattern }: Claim): boolean =>
    narrowTo.length === 0 || narrowTo.some((asked) => analyzePathOverlap(asked, pattern).overlap);
  const claims = workspace.liveClaims(repository.id, meets);
  const patterns = claims.map(({ pattern }) => pattern);
  const door = await doorOf(tree, [...held, ...findings.flatMap(pathsOf), ...patterns]);
  const view = { ...scope, ...engine.view(), self, door, held: new Set(door.showAll(held)) };
  const byHolder = groupBy(claims, ({ machine, holder }) => holderKey(machine, holder));
  const list = (some: Finding[]): Required<Findings> =>
    tree
      ? findingsInStatus({ ...view, tree }, some)
      : { overlaps: [], forecast: [], uncompared: [] };
  const listed = list(findings);
  const hidden = tree
    ? problemsOfHidden(hiddenFindings(findings, tree, door), view.acceptedAt(tree.root))
    : [];
  const failure = tree && forecast ? problemOfFailure(forecast, tree.id) : [];
  const problems = await problemsOf(tree, [...gapsIn(engine, view), ...(forecast?.gaps ?? [])]);
  const entries = sortedBy(workspace.roster.inRepository(repository.id), ({ key }) => key);
  const sessionsOf = (live: RosterEntry[]): SessionStatus[] =>
    live.map((entry) => sessionOf(view, entry, byHolder.get(entry.key)));
  const { lastSeen } = workspace.replica;
  const seen = lastSeen?.sessions.filter(({ info }) => info.repository === repository.id) ?? [];
  return {
    asOf: isoTime(engine.clock.now()),
    relay: workspace.relayState,
    repository: {
      name: inert(repository.name),
      tracked: true,
      id: repository.id,
      workspace: workspace.name ?? undefined,
    },
    checkout: tree?.id,
    sessions: sessionsOf(entries.filter(isLive)),
    ...listed,
    unmerged: unmergedOf(
      view,
      entries.filter((entry) => !isLive(entry)),
    ),
    pushed:
      tree && forecast && narrowTo.length > 0 ? await pushedAt(tree, forecast, isAsked) : undefined,
    lastSeen: lastSeen && {
      at: isoTime(lastSeen.at),
      sessions: sessionsOf(seen),
      ...list(findings.map((finding) => asLastSeen(finding, seen))),
    },
    members: membersOf(workspace, view.now),
    sharing: engine.preferences.sharing(tree ? sharingKeys(tree) : [repository.id]),
    paused: engine.preferences.paused,
    problems: [
      ...withOffer(engine, scope, problems),
      ...hidden,
      ...failure,
      ...tooManyToList(listed),
    ],
  };
}

export async function status(engine: Engine, params: Params<'status'>): Promise<Status> {
  const { cwd, repository } = params;
  const isHere = repository === undefined && cwd !== undefined;
  const scope = isHere ? await hereOrClone(engine, cwd) : scopeNamed(engine, params);
  return 'tree' in scope ? statusOf(engine, scope, params) : untrackedStatus(engine, scope);
}

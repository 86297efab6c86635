import { RuniError, UsageError } from '../../shared/errors.js';
import { formatInviteLink, parseInviteLink } from '../../shared/invite-link.js';
import { LIMITS } from '../../shared/limits.js';
import type { Params, ResultOf, Results } from '../../shared/local-api.js';
import { nameSchema } from '../../shared/presence.js';
import { REVOKED } from '../../shared/protocol.js';
import { type Mode, SETTINGS } from '../../shared/settings.js';
import { inert, quoted } from '../../shared/text.js';
import { isoTime, TIMING } from '../../shared/timing.js';
import type { Engine } from '../engine/engine.js';
import { askRelay, hearFrom } from '../engine/relays.js';
import { isRecognisable } from '../model/repositories.js';
import { enrol, isExposed } from '../team/enrol.js';
import type { Workspace } from '../team/workspace.js';
import { machineName } from '../team/workspaces.js';
import { scopeIfAny } from './scopes.js';
import { membersOf } from './status.js';

type Shareable = Results['join']['shareable'];

function checkName(name: string): string {
  const normal = name.normalize('NFC');
  if (nameSchema.safeParse(normal).success) return normal;
  throw new UsageError(
    `${quoted(name)} cannot be a member's or a machine's name.`,
    `Use up to ${LIMITS.nameLength} letters, digits and . _ @ -, starting with a letter or a digit.`,
  );
}

/** A newer admin's Runi may recommend one that this one lacks. */
function recommendedIn({ replica }: Workspace): Mode | undefined {
  return SETTINGS.mode.find((mode) => mode === replica.recommended);
}

/** The one named, or that of the current repository, or the only one. */
async function workspaceFor(engine: Engine, params: Params<'leave'>): Promise<Workspace> {
  const here = params.workspace === undefined ? await scopeIfAny(engine, params) : undefined;
  return here?.workspace.uplink ? here.workspace : engine.workspaces.choose(params.workspace);
}

async function part(engine: Engine, workspace: Workspace): Promise<boolean> {
  const { uplink } = workspace;
  // The token of a copied home is also the original's.
  const revoked =
    !uplink?.hasMoved &&
    (await askRelay(engine, workspace, { op: 'leave' }).then(
      () => true,
      () => uplink?.whyOffline.message === REVOKED,
    ));
  engine.workspaces.remove(workspace);
  return revoked;
}

/** Whoever joins from inside a tracked repository may mean to bring it along. They are asked. */
async function shareableAt(engine: Engine, workspace: Workspace, cwd?: string): Promise<Shareable> {
  const { registry, workspaces } = engine;
  const here = await scopeIfAny(engine, { cwd });
  if (!here || here.workspace.uplink) return undefined;
  const { repository } = here;
  if (registry.isKeptLocal(repository.id) || !isRecognisable(repository)) return undefined;
  return {
    name: inert(repository.name),
    workspace: workspaces.choiceOf(workspace),
    command: workspaces.trackCommand(workspace),
  };
}

export async function join(engine: Engine, params: Params<'join'>): ResultOf<'join'> {
  const invite = parseInviteLink(params.link);
  if (isExposed(invite.url) && !params.insecure) {
    const fix = 'Ask for a wss:// link. On a network that you trust, add --insecure.';
    throw new RuniError(`${invite.url} is not encrypted, and is not on this computer.`, fix);
  }
  const machine = params.machine === undefined ? machineName() : checkName(params.machine);
  const caFile = invite.url.startsWith('wss:') ? params.caFile : undefined;
  const { identity, token } = await enrol(engine.world.dial, { ...invite, caFile }, machine);
  const isSame = (old: Workspace): boolean => old.identity.salt === identity.salt;
  // A relay has one workspace of a name, so it has lost any other that had that name.
  const isLost = (old: Workspace): boolean =>
    old.url === invite.url && old.name === identity.workspace;
  const earlier = engine.workspaces.joined.filter((old) => isSame(old) || isLost(old));
  const workspace = engine.workspaces.add({ url: invite.url, caFile, token, identity });
  // What is not known by now is only offered, so a slow relay is given longer than usual.
  await hearFrom(engine, workspace, TIMING.hello);
  engine.registry.agreeToAll(workspace, earlier);
  // A new invite to the same workspace replaces the old membership, revoked or not.
  for (const old of earlier) {
    if (isSame(old)) workspace.removals.remember(old.removals.all);
    if (old.identity.member === identity.member) workspace.mailbox.takeOver(old.mailbox);
    await part(engine, old);
  }
  workspace.repeatRemovals();
  // The claims that moved here with their repositories are decided before the command returns.
  await hearFrom(engine, workspace);
  const recommended = recommendedIn(workspace);
  const namesIn = (which: Workspace): string[] =>
    engine.registry.all
      .filter((tracked) => tracked.workspace === which)
      .map(({ repository }) => inert(repository.name));
  return {
    workspace: identity.workspace,
    member: identity.member,
    tracked: namesIn(workspace),
    shareable: await shareableAt(engine, workspace, params.cwd),
    local: namesIn(engine.workspaces.alone),
    recommendedMode: recommended === engine.preferences.settings.mode ? undefined : recommended,
  };
}

export async function leave(engine: Engine, params: Params<'leave'>): ResultOf<'leave'> {
  if (engine.workspaces.problems.length > 0) {
    engine.workspaces.acceptLoss();
    return { workspace: 'the team', revoked: false };
  }
  const workspace = await workspaceFor(engine, params);
  return { workspace: workspace.identity.workspace, revoked: await part(engine, workspace) };
}

export async function invite(engine: Engine, params: Params<'invite'>): ResultOf<'invite'> {
  const member = checkName(params.member);
  const workspace = await workspaceFor(engine, params);
  const { code, expiresAt } = await askRelay(engine, workspace, {
    op: 'invite',
    member,
    admin: params.admin ?? false,
    reusable: params.reusable ?? false,
    ttl: params.ttl ?? TIMING.inviteDefault,
  });
  return {
    link: formatInviteLink({ url: workspace.url ?? '', code }),
    expiresAt: isoTime(expiresAt - (workspace.uplink?.offset ?? 0)),
  };
}

export async function members(engine: Engine, params: Params<'members'>): ResultOf<'members'> {
  const workspace = await workspaceFor(engine, params);
  if (params.remove !== undefined) {
    const member = checkName(params.remove);
    const machine = params.machine === undefined ? undefined : checkName(params.machine);
    const op = machine ? { op: 'revoke' as const, machine } : { op: 'remove' as const };
    await askRelay(engine, workspace, { ...op, member });
  }
  if (params.recommend !== undefined) {
    await askRelay(engine, workspace, { op: 'recommend', mode: params.recommend ?? undefined });
  }
  await hearFrom(engine, workspace);
  const { identity, relayState: relay, uplink } = workspace;
  const problem = relay === 'offline' ? uplink?.whyOffline : undefined;
  return {
    workspace: identity.workspace,
    relay,
    members: membersOf(workspace, engine.clock.now()),
    recommendedMode: recommendedIn(workspace),
    problem,
  };
}

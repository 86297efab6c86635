import { RuniError } from '../../shared/errors.js';
import { formatInviteLink, parseInviteLink } from '../../shared/invite-link.js';
import { LIMITS } from '../../shared/limits.js';
import type { Params, Results } from '../../shared/local-api.js';
import { nameSchema } from '../../shared/presence.js';
import { inert, quoted } from '../../shared/text.js';
import { TIMING } from '../../shared/timing.js';
import type { Core } from '../core.js';
import { askRelay } from '../engine/relays.js';
import { hearFromRelay, scopeIfAny } from '../engine/scopes.js';
import { dialWebSocket } from '../platform/web-socket.js';
import { enrol, isExposed } from '../team/enrol.js';
import type { Workspace } from '../team/workspace.js';
import { machineName } from '../team/workspaces.js';
import { isoTime, membersOf } from './status.js';
import { trackForTeam } from './tracking.js';

function checkName(name: string): string {
  const normal = name.normalize('NFC');
  if (nameSchema.safeParse(normal).success) return normal;
  throw new RuniError(
    `${quoted(name)} cannot be a member's or a machine's name.`,
    `Use up to ${LIMITS.nameLength} letters, digits and . _ @ -, starting with a letter or a digit.`,
    { usage: true },
  );
}

/** The one named, or that of the current repository, or the only one. */
async function workspaceFor(core: Core, params: Params<'leave'>): Promise<Workspace> {
  const here = params.workspace === undefined ? await scopeIfAny(core, params) : undefined;
  return here?.workspace.uplink ? here.workspace : core.workspaces.choose(params.workspace);
}

async function part(core: Core, workspace: Workspace): Promise<boolean> {
  const revoked = await askRelay(core, workspace, { op: 'leave' }).then(
    () => true,
    () => workspace.uplink?.refused ?? false,
  );
  core.workspaces.remove(workspace);
  core.publisher.flush();
  core.revision.bump();
  return revoked;
}

/** Joining from inside a repository that is tracked here means joining with that repository. */
async function shareCurrent(
  core: Core,
  workspace: Workspace,
  cwd: string | undefined,
): Promise<string | undefined> {
  const here = await scopeIfAny(core, { cwd });
  if (!here || here.workspace.uplink || core.registry.isKeptLocal(here.repository.id))
    return undefined;
  const obstacle = await trackForTeam(core, workspace, here.repository);
  return obstacle === undefined ? here.repository.name : undefined;
}

export async function join(core: Core, params: Params<'join'>): Promise<Results['join']> {
  const invite = parseInviteLink(params.link);
  if (isExposed(invite.url) && !params.insecure) {
    throw new RuniError(
      `${invite.url} is not encrypted, and is not on this computer.`,
      'Ask for a wss:// link. On a network that you trust, add --insecure.',
    );
  }
  const machine = params.machine === undefined ? machineName() : checkName(params.machine);
  const caFile = invite.url.startsWith('wss:') ? params.caFile : undefined;
  const { identity, token } = await enrol(dialWebSocket, { ...invite, caFile }, machine);
  const earlier = core.workspaces.joined.filter(({ identity: old }) => old.salt === identity.salt);
  const workspace = core.workspaces.add({ url: invite.url, caFile, token, identity });
  core.publisher.everythingChanged();
  core.publisher.flush();
  await hearFromRelay(core, workspace);
  // A new invite to the same workspace replaces the old membership, revoked or not.
  for (const old of earlier) await part(core, old);
  const shared = await shareCurrent(core, workspace, params.cwd);
  core.registry.markTold(workspace.repositories.map(({ id }) => id));
  core.publisher.flush();
  const namesIn = (which: Workspace): string[] =>
    core.registry.all
      .filter((tracked) => tracked.workspace === which)
      .map(({ repository }) => inert(repository.name));
  return {
    workspace: identity.workspace,
    member: identity.member,
    tracked: namesIn(workspace),
    shared,
    local: namesIn(core.workspaces.alone),
  };
}

export async function leave(core: Core, params: Params<'leave'>): Promise<Results['leave']> {
  const workspace = await workspaceFor(core, params);
  return { workspace: workspace.identity.workspace, revoked: await part(core, workspace) };
}

export async function invite(core: Core, params: Params<'invite'>): Promise<Results['invite']> {
  const member = checkName(params.member);
  const workspace = await workspaceFor(core, params);
  const { code, expiresAt } = await askRelay(core, workspace, {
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

export async function members(core: Core, params: Params<'members'>): Promise<Results['members']> {
  const workspace = await workspaceFor(core, params);
  if (params.remove !== undefined) {
    await askRelay(core, workspace, { op: 'remove', member: checkName(params.remove) });
  }
  await hearFromRelay(core, workspace);
  const { identity, relayState: relay, uplink } = workspace;
  const problem = relay === 'offline' ? uplink?.whyOffline : undefined;
  return { workspace: identity.workspace, relay, members: membersOf(workspace), problem };
}

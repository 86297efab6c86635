import { RuniError } from '../../shared/errors.js';
import { fullUpdate } from '../../shared/holders.js';
import type { Params, Results } from '../../shared/local-api.js';
import type { Sharing } from '../../shared/presence.js';
import { inert } from '../../shared/text.js';
import type { Core } from '../core.js';
import { hearFromRelay, refresh, scopeIfAny } from '../engine/scopes.js';
import { sharingKeys } from '../engine/trees.js';
import type { Tracked } from '../store/registry.js';
import { passGate } from '../team/gate.js';

function keysOf(core: Core, { repository }: Tracked): string[] {
  const clones = core.trees.ofRepository(repository.id).map((tree) => tree.clone.commonDir);
  return [...clones, repository.id];
}

/** Resolves when the relays that are in reach have what teammates now get. */
async function republish(core: Core): Promise<void> {
  for (const session of core.sessions.all) {
    const tree = core.trees.get(session.current ?? '');
    if (
      session.prompt === undefined ||
      (tree && core.preferences.sharing(sharingKeys(tree)).prompts)
    )
      continue;
    session.prompt = undefined;
    core.sessions.changed(session);
  }
  core.publisher.everythingChanged();
  core.publisher.flush();
  core.revision.bump();
  await Promise.all(core.workspaces.joined.map((workspace) => hearFromRelay(core, workspace)));
}

export async function share(core: Core, params: Params<'share'>): Promise<Results['share']> {
  const { preferences } = core;
  const scope = await scopeIfAny(core, params);
  if (params.repo && !scope) {
    throw new RuniError(
      'This directory is not in a tracked repository.',
      'Run it in one, or first: runi track',
    );
  }
  const { prompts, lines } = params;
  if (prompts !== undefined || lines !== undefined) {
    const turns = { prompts, lines };
    if (params.repo && scope) preferences.setRepositorySharing(keysOf(core, scope), turns);
    else preferences.setMachineSharing(turns);
    await republish(core);
  }
  const machine = preferences.sharing();
  const inForce = (tracked: Tracked): Sharing & { name: string } => ({
    name: inert(tracked.repository.name),
    ...preferences.sharing(keysOf(core, tracked)),
  });
  const exceptions = core.registry.all
    .filter(({ repository }) => repository.id !== scope?.repository.id)
    .map(inForce)
    .filter((other) => other.prompts !== machine.prompts || other.lines !== machine.lines);
  return { machine, repository: scope && inForce(scope), exceptions };
}

export async function preview(core: Core, params: Params<'preview'>): Promise<Results['preview']> {
  const scope = await scopeIfAny(core, params);
  if (scope) await refresh(core, scope);
  const { joined, alone } = core.workspaces;
  const workspaces = joined.map(({ identity, announcer, claims }) => ({
    workspace: identity.workspace,
    presence: announcer?.preview ?? fullUpdate([]),
    claims: claims.preview,
  }));
  if (joined.length === 0) {
    // Nothing leaves this machine yet. This is what would, to look at before joining.
    const holders = core.preferences.paused ? [] : alone.roster.ofMachine(alone.identity.machine);
    const copies = holders.map(({ info, files }) => ({ info, files: new Map(files) }));
    const presence = fullUpdate(passGate(copies).values());
    workspaces.push({
      workspace: '(none joined, so nothing is sent)',
      presence,
      claims: alone.claims.preview,
    });
  }
  return { paused: core.preferences.paused, workspaces };
}

export async function pause(core: Core, { paused }: Params<'pause'>): Promise<Results['pause']> {
  core.preferences.setPaused(paused);
  await republish(core);
  return { paused };
}

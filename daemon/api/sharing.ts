import { isDeepStrictEqual } from 'node:util';
import { RuniError } from '../../shared/errors.js';
import { fullUpdate } from '../../shared/holders.js';
import type { Params, Results } from '../../shared/local-api.js';
import type { Sharing } from '../../shared/presence.js';
import { inert } from '../../shared/text.js';
import type { Engine } from '../engine/engine.js';
import type { Tracked } from '../model/tree.js';
import { ContentKey } from '../team/content-key.js';
import { passGate } from '../team/gate.js';

type Parts = Pick<
  Engine,
  'preferences' | 'registry' | 'workspaces' | 'trees' | 'scopes' | 'relays' | 'upkeep'
>;

function keysOf(engine: Parts, { repository }: Tracked): string[] {
  const clones = engine.trees.ofRepository(repository.id).map((tree) => tree.clone.commonDir);
  return [...clones, repository.id];
}

export async function share(engine: Parts, params: Params<'share'>): Promise<Results['share']> {
  const { preferences } = engine;
  const scope = await engine.scopes.ifAny(params);
  if (params.repo && !scope) {
    throw new RuniError(
      'This directory is not in a tracked repository.',
      'Run it in one, or first: runi track',
    );
  }
  const { prompts, lines, diffs } = params;
  const turns = { prompts, lines, diffs };
  if (Object.values(turns).some((turn) => turn !== undefined)) {
    if (params.repo && scope) preferences.setRepositorySharing(keysOf(engine, scope), turns);
    else preferences.setMachineSharing(turns);
    await engine.relays.hearFromAll();
  }
  const machine = { diffs: false, ...preferences.sharing() };
  const inForce = (tracked: Tracked): Required<Sharing> & { name: string } => ({
    name: inert(tracked.repository.name),
    diffs: false,
    ...preferences.sharing(keysOf(engine, tracked)),
  });
  const exceptions = engine.registry.all
    .filter(({ repository }) => repository.id !== scope?.repository.id)
    .map(inForce)
    .filter(({ name: _name, ...other }) => !isDeepStrictEqual(other, machine));
  const overrides =
    scope && (Object.keys(preferences.overrides(keysOf(engine, scope))) as (keyof Sharing)[]);
  return { machine, repository: scope && { ...inForce(scope), overrides }, exceptions };
}

export async function preview(
  engine: Parts,
  params: Params<'preview'>,
): Promise<Results['preview']> {
  const scope = await engine.scopes.ifAny(params);
  if (scope && !params.cached) await engine.upkeep.refresh(scope);
  const { joined, alone } = engine.workspaces;
  const workspaces = joined.map(({ identity, announcer, claims }) => ({
    workspace: identity.workspace,
    presence: announcer?.preview ?? fullUpdate([]),
    claims: claims.preview,
  }));
  if (joined.length === 0) {
    // Nothing leaves this machine yet. This is what would, to look at before joining.
    const holders = engine.preferences.paused ? [] : alone.roster.ofMachine(alone.identity.machine);
    const copies = holders.map(({ info, files }) => ({ info, files: new Map(files) }));
    const presence = fullUpdate(passGate(copies, new ContentKey()).values());
    workspaces.push({
      workspace: '(none joined, so nothing is sent)',
      presence,
      claims: alone.claims.preview,
    });
  }
  return { paused: engine.preferences.paused, workspaces };
}

export async function pause(engine: Parts, { paused }: Params<'pause'>): Promise<Results['pause']> {
  engine.preferences.setPaused(paused);
  await engine.relays.hearFromAll();
  return { paused };
}

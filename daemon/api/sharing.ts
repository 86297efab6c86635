import { isDeepStrictEqual } from 'node:util';
import { RuniError } from '../../shared/errors.js';
import { fullUpdate } from '../../shared/holders.js';
import type { Params, ResultOf } from '../../shared/local-api.js';
import type { Sharing } from '../../shared/presence.js';
import { inert } from '../../shared/text.js';
import type { Engine } from '../engine/engine.js';
import { hearFromAll } from '../engine/relays.js';
import { refresh } from '../engine/upkeep.js';
import type { Tracked } from '../model/tree.js';
import { ContentKey } from '../team/content-key.js';
import { passGate } from '../team/gate.js';
import { scopeIfAny, TRACK_FIRST } from './scopes.js';

/** The owner's settings and switches. */

function keysOf(engine: Engine, { repository }: Tracked): string[] {
  const clones = engine.trees.ofRepository(repository.id).map((tree) => tree.clone.commonDir);
  return [...clones, repository.id];
}

export async function share(engine: Engine, params: Params<'share'>): ResultOf<'share'> {
  const { preferences } = engine;
  const scope = await scopeIfAny(engine, params);
  if (params.repo && !scope)
    throw new RuniError('This directory is not in a tracked repository.', TRACK_FIRST);
  const { prompts, lines, diffs } = params;
  const turns = { prompts, lines, diffs };
  if (Object.values(turns).some((turn) => turn !== undefined)) {
    if (params.repo && scope) preferences.setRepositorySharing(keysOf(engine, scope), turns);
    else preferences.setMachineSharing(turns);
    await hearFromAll(engine);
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

export async function preview(engine: Engine, params: Params<'preview'>): ResultOf<'preview'> {
  const scope = await scopeIfAny(engine, params);
  if (scope && !params.cached) await refresh(engine, scope);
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
    const workspace = '(none joined, so nothing is sent)';
    workspaces.push({ workspace, presence, claims: alone.claims.preview });
  }
  return { paused: engine.preferences.paused, workspaces };
}

export async function pause(engine: Engine, { paused }: Params<'pause'>): ResultOf<'pause'> {
  engine.preferences.setPaused(paused);
  await hearFromAll(engine);
  const unreached = engine.workspaces.joined.some(({ relayState }) => relayState === 'offline');
  return { paused, unreached: unreached || undefined };
}

export async function config(engine: Engine, { key, value }: Params<'config'>): ResultOf<'config'> {
  const { preferences, world } = engine;
  if (key !== undefined) preferences.configure(key, value);
  if (key !== 'mode' || value === undefined) return preferences.settings;
  // Loaded on first use, since the installers bring parsers that most daemons never need.
  const { followMode } = await import('../../agents/follow-mode.js');
  const { settings } = preferences;
  return { ...settings, hooks: followMode(world.files.home, settings.mode) };
}

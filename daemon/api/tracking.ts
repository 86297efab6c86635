import { RuniError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import type { Params, RepositorySummary, Results } from '../../shared/local-api.js';
import type { Repository } from '../../shared/protocol.js';
import { inert, quoted } from '../../shared/text.js';
import type { Engine } from '../engine/engine.js';
import { checkoutAround } from '../engine/scopes.js';
import type { Checkout } from '../git/checkout.js';
import { branchExists } from '../git/identity.js';
import { type Clone, describeClone, nameOf } from '../model/repositories.js';
import type { Tracked } from '../model/tree.js';
import { shortHash } from '../platform/ids.js';
import { Unsettled } from '../team/requests.js';
import type { Workspace } from '../team/workspace.js';

type Parts = Pick<Engine, 'registry' | 'workspaces' | 'trees' | 'scopes' | 'relays'>;

const OWN_BASE =
  "That base applies to this machine alone. Only an admin can change the workspace's.";

function summaryOf(engine: Parts, { repository, workspace }: Tracked): RepositorySummary {
  const trees = engine.trees.ofRepository(repository.id);
  return {
    id: repository.id,
    name: inert(repository.name),
    workspace: workspace.name,
    base: repository.base === undefined ? null : inert(repository.base),
    worktrees: trees.map(({ root }) => root),
    checkouts: trees.map(({ id, root }) => ({ id, root })),
  };
}

async function checkRequest(checkout: Checkout, params: Params<'track'>): Promise<void> {
  const { as: name, base, local, workspace } = params;
  if (name !== undefined && (name.trim() === '' || inert(name) !== name)) {
    const message = `A name is one line of up to ${LIMITS.labelLength} visible characters.`;
    throw new RuniError(message, 'For example: runi track --as acme/api', { usage: true });
  }
  if (local && workspace !== undefined) {
    throw new RuniError('--local and --workspace contradict each other.', 'Give one.', {
      usage: true,
    });
  }
  if (base !== undefined && (inert(base) !== base || !(await branchExists(checkout, base)))) {
    throw new RuniError(
      `This clone has no branch ${quoted(base)}.`,
      'Check the name, or fetch it first.',
    );
  }
}

/**
 * Tracks it for the whole workspace, whose base only an admin chooses. Returns why not, where that is
 * no fault of the request.
 */
export async function trackForTeam(
  engine: Pick<Engine, 'relays'>,
  workspace: Workspace,
  repository: Repository,
): Promise<string | undefined> {
  const isNamed = repository.id === shortHash(`name:${repository.name}`);
  if (repository.remotes.length === 0 && !isNamed) {
    return 'It has no remote by which teammates could recognise it. To share it, each of you runs: runi track --as NAME';
  }
  try {
    const base = workspace.isAdmin ? repository.base : undefined;
    await engine.relays.ask(workspace, { op: 'track', repository: { ...repository, base } });
    await engine.relays.hearFrom(workspace);
    return undefined;
  } catch (error) {
    if (!(error instanceof Unsettled)) throw error;
    return `${error.message} Run runi track again when it is back.`;
  }
}

/** The workspace to ask, or else why there is none to ask. */
function destination(
  engine: Parts,
  params: Params<'track'>,
  known: Tracked | undefined,
): Workspace | string | undefined {
  const chosen =
    params.workspace === undefined ? undefined : engine.workspaces.choose(params.workspace);
  if (known?.workspace.uplink) {
    if (chosen && chosen !== known.workspace) {
      throw new RuniError(
        `${known.repository.name} belongs to the workspace ${known.workspace.name}, and can belong to only one.`,
        'An admin can take it out with: runi untrack',
      );
    }
    if (params.local)
      return `The workspace ${known.workspace.name} tracks it, and gets nothing of it from this machine. To share it: runi track`;
    return params.base === undefined ? undefined : known.workspace;
  }
  const { joined } = engine.workspaces;
  if (chosen || params.local || joined.length === 0) return chosen;
  return joined.length === 1
    ? joined[0]
    : 'This machine is in several workspaces. To share it: runi track --workspace NAME';
}

/** A workspace's entry comes first, even while the repository is kept local. */
function findKnown(
  { registry }: Parts,
  clone: Clone,
  name: string | undefined,
): Tracked | undefined {
  const all = [...registry.shared, ...registry.all];
  return name === undefined
    ? registry.find(clone, all)
    : all.find(({ repository }) => repository.name === name);
}

export async function track(engine: Parts, params: Params<'track'>): Promise<Results['track']> {
  const { registry } = engine;
  const { checkout } = checkoutAround(params.cwd);
  await checkRequest(checkout, params);
  await engine.relays.hearFromAll();
  const clone = await engine.trees.reidentify(checkout);
  const known = findKnown(engine, clone, params.as);
  const described = known?.repository ?? describeClone(clone, params.as);
  const repository = { ...described, base: params.base ?? described.base };

  const to = destination(engine, params, known);
  const obstacle = typeof to === 'object' ? await trackForTeam(engine, to, repository) : to;
  const isForTeam = typeof to === 'object' && to.isAdmin && obstacle === undefined;
  const replaced = registry.find(clone);
  const isRenamed =
    replaced?.workspace === engine.workspaces.alone && replaced.repository.id !== repository.id;
  const isBaseOwn = typeof to === 'object' && !isForTeam && repository.base !== undefined;
  const ownBaseSoFar = isForTeam ? undefined : registry.ownBaseOf(repository.id);
  registry.remember(repository, {
    // A clone without remotes has nothing else to be known by.
    namedClone: params.as !== undefined || clone.remotes.length === 0 ? clone.commonDir : undefined,
    keptLocal: params.local ?? false,
    ownBase: isBaseOwn ? repository.base : ownBaseSoFar,
    replaces: isRenamed ? replaced.repository.id : undefined,
  });
  const { tree } = await engine.scopes.here(params.cwd);
  registry.markTold(registry.untold([tree]));
  await tree.worktree.settling();
  const note = obstacle ?? (isBaseOwn ? OWN_BASE : undefined);
  return { repository: summaryOf(engine, tree), note };
}

export async function untrack(
  engine: Parts,
  params: Params<'untrack'>,
): Promise<Results['untrack']> {
  const found = await engine.scopes.hereOrClone(params.cwd);
  if (!('tree' in found)) {
    throw new RuniError(`${nameOf(found)} is not tracked.`, 'See what is with: runi repos');
  }
  const { repository, workspace, clone } = found.tree;
  if (workspace.uplink) {
    await engine.relays.ask(workspace, { op: 'untrack', repository: repository.id });
    await engine.relays.hearFrom(workspace);
  }
  engine.registry.forget(repository.id);
  // It may also have been tracked here under another description, before the workspace's took over.
  const older = engine.registry.find(clone);
  if (older?.workspace === engine.workspaces.alone) engine.registry.forget(older.repository.id);
  return { name: inert(repository.name), workspace: workspace.name };
}

export async function repos(engine: Parts): Promise<Results['repos']> {
  await engine.relays.hearFromAll();
  return {
    repositories: engine.registry.all.map((tracked) => summaryOf(engine, tracked)),
    workspaces: engine.workspaces.joined.map(({ identity }) => identity.workspace),
  };
}

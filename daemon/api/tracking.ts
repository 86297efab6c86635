import { RuniError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import type { Params, RepositorySummary, Results } from '../../shared/local-api.js';
import type { Repository } from '../../shared/protocol.js';
import { inert, quoted } from '../../shared/text.js';
import type { Core } from '../core.js';
import { askRelay } from '../engine/relays.js';
import { hearFromRelay, hereAt, type Spot, spotAt, treeOrClone } from '../engine/scopes.js';
import { branchExists } from '../git/identity.js';
import { type Clone, describeClone, nameOf } from '../model/repositories.js';
import { shortHash } from '../platform/ids.js';
import type { Tracked } from '../store/registry.js';
import { Unsettled } from '../team/requests.js';
import type { Workspace } from '../team/workspace.js';

function summaryOf(core: Core, { repository, workspace }: Tracked): RepositorySummary {
  return {
    id: repository.id,
    name: inert(repository.name),
    workspace: workspace.name,
    base: repository.base === undefined ? null : inert(repository.base),
    worktrees: core.trees.ofRepository(repository.id).map(({ root }) => root),
  };
}

async function checkRequest({ checkout }: Spot, params: Params<'track'>): Promise<void> {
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

/** Tracks it for the whole workspace. Returns why not, where that is no fault of the request. */
export async function trackForTeam(
  core: Core,
  workspace: Workspace,
  repository: Repository,
): Promise<string | undefined> {
  const isNamed = repository.id === shortHash(`name:${repository.name}`);
  if (repository.remotes.length === 0 && !isNamed) {
    return 'It has no remote by which teammates could recognise it. To share it, each of you runs: runi track --as NAME';
  }
  try {
    await askRelay(core, workspace, { op: 'track', repository });
    await hearFromRelay(core, workspace);
    return undefined;
  } catch (error) {
    if (!(error instanceof Unsettled)) throw error;
    return `${error.message} Run runi track again when it is back.`;
  }
}

/** The workspace to ask, or else why there is none to ask. */
function destination(
  core: Core,
  params: Params<'track'>,
  known: Tracked | undefined,
): Workspace | string | undefined {
  const chosen =
    params.workspace === undefined ? undefined : core.workspaces.choose(params.workspace);
  if (known?.workspace.uplink) {
    if (chosen && chosen !== known.workspace) {
      throw new RuniError(
        `${known.repository.name} belongs to the workspace ${known.workspace.name}, and can belong to only one.`,
        'An admin can take it out with: runi untrack',
      );
    }
    if (params.local)
      return `The workspace ${known.workspace.name} tracks it for all members. To stop publishing: runi pause`;
    return params.base === undefined ? undefined : known.workspace;
  }
  const { joined } = core.workspaces;
  if (chosen || params.local || joined.length === 0) return chosen;
  return joined.length === 1
    ? joined[0]
    : 'This machine is in several workspaces. To share it: runi track --workspace NAME';
}

function findKnown(core: Core, clone: Clone, name: string | undefined): Tracked | undefined {
  if (name === undefined) return core.registry.find(clone);
  return core.registry.all.find(({ repository }) => repository.name === name);
}

export async function track(core: Core, params: Params<'track'>): Promise<Results['track']> {
  const spot = spotAt(params.cwd);
  await checkRequest(spot, params);
  await Promise.all(core.workspaces.joined.map((workspace) => hearFromRelay(core, workspace)));
  const clone = await core.trees.reidentify(spot.checkout);
  const known = findKnown(core, clone, params.as);
  const described = known?.repository ?? describeClone(clone, params.as);
  const repository = { ...described, base: params.base ?? described.base };

  const to = destination(core, params, known);
  const note = typeof to === 'object' ? await trackForTeam(core, to, repository) : to;
  const replaced = core.registry.find(clone);
  const isRenamed =
    replaced?.workspace === core.workspaces.alone && replaced.repository.id !== repository.id;
  if (isRenamed) core.registry.forget(replaced.repository.id);
  core.registry.remember(repository, {
    // A clone without remotes has nothing else to be known by.
    namedClone: params.as !== undefined || clone.remotes.length === 0 ? clone.commonDir : undefined,
    keptLocal: params.local ?? false,
  });
  core.trees.rebind();
  const { tree } = await hereAt(core, params.cwd);
  await tree.worktree.settling();
  core.publisher.flush();
  core.revision.bump();
  return { repository: summaryOf(core, tree), note };
}

export async function untrack(core: Core, params: Params<'untrack'>): Promise<Results['untrack']> {
  const found = await treeOrClone(core, spotAt(params.cwd));
  if (!('worktree' in found)) {
    throw new RuniError(`${nameOf(found)} is not tracked.`, 'See what is with: runi repos');
  }
  const { repository, workspace, clone } = found;
  if (workspace.uplink) {
    await askRelay(core, workspace, { op: 'untrack', repository: repository.id });
    await hearFromRelay(core, workspace);
  }
  core.registry.forget(repository.id);
  // It may also have been tracked here under another description, before the workspace's took over.
  const older = core.registry.find(clone);
  if (older?.workspace === core.workspaces.alone) core.registry.forget(older.repository.id);
  core.trees.rebind();
  core.publisher.flush();
  core.revision.bump();
  return { name: inert(repository.name), workspace: workspace.name };
}

export async function repos(core: Core): Promise<Results['repos']> {
  await Promise.all(core.workspaces.joined.map((workspace) => hearFromRelay(core, workspace)));
  return { repositories: core.registry.all.map((tracked) => summaryOf(core, tracked)) };
}

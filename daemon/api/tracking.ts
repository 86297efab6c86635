import { uniqueBy } from '../../shared/collections.js';
import { RuniError, UsageError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import type { Params, RepositorySummary, ResultOf } from '../../shared/local-api.js';
import { inert, quoted } from '../../shared/text.js';
import type { Engine } from '../engine/engine.js';
import { fetchOfAll } from '../engine/forecast/target-doubts.js';
import { askRelay, hearFrom, hearFromAll } from '../engine/relays.js';
import { branchExists, type Clone } from '../git/identity.js';
import type { Checkout } from '../git/locate.js';
import { refReaderOf } from '../git/ref-reader.js';
import { describeClone, isRecognisable, nameOf } from '../model/repositories.js';
import type { Tracked } from '../model/tree.js';
import { Unsettled } from '../team/requests.js';
import type { Workspace } from '../team/workspace.js';
import { checkoutAround, hereAt, hereOrClone } from './scopes.js';

const STAYS = 'It stays on this machine. To share it with your team: runi track';
const OWN_BASE =
  "That base applies to this machine alone. Only an admin can change the workspace's.";

function summaryOf(engine: Engine, { repository, workspace }: Tracked): RepositorySummary {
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

async function howToGetBranch({ cache }: Engine, checkout: Checkout): Promise<string> {
  const clone = await refReaderOf(checkout, cache).read(checkout);
  if (clone.config.narrowRemote === undefined) return 'Check the name, or fetch it first.';
  return `This clone fetches only some branches. To get all: ${fetchOfAll(clone)}`;
}

async function checkRequest(
  engine: Engine,
  checkout: Checkout,
  params: Params<'track'>,
): Promise<void> {
  const { as: name, base, local, workspace } = params;
  if (name !== undefined && (name.trim() === '' || inert(name) !== name)) {
    const message = `A name is one line of up to ${LIMITS.labelLength} visible characters.`;
    throw new UsageError(message, 'For example: runi track --as acme/api');
  }
  if (local && workspace !== undefined) {
    throw new UsageError('--local and --workspace contradict each other.', 'Give one.');
  }
  if (base !== undefined && (inert(base) !== base || !(await branchExists(checkout, base)))) {
    const fix = await howToGetBranch(engine, checkout);
    throw new RuniError(`This clone has no branch ${quoted(base)}.`, fix);
  }
}

/**
 * Tracks it for the whole workspace, whose base only an admin chooses. Returns why not, where that is
 * no fault of the request.
 */
async function trackForTeam(engine: Engine, tracked: Tracked): Promise<string | undefined> {
  const { repository, workspace } = tracked;
  if (!isRecognisable(repository)) {
    return 'It has no remote by which teammates could recognise it. To share it, each of you runs: runi track --as NAME';
  }
  try {
    const base = workspace.isAdmin ? repository.base : undefined;
    await askRelay(engine, workspace, { op: 'track', repository: { ...repository, base } });
    await hearFrom(engine, workspace);
    return undefined;
  } catch (error) {
    if (!(error instanceof Unsettled)) throw error;
    return `${error.message} Run runi track again when it is back.`;
  }
}

/** The workspace to share it with, or else why there is none. */
function destination(
  engine: Engine,
  known?: Tracked,
  chosen?: Workspace,
): Workspace | string | undefined {
  const { registry, workspaces } = engine;
  const shared = registry.shared.find(({ repository }) => repository.id === known?.repository.id);
  if (shared && chosen && chosen !== shared.workspace) {
    const message = `${shared.repository.name} belongs to the workspace ${shared.workspace.name}, and can belong to only one.`;
    throw new RuniError(message, 'An admin can take it out with: runi untrack');
  }
  const [only, another] = workspaces.joined;
  // That one of several workspaces has offered to take it does not make it the one that is meant.
  const several = 'This machine is in several workspaces. To share it: runi track --workspace NAME';
  return shared?.workspace ?? chosen ?? (another ? several : only);
}

function noteOnKeeping({ registry, workspaces }: Engine, clone: Clone): string | undefined {
  const workspace = registry.match(clone, [...registry.shared, ...registry.listed])?.workspace;
  if (!workspace) return undefined;
  return `The workspace ${workspace.name} tracks it, and gets nothing of it from this machine. To share it: ${workspaces.trackCommand(workspace)}`;
}

/** A workspace's entry comes first, even while the repository is offered or kept local. */
function findKnown(
  { registry }: Engine,
  clone: Clone,
  { as: name, local }: Params<'track'>,
  chosen: Workspace | undefined,
): Tracked | undefined {
  // To decline an offer is to keep this clone local, and not all that the entry describes.
  if (local && name === undefined) return registry.byId(registry.find(clone)?.repository.id ?? '');
  const listed = registry.listed.filter(({ workspace }) => workspace === (chosen ?? workspace));
  const all = [...registry.shared, ...listed, ...registry.all];
  return name === undefined
    ? registry.match(clone, all)
    : all.find(({ repository }) => repository.name === name);
}

async function answerToTrack(engine: Engine, cwd: string, note?: string): ResultOf<'track'> {
  const { tree } = await hereAt(engine, cwd);
  engine.registry.markTold(engine.registry.untold([tree]));
  await tree.worktree.settling();
  return { repository: summaryOf(engine, tree), note };
}

export async function track(engine: Engine, params: Params<'track'>): ResultOf<'track'> {
  const { registry, workspaces } = engine;
  const { checkout } = checkoutAround(params.cwd);
  await checkRequest(engine, checkout, params);
  await hearFromAll(engine);
  const clone = await engine.trees.reidentify(checkout);
  const current = registry.find(clone);
  const isOnlyBase = [params.as, params.local || undefined, params.workspace].every(
    (one) => one === undefined,
  );
  // To choose a base is no consent to share.
  if (isOnlyBase && params.base !== undefined && current?.workspace === workspaces.alone) {
    const keptLocal = registry.isKeptLocal(current.repository.id);
    registry.remember({ ...current.repository, base: params.base }, { keptLocal });
    return answerToTrack(engine, params.cwd, workspaces.joined.length > 0 ? STAYS : undefined);
  }
  const chosen = params.workspace === undefined ? undefined : workspaces.choose(params.workspace);
  const known = findKnown(engine, clone, params, chosen);
  const described = known?.repository ?? describeClone(clone, params.as);
  const repository = { ...described, base: params.base ?? described.base };

  const target = params.local ? noteOnKeeping(engine, clone) : destination(engine, known, chosen);
  const isListedAsIs = target === known?.workspace && params.base === undefined;
  const to = isListedAsIs ? undefined : target;
  const obstacle =
    typeof to === 'object' ? await trackForTeam(engine, { repository, workspace: to }) : to;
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
  if (params.local) registry.withdrawAgreements(clone);
  // Without the relay, a workspace's own entry can still be agreed to.
  if (typeof target === 'object' && target.repositories.some(({ id }) => id === repository.id)) {
    registry.agree(clone, { repository, workspace: target });
  }
  return answerToTrack(engine, params.cwd, obstacle ?? (isBaseOwn ? OWN_BASE : undefined));
}

export async function untrack(engine: Engine, params: Params<'untrack'>): ResultOf<'untrack'> {
  const found = await hereOrClone(engine, params.cwd);
  if (!('tree' in found)) {
    throw new RuniError(`${nameOf(found)} is not tracked.`, 'See what is with: runi repos');
  }
  const { clone } = found.tree;
  const { repository, workspace } = engine.registry.offerOf(found.tree) ?? found.tree;
  if (workspace.uplink) {
    await askRelay(engine, workspace, { op: 'untrack', repository: repository.id });
    await hearFrom(engine, workspace);
  }
  engine.registry.withdrawAgreements(clone);
  engine.registry.forget(repository.id);
  // It may also have been tracked here under another description, before the workspace's took over.
  const older = engine.registry.find(clone);
  if (older?.workspace === engine.workspaces.alone) engine.registry.forget(older.repository.id);
  return { name: inert(repository.name), workspace: workspace.name };
}

export async function repos(engine: Engine): ResultOf<'repos'> {
  await hearFromAll(engine);
  // One that is only offered is known by its worktrees alone.
  const all = [...engine.registry.all, ...engine.trees.all];
  const distinct = uniqueBy(all, ({ repository }) => repository.id);
  return {
    repositories: distinct.map((tracked) => summaryOf(engine, tracked)),
    workspaces: engine.workspaces.joined.map(({ identity }) => identity.workspace),
  };
}

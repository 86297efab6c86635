/** Finds the repository that a call is about, the session that it comes from, and what is unseen. */

import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { RuniError } from '../../shared/errors.js';
import type { Gap } from '../../shared/gaps.js';
import type { Caller, Params, ResultOf } from '../../shared/local-api.js';
import type { Problem } from '../../shared/status.js';
import { quoted } from '../../shared/text.js';
import { HOUR } from '../../shared/timing.js';
import type { Engine } from '../engine/engine.js';
import type { Patience } from '../engine/forecast/forecaster.js';
import { hearFromAll } from '../engine/relays.js';
import type { Clone } from '../git/identity.js';
import { type Located, locate } from '../git/locate.js';
import type { Forecast } from '../model/findings/find.js';
import { holdsOf } from '../model/holds/holds.js';
import { asGap, asNote, gapsAround } from '../model/notices/blind-spots.js';
import { problemOfOffer } from '../model/notices/tracking.js';
import {
  sessionAbove,
  sessionCalling,
  sessionNamed,
  worktreesOfCaller,
} from '../model/sessions/caller.js';
import type { Session } from '../model/sessions/session.js';
import type { Listing, Scope, Tree } from '../model/tree.js';
import { look } from '../platform/stamp.js';
import { PROBLEM_OF_LOSS } from '../team/losses.js';

const LOST_SESSION: Problem = {
  message: 'A damaged file made Runi forget a session, so its files are listed as unmerged.',
  fix: 'runi doctor names the file. The session holds what it edits from now on.',
};
/** Tells a branch's name from any other. */
export const BRANCH_PREFIX = 'branch:';
export const TRACK_FIRST = 'Run it in one, or first: runi track';
const NOT_WATCHED = 'That worktree has been removed, or Runi is not watching it.';
const CHOOSE_ANOTHER = 'Choose another, or run `runi app` in the one that you mean.';

export interface Here extends Scope {
  tree: Tree;
}

/** A directory or, from the app, the ids of a repository and of one of its worktrees. */
type Where = Pick<Params<'status'>, 'cwd' | 'repository' | 'worktree'>;

export function checkoutAround(cwd: string): Located {
  const located = locate(cwd);
  if (located) return located;
  const fix = 'Run the command inside the repository that you mean.';
  throw new RuniError(`${quoted(cwd)} is not in a git repository.`, fix);
}

async function enter(engine: Engine, { checkout, path }: Located): Promise<Here | undefined> {
  const tree = await engine.trees.enter(checkout, engine.clock.now());
  return tree && { repository: tree.repository, workspace: tree.workspace, tree, directory: path };
}

/** The directory's scope or, if it is not tracked, its clone. */
export async function hereOrClone(engine: Engine, cwd: string): Promise<Here | Clone> {
  const located = checkoutAround(cwd);
  const known = await enter(engine, located);
  if (known) return known;
  // A remote may have been added, or a teammate may have tracked it, a moment ago.
  await hearFromAll(engine);
  const clone = await engine.trees.reidentify(located.checkout);
  return (await enter(engine, located)) ?? clone;
}

export async function hereAt(engine: Engine, cwd: string): Promise<Here> {
  const found = await hereOrClone(engine, cwd);
  if ('tree' in found) return found;
  const { message, fix } = engine.registry.whyUntracked(found);
  throw new RuniError(message, fix);
}

export function scopeNamed(engine: Engine, { repository: id = '', worktree }: Where): Scope {
  const trees = engine.trees.ofRepository(id);
  // One that is only offered is known by its worktrees alone.
  const tracked = trees[0] ?? engine.registry.byId(id);
  if (!tracked)
    throw new RuniError('That repository is not tracked.', 'See those that are: runi repos');
  const tree = trees.find((each) => worktree === undefined || each.id === worktree);
  // Another worktree's rules could name a path that this one's hide.
  if (worktree !== undefined && !tree) throw new RuniError(NOT_WATCHED, CHOOSE_ANOTHER);
  return {
    repository: tracked.repository,
    workspace: tracked.workspace,
    tree,
    directory: '',
    isNamed: true,
  };
}

export async function scopeOf(engine: Engine, where: Where): Promise<Scope> {
  const { cwd, repository } = where;
  return repository === undefined && cwd ? hereAt(engine, cwd) : scopeNamed(engine, where);
}

export async function inWorktree(engine: Engine, where: Where): Promise<Here> {
  const { tree, ...scope } = await scopeOf(engine, where);
  if (!tree) throw new RuniError(NOT_WATCHED, CHOOSE_ANOTHER);
  return { ...scope, tree };
}

/** For a call that may be about a repository, and is fine without one. */
export async function scopeIfAny(engine: Engine, where: Where): Promise<Scope | undefined> {
  if (where.repository !== undefined) return scopeNamed(engine, where);
  const located = locate(where.cwd ?? '');
  return located && enter(engine, located);
}

export async function callerOf(
  engine: Engine,
  caller: Caller = {},
  tree?: Tree,
): Promise<Session | undefined> {
  const id = caller.session ?? caller.sessionHint;
  const named = id === undefined ? undefined : sessionNamed(engine.sessions, id);
  if (named) return named;
  if (caller.session !== undefined) {
    const message = `No live session on this machine has the id ${quoted(caller.session)}.`;
    throw new RuniError(message, 'See the ids with: runi status');
  }
  if (caller.pid === undefined || engine.sessions.size === 0) return undefined;
  const ancestors = await engine.world.processes.ancestorsOf(caller.pid);
  const found = sessionAbove(engine.view(), ancestors, tree?.root);
  if (found?.calledAt) engine.commit({ type: 'called', session: found.id });
  return found;
}

/** Those that are no part of a forecast. */
export function gapsIn({ clock, state, workspaces, registry }: Engine, scope: Scope): Gap[] {
  const listing = scope.tree && registry.listingOf(scope.tree);
  const choiceIf = (answer: Listing['answer']): Problem[] =>
    listing?.answer === answer ? [problemOfOffer(listing, scope.isNamed && scope.tree?.root)] : [];
  const lost = clock.now() - (state.lostOneAt ?? 0) < HOUR ? [LOST_SESSION] : [];
  const losses = workspaces.losses.concerning(undefined, clock.now());
  return [
    ...[...workspaces.problems, ...choiceIf('offered')].map(asGap),
    ...choiceIf('dropped').map(asNote),
    ...gapsAround(scope),
    ...[...lost, ...losses.map(({ what }) => PROBLEM_OF_LOSS[what])].map(asNote),
  ];
}

/** The findings of the whole repository, which its history then has too. */
export async function recordedForecast(
  engine: Engine,
  tree: Tree,
  patience: Patience,
): Promise<Forecast> {
  const forecast = await engine.forecaster.settledFindings(tree, { all: true }, patience);
  engine.history.record(tree, forecast);
  return forecast;
}

/** A home can be a repository of dotfiles, and still not be where anyone works. */
function worktreeAround(directory: string): string | undefined {
  return directory === homedir() ? undefined : locate(directory)?.checkout.root;
}

/** Where the caller of an MCP tool works now. `cwd` is only where its server was started. */
export async function workingDirectory(
  engine: Engine,
  { cwd, caller, call, asked }: Params<'workingDirectory'>,
): ResultOf<'workingDirectory'> {
  const started = worktreeAround(cwd);
  const session =
    (await callerOf(engine, caller, engine.trees.get(started ?? ''))) ??
    sessionCalling(engine.sessions, call);
  const roots = session ? worktreesOfCaller(session, { call, started }, worktreeAround) : [];
  const [worktree = started] = roots;
  // Relative paths start in the server's directory for as long as the caller is in that worktree.
  const directory = worktree && worktree === started ? cwd : worktree;
  if (asked === undefined) {
    // An agent can edit another worktree by full paths, and never enter it.
    const places = session ? [...holdsOf(engine.state.model.holds, session.id).places] : [];
    const edited = places.filter(([, { held }]) => held.size > 0).map(([root]) => root);
    const others = [...new Set([...roots, ...edited])].filter((root) => root !== worktree);
    return { cwd: directory, worktree, session: session?.id, isGuess: roots.length !== 1, others };
  }
  const given = resolve(directory ?? cwd, asked);
  if (!look(given, { follow: true })?.isDirectory()) {
    throw new RuniError(`${quoted(given)} is no directory.`, "Give a worktree's full path as cwd.");
  }
  return { cwd: given, worktree: checkoutAround(given).checkout.root, session: session?.id };
}

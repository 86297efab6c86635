/** Finds the repository that a call is about, and brings what is known of it up to date. */
import { RuniError } from '../../shared/errors.js';
import type { Caller } from '../../shared/local-api.js';
import { isLive } from '../../shared/roster.js';
import type { Problem } from '../../shared/status.js';
import { quoted } from '../../shared/text.js';
import { HOUR, SECOND } from '../../shared/timing.js';
import type { Core } from '../core.js';
import type { Checkout } from '../git/checkout.js';
import { locate } from '../git/locate.js';
import { type Clone, nameOf } from '../model/repositories.js';
import { findCaller } from '../model/sessions/caller.js';
import type { Session } from '../model/sessions/session.js';
import { within } from '../platform/waiting.js';
import type { Tracked } from '../store/registry.js';
import type { Workspace } from '../team/workspace.js';
import type { Tree } from './trees.js';
import { dropTheDead } from './upkeep.js';

/** How long a command waits for a relay before it answers from what it has. */
const RELAY_WAIT = 2 * SECOND;
const GRADES_WAIT = 10 * SECOND;

export interface Spot {
  checkout: Checkout;
  /** Relative to the worktree's root. */
  directory: string;
}

export interface Here extends Spot {
  tree: Tree;
}

export interface Scope extends Tracked {
  /** The worktree whose rules apply. None if this machine has no clone of the repository. */
  tree: Tree | undefined;
  directory: string;
}

export function spotAt(cwd: string): Spot {
  const located = locate(cwd);
  if (located) return { checkout: located.checkout, directory: located.path };
  throw new RuniError(
    `${quoted(cwd)} is not in a git repository.`,
    'Run the command inside the repository that you mean.',
  );
}

/** Waits a moment for a connection that is being made, then for what the relay has to say. */
export async function hearFromRelay(core: Core, { uplink }: Workspace): Promise<void> {
  if (!uplink) return;
  uplink.hurry();
  const deadline = Date.now() + RELAY_WAIT;
  while (uplink.connecting && Date.now() < deadline) {
    await core.revision.next(Math.min(100, deadline - Date.now()));
  }
  if (uplink.connected)
    await within(
      RELAY_WAIT,
      uplink.request({ op: 'sync' }).catch(() => {}),
    );
}

/** The spot's tree or, if it is not tracked, its clone. */
export async function treeOrClone(core: Core, { checkout }: Spot): Promise<Tree | Clone> {
  const known = await core.trees.enter(checkout, Date.now());
  if (known) return known;
  // A remote may have been added, or a teammate may have tracked it, a moment ago.
  await Promise.all(core.workspaces.joined.map((workspace) => hearFromRelay(core, workspace)));
  const clone = await core.trees.reidentify(checkout);
  return (await core.trees.enter(checkout, Date.now())) ?? clone;
}

export function notTracked(clone: Clone): Problem {
  return {
    message: `${nameOf(clone)} is not tracked, so Runi sees nothing here.`,
    fix: 'runi track',
  };
}

export async function hereAt(core: Core, cwd: string): Promise<Here> {
  const spot = spotAt(cwd);
  const found = await treeOrClone(core, spot);
  if ('worktree' in found) return { ...spot, tree: found };
  const { message, fix } = notTracked(found);
  throw new RuniError(message, fix);
}

export function scopeOf({ tree, directory }: Here): Scope {
  return { repository: tree.repository, workspace: tree.workspace, tree, directory };
}

export function scopeNamed(core: Core, id: string | undefined): Scope {
  const tracked = id === undefined ? undefined : core.registry.byId(id);
  if (!tracked)
    throw new RuniError('That repository is not tracked.', 'See those that are: runi repos');
  return { ...tracked, tree: core.trees.ofRepository(tracked.repository.id)[0], directory: '' };
}

/** For a call that may be about a repository, and is fine without one. */
export async function scopeIfAny(
  core: Core,
  { cwd, repository }: { cwd?: string | undefined; repository?: string | undefined },
): Promise<Scope | undefined> {
  if (repository !== undefined) return scopeNamed(core, repository);
  const located = cwd === undefined ? undefined : locate(cwd);
  const tree = located && (await core.trees.enter(located.checkout, Date.now()));
  return tree && scopeOf({ tree, checkout: located.checkout, directory: located.path });
}

export function callerIn(
  core: Core,
  caller: Caller | undefined,
  tree: Tree | undefined,
): Session | undefined {
  return findCaller(core.sessions, caller, { root: tree?.root, now: Date.now() });
}

/** After this, the roster covers every edit that was finished on this machine before the call. */
export async function refresh(core: Core, { repository, workspace, tree }: Scope): Promise<void> {
  if (tree) core.trees.watchLinked(tree);
  const trees = core.trees.ofRepository(repository.id);
  await Promise.all(trees.map(({ worktree }) => worktree.refresh()));
  for (const scanned of trees) core.publisher.treeChanged(scanned);
  dropTheDead(core);
  core.sessions.saveAll();
  core.grader.forgetMissing();
  await hearFromRelay(core, workspace);
}

/** Computes once more if the first time raised questions for git, after their answers. */
export async function withGrades<T>(core: Core, compute: () => T): Promise<T> {
  const first = compute();
  const grading = core.grader.settling();
  if (!grading) return first;
  await within(GRADES_WAIT, grading);
  return compute();
}

/** What limits the view, so that an empty answer is not taken for "all clear". */
export function blindSpots(core: Core, { workspace, repository, tree }: Scope): Problem[] {
  const problems: Problem[] = [];
  if (workspace.uplink && !workspace.uplink.connected) problems.push(workspace.uplink.whyOffline);
  for (const { label, worktree } of core.trees.ofRepository(repository.id)) {
    const { error } = worktree.health();
    if (error)
      problems.push({ message: `Runi cannot see ${quoted(label)}: ${error}`, fix: 'runi doctor' });
  }
  const truncated = workspace.roster
    .inRepository(repository.id)
    .filter((entry) => isLive(entry) && entry.info.truncated);
  if (truncated.length > 0) {
    const ids = truncated.slice(0, 3).map(({ info }) => info.id);
    problems.push({
      message: `Some sessions hold more files than Runi lists, so overlaps may be missed: ${ids.join(', ')}`,
      fix: 'Have their owners ignore generated files, in .gitignore or .runi-ignore.',
    });
  }
  if (Date.now() - (core.sessions.lostOneAt ?? 0) < HOUR) {
    problems.push({
      message: 'A damaged file made Runi forget a session, so its files are listed as unmerged.',
      fix: 'runi doctor names the file. The session holds what it edits from now on.',
    });
  }
  if (!tree) {
    problems.push({
      message:
        'This machine has no clone of the repository in use, so its ignore rules are unknown and no file is named.',
      fix: 'Run runi status in a clone.',
    });
  }
  return problems;
}

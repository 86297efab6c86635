/** Finds the repository that a call is about, the session that it comes from, and what is unseen. */

import { RuniError } from '../../shared/errors.js';
import type { Gap } from '../../shared/gaps.js';
import type { Caller } from '../../shared/local-api.js';
import type { Problem } from '../../shared/status.js';
import { quoted } from '../../shared/text.js';
import { HOUR } from '../../shared/timing.js';
import type { Checkout } from '../git/checkout.js';
import { locate } from '../git/locate.js';
import type { View } from '../model/model.js';
import { asGap, asNote, gapsAround } from '../model/notices/blind-spots.js';
import { problemOfOffer } from '../model/notices/tracking.js';
import { type Clone, nameOf } from '../model/repositories.js';
import { sessionAbove, sessionNamed } from '../model/sessions/caller.js';
import type { Session } from '../model/sessions/session.js';
import type { Scope, Tree } from '../model/tree.js';
import type { Registry } from '../store/registry.js';
import { PROBLEM_OF_LOSS } from '../team/losses.js';
import type { Workspaces } from '../team/workspaces.js';
import type { Relays } from './relays.js';
import type { State } from './state.js';
import type { Trees } from './trees.js';
import type { World } from './world.js';

const LOST_SESSION: Problem = {
  message: 'A damaged file made Runi forget a session, so its files are listed as unmerged.',
  fix: 'runi doctor names the file. The session holds what it edits from now on.',
};

export interface Here extends Scope {
  tree: Tree;
}

/** A directory or, from the app, the ids of a repository and of one of its worktrees. */
interface Whereabouts {
  cwd?: string;
  repository?: string;
  worktree?: string;
}

interface Parts extends Pick<World, 'clock' | 'processes'> {
  view(): View;
  state: State;
  trees: Trees;
  registry: Registry;
  relays: Relays;
  workspaces: Workspaces;
}

export function checkoutAround(cwd: string): { checkout: Checkout; path: string } {
  const located = locate(cwd);
  if (located) return located;
  throw new RuniError(
    `${quoted(cwd)} is not in a git repository.`,
    'Run the command inside the repository that you mean.',
  );
}

export function notTracked(clone: Clone): Problem {
  return {
    message: `${nameOf(clone)} is not tracked, so Runi sees nothing here.`,
    fix: 'runi track',
  };
}

function notWatched(): RuniError {
  return new RuniError(
    'That worktree has been removed, or Runi is not watching it.',
    'Choose another, or run `runi app` in the one that you mean.',
  );
}

export class Scopes {
  constructor(private readonly parts: Parts) {}

  /** The directory's scope or, if it is not tracked, its clone. */
  async hereOrClone(cwd: string): Promise<Here | Clone> {
    const located = checkoutAround(cwd);
    const known = await this.enter(located);
    if (known) return known;
    // A remote may have been added, or a teammate may have tracked it, a moment ago.
    await this.parts.relays.hearFromAll();
    const clone = await this.parts.trees.reidentify(located.checkout);
    return (await this.enter(located)) ?? clone;
  }

  async here(cwd: string): Promise<Here> {
    const found = await this.hereOrClone(cwd);
    if ('tree' in found) return found;
    const { message, fix } = notTracked(found);
    throw new RuniError(message, fix);
  }

  named({ repository: id, worktree }: Whereabouts): Scope {
    const trees = id === undefined ? [] : this.parts.trees.ofRepository(id);
    // One that is only offered is known by its worktrees alone.
    const tracked = trees[0] ?? this.parts.registry.byId(id ?? '');
    if (!tracked)
      throw new RuniError('That repository is not tracked.', 'See those that are: runi repos');
    const tree = trees.find((each) => worktree === undefined || each.id === worktree);
    // Another worktree's rules could name a path that this one's hide.
    if (worktree !== undefined && !tree) throw notWatched();
    return { repository: tracked.repository, workspace: tracked.workspace, tree, directory: '' };
  }

  /** For a call that needs a worktree, whether it gives a directory or ids. */
  async inWorktree(where: Whereabouts): Promise<Here> {
    if (where.repository === undefined && where.cwd !== undefined) return this.here(where.cwd);
    const { tree, ...scope } = this.named(where);
    if (!tree) throw notWatched();
    return { ...scope, tree };
  }

  /** For a call that may be about a repository, and is fine without one. */
  async ifAny(where: Whereabouts): Promise<Scope | undefined> {
    const { cwd, repository } = where;
    if (repository !== undefined) return this.named(where);
    const located = cwd === undefined ? undefined : locate(cwd);
    return located && this.enter(located);
  }

  async caller(caller: Caller = {}, tree: Tree | undefined): Promise<Session | undefined> {
    const { view, state, processes } = this.parts;
    const id = caller.session ?? caller.sessionHint;
    const named = id === undefined ? undefined : sessionNamed(state.model.sessions, id);
    if (named) return named;
    if (caller.session !== undefined) {
      throw new RuniError(
        `No live session on this machine has the id ${quoted(caller.session)}.`,
        'See the ids with: runi status',
      );
    }
    if (caller.pid === undefined || state.model.sessions.size === 0) return undefined;
    const ancestors = await processes.ancestorsOf(caller.pid);
    const found = sessionAbove(view(), ancestors, tree?.root);
    if (found?.calledAt) state.commit([{ type: 'called', session: found.id }]);
    return found;
  }

  /** Those that are no part of a forecast. */
  gaps(scope: Scope): Gap[] {
    const { clock, state, workspaces, registry } = this.parts;
    const offer = scope.tree && registry.offerOf(scope.tree);
    const lost = clock.now() - (state.lostOneAt ?? 0) < HOUR ? [LOST_SESSION] : [];
    return [
      ...workspaces.problems.concat(offer ? problemOfOffer(offer) : []).map(asGap),
      ...gapsAround(scope),
      ...lost.map(asNote),
      ...workspaces.losses
        .concerning(undefined, clock.now())
        .map(({ what }) => asNote(PROBLEM_OF_LOSS[what])),
    ];
  }

  private async enter({
    checkout,
    path,
  }: {
    checkout: Checkout;
    path: string;
  }): Promise<Here | undefined> {
    const tree = await this.parts.trees.enter(checkout, this.parts.clock.now());
    return (
      tree && { repository: tree.repository, workspace: tree.workspace, tree, directory: path }
    );
  }
}

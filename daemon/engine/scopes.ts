/** Finds the repository that a call is about, the session that it comes from, and what is unseen. */
import { RuniError } from '../../shared/errors.js';
import type { Caller } from '../../shared/local-api.js';
import type { Problem } from '../../shared/status.js';
import { quoted } from '../../shared/text.js';
import { HOUR } from '../../shared/timing.js';
import type { Checkout } from '../git/checkout.js';
import { locate } from '../git/locate.js';
import type { View } from '../model/model.js';
import { problemsOf } from '../model/notices/blind-spots.js';
import { type Clone, nameOf } from '../model/repositories.js';
import { sessionAbove, sessionNamed } from '../model/sessions/caller.js';
import type { Session } from '../model/sessions/session.js';
import type { Scope, Tree } from '../model/tree.js';
import type { Registry } from '../store/registry.js';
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

interface Parts extends Pick<World, 'clock' | 'processes'> {
  view(): View;
  state: State;
  trees: Trees;
  registry: Registry;
  relays: Relays;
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

  named(id: string | undefined): Scope {
    const tracked = id === undefined ? undefined : this.parts.registry.byId(id);
    if (!tracked)
      throw new RuniError('That repository is not tracked.', 'See those that are: runi repos');
    return {
      ...tracked,
      tree: this.parts.trees.ofRepository(tracked.repository.id)[0],
      directory: '',
    };
  }

  /** For a call that may be about a repository, and is fine without one. */
  async ifAny({
    cwd,
    repository,
  }: {
    cwd?: string;
    repository?: string;
  }): Promise<Scope | undefined> {
    if (repository !== undefined) return this.named(repository);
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

  problems(scope: Scope): Problem[] {
    const { clock, state, trees } = this.parts;
    const lost = clock.now() - (state.lostOneAt ?? 0) < HOUR ? [LOST_SESSION] : [];
    return [...problemsOf(scope, trees.ofRepository(scope.repository.id)), ...lost];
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

/** What the daemon does as it starts and stops, because time has passed, and before it answers. */

import { rmSync } from 'node:fs';
import { HOUR, MINUTE, SECOND, TIMING } from '../../shared/timing.js';
import { unlessStalled } from '../git/pool.js';
import type { Event } from '../model/effects.js';
import { expiries } from '../model/sessions/expiry.js';
import { liveSessions } from '../model/sessions/session.js';
import type { Scope } from '../model/tree.js';
import type { Cache } from '../platform/cache.js';
import { within } from '../platform/waiting.js';
import type { Journal } from '../store/journal.js';
import type { Preferences } from '../store/preferences.js';
import type { Registry } from '../store/registry.js';
import type { Workspaces } from '../team/workspaces.js';
import { storesIn } from '../worktree/open.js';
import type { Fetcher } from './forecast/fetcher.js';
import type { Forecaster } from './forecast/forecaster.js';
import type { History } from './history.js';
import type { Publisher } from './publisher.js';
import type { Relays } from './relays.js';
import type { State } from './state.js';
import type { Trees } from './trees.js';
import type { World } from './world.js';

/** One worktree on a stalled disk must not keep the others from being published. */
const FIRST_SCANS_WAIT = 20 * SECOND;

interface Parts extends Pick<World, 'clock' | 'files' | 'processes' | 'problems'> {
  state: State;
  cache: Cache;
  trees: Trees;
  workspaces: Workspaces;
  preferences: Preferences;
  registry: Registry;
  publisher: Publisher;
  journal: Journal;
  history: History;
  forecaster: Forecaster;
  fetcher: Fetcher;
  relays: Relays;
}

export class Upkeep {
  private readonly chores: { every: number; run(): unknown; ranAt?: number }[] = [
    { every: 0, run: () => this.parts.workspaces.all.map((workspace) => workspace.tick()) },
    { every: 2 * SECOND, run: () => this.dropTheDead() },
    { every: 5 * SECOND, run: () => this.parts.state.save() },
    { every: SECOND, run: () => this.parts.forecaster.follow() },
    { every: SECOND, run: () => this.parts.publisher.followProblems() },
    { every: SECOND, run: () => this.parts.history.follow() },
    { every: 5 * SECOND, run: () => this.parts.history.save() },
    { every: SECOND, run: () => this.parts.fetcher.tick() },
    { every: TIMING.askAgainAfter, run: () => this.parts.forecaster.retry() },
    { every: MINUTE, run: () => this.parts.cache.trim() },
    // Unmerged work grows too old to list without anything happening to it.
    { every: HOUR, run: () => this.parts.publisher.everythingChanged() },
  ];
  private cancelTick = (): void => {};

  constructor(private readonly parts: Parts) {}

  /** Picks up where the last daemon stopped, and only then says anything about its sessions. */
  async start(): Promise<void> {
    const { clock, workspaces, preferences, problems, publisher } = this.parts;
    try {
      rmSync(storesIn(this.parts.files.home), { recursive: true, force: true });
      this.mendFiles();
    } catch (error) {
      problems.reportError(error);
    }
    for (const { claims } of workspaces.joined) claims.setPaused(preferences.paused);
    this.tick(clock.now());
    await this.resume().catch(problems.reportError);
    publisher.start();
  }

  async stop(): Promise<void> {
    const { publisher, state, journal, workspaces, trees } = this.parts;
    this.cancelTick();
    this.parts.forecaster.stop();
    this.parts.fetcher.stop();
    publisher.flush();
    for (const { uplink } of workspaces.joined) uplink?.close();
    state.save();
    journal.flush();
    await trees.stop();
    state.save();
    this.parts.history.save();
  }

  /** Also for before an answer that must not rest on a dead session or a removed worktree. */
  async dropTheDead(): Promise<void> {
    const { clock, processes, state, trees, workspaces, publisher } = this.parts;
    const agents = liveSessions(state.model.sessions).flatMap(({ process }) => process ?? []);
    const dead = await processes.findDead(agents);
    const claims = workspaces.all.flatMap((workspace) => workspace.claims.granted);
    const claiming = new Set(claims.map(({ session }) => session));
    trees.expire(clock.now());
    state.commit(expiries(state.model, { dead, claiming }, clock.now()));
    publisher.flush();
  }

  /** After this, the roster covers every edit that was finished on this machine before the call. */
  async refresh({ repository, workspace, tree }: Scope): Promise<void> {
    const { trees, publisher, state, forecaster, relays } = this.parts;
    if (tree) trees.watchLinked(tree);
    const all = trees.ofRepository(repository.id);
    const submodules = tree && trees.lookAtSubmodules(tree).catch(this.parts.problems.reportError);
    const scans = all.map(({ worktree }) =>
      unlessStalled(
        [worktree.checkout],
        Promise.all([worktree.refresh(), worktree === tree?.worktree && submodules]),
      ),
    );
    await Promise.all(scans);
    for (const { root } of all) publisher.treeChanged(root);
    await this.dropTheDead();
    state.save();
    forecaster.retry();
    await relays.hearFrom(workspace);
  }

  private mendFiles(): void {
    const { files, workspaces, preferences, registry, state } = this.parts;
    if (registry.isLost) {
      preferences.pauseEvenIfUnsaved();
      registry.acceptLoss();
    }
    workspaces.recordLosses(liveSessions(state.model.sessions).map(({ id }) => id));
    files.mend();
    workspaces.recordHost();
  }

  private tick(now: number): void {
    const { clock, problems } = this.parts;
    this.cancelTick = clock.after(TIMING.reconnectMin, () => this.tick(clock.now()));
    for (const chore of this.chores) {
      chore.ranAt ??= now;
      if (Math.abs(now - chore.ranAt) < chore.every) continue;
      chore.ranAt = now;
      Promise.resolve().then(chore.run).catch(problems.reportError);
    }
  }

  private async resume(): Promise<void> {
    const { clock, state, trees, workspaces } = this.parts;
    const roots = liveSessions(state.model.sessions).flatMap(({ places }) =>
      places.map(({ root }) => root),
    );
    await trees.restore(roots);
    const gone = roots.filter((root) => !trees.get(root));
    state.commit(gone.map((root): Event => ({ type: 'worktree-closed', root, removed: true })));
    const scans = trees.all.map(({ worktree }) =>
      unlessStalled([worktree.checkout], worktree.settling() ?? Promise.resolve()),
    );
    await within(FIRST_SCANS_WAIT, Promise.all(scans), clock);
    await this.dropTheDead();
    const live = new Set(liveSessions(state.model.sessions).map(({ id }) => id));
    for (const { claims } of workspaces.all) claims.release(({ session }) => !live.has(session));
  }
}

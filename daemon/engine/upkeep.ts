/** What the daemon does as it starts and stops, because time has passed, and before it answers. */

import { rmSync } from 'node:fs';
import { ensure } from '../../shared/collections.js';
import { HOUR, SECOND, TIMING } from '../../shared/timing.js';
import { unlessStalled } from '../git/pool.js';
import type { Effect } from '../model/effects.js';
import { expiries } from '../model/sessions/expiry.js';
import { liveSessions } from '../model/sessions/session.js';
import type { Scope } from '../model/tree.js';
import { within } from '../platform/waiting.js';
import { storesIn } from '../worktree/open.js';
import type { Engine } from './engine.js';
import { hearFrom } from './relays.js';

/** One worktree on a stalled disk must not keep the others from being published. */
const FIRST_SCANS_WAIT = 20 * SECOND;

const CHORES: [every: number, run: (engine: Engine) => unknown][] = [
  [0, ({ workspaces }) => workspaces.all.map((workspace) => workspace.tick())],
  [2 * SECOND, dropTheDead],
  [5 * SECOND, ({ state }) => state.save()],
  [SECOND, ({ forecaster }) => forecaster.follow()],
  [SECOND, ({ publisher }) => publisher.followProblems()],
  [SECOND, ({ history }) => history.follow()],
  [5 * SECOND, ({ history }) => history.save()],
  [SECOND, ({ fetcher }) => fetcher.tick()],
  [TIMING.askAgainAfter, ({ forecaster }) => forecaster.retry()],
  [SECOND, ({ cache, forecaster }) => cache.trim(() => forecaster.lookAfresh())],
  // Unmerged work grows too old to list without anything happening to it.
  [HOUR, ({ publisher }) => publisher.everythingChanged()],
];

export class Upkeep {
  private readonly ranAt = new Map<unknown, number>();
  private cancelTick = (): void => {};

  constructor(private readonly engine: Engine) {}

  /** Picks up where the last daemon stopped, and only then says anything about its sessions. */
  async start(): Promise<void> {
    const { workspaces, preferences, problems, publisher } = this.engine;
    problems.attempt(() => mendFiles(this.engine));
    for (const { claims } of workspaces.joined) claims.setPaused(preferences.paused);
    this.tick();
    await resume(this.engine).catch(problems.reportError);
    publisher.start();
  }

  async stop(): Promise<void> {
    const { forecaster, questions, world, fetcher, workspaces, state } = this.engine;
    this.cancelTick();
    for (const part of [forecaster, questions, world.parser, fetcher, this.engine.autoTrials])
      part.stop();
    this.engine.publisher.flush();
    for (const { uplink } of workspaces.joined) uplink?.close();
    state.save();
    this.engine.journal.flush();
    await this.engine.trees.stop();
    state.save();
    this.engine.history.save();
  }

  private tick(): void {
    const { clock, problems } = this.engine;
    const now = clock.now();
    this.cancelTick = clock.after(TIMING.reconnectMin, () => this.tick());
    for (const [every, run] of CHORES) {
      if (Math.abs(now - ensure(this.ranAt, run, () => now)) < every) continue;
      this.ranAt.set(run, now);
      Promise.resolve(this.engine).then(run).catch(problems.reportError);
    }
  }
}

function mendFiles(engine: Engine): void {
  const { workspaces, preferences, registry, sessions } = engine;
  const { files } = engine.world;
  rmSync(storesIn(files.home), { recursive: true, force: true });
  if (registry.isLost) {
    preferences.pauseEvenIfUnsaved();
    registry.acceptLoss();
  }
  workspaces.recordLosses(liveSessions(sessions).map(({ id }) => id));
  files.mend();
  workspaces.recordHost();
}

async function resume(engine: Engine): Promise<void> {
  const { clock, trees, workspaces } = engine;
  const places = liveSessions(engine.sessions).flatMap((session) => session.places);
  await trees.restore(places.map(({ root }) => root));
  const gone = places.filter(({ root }) => !trees.get(root));
  engine.commit(gone.map(({ root }): Effect => ({ type: 'worktree-closed', root, removed: true })));
  const scans = trees.all.map(({ worktree }) =>
    unlessStalled([worktree.checkout], worktree.settling() ?? Promise.resolve()),
  );
  await within(FIRST_SCANS_WAIT, Promise.all(scans), clock);
  await dropTheDead(engine);
  const live = new Set(liveSessions(engine.sessions).map(({ id }) => id));
  for (const { claims } of workspaces.all) claims.release(({ session }) => !live.has(session));
}

/** Also for before an answer that must not rest on a dead session or a removed worktree. */
export async function dropTheDead(engine: Engine): Promise<void> {
  const agents = liveSessions(engine.sessions).flatMap(({ process }) => process ?? []);
  const dead = await engine.world.processes.findDead(agents);
  const claims = engine.workspaces.all.flatMap((workspace) => workspace.claims.granted);
  const claiming = new Set(claims.map(({ session }) => session));
  engine.trees.expire(engine.clock.now());
  engine.commit(expiries(engine.state.model, { dead, claiming }, engine.clock.now()));
  engine.publisher.flush();
}

/** After this, the roster covers every edit that was finished on this machine before the call. */
export async function refresh(engine: Engine, scope: Scope): Promise<void> {
  const { repository, workspace, tree } = scope;
  const { trees, problems } = engine;
  if (tree) trees.watchLinked(tree);
  const all = trees.ofRepository(repository.id);
  const unseen = tree && trees.lookForUnseen(tree).catch(problems.reportError);
  const scans = all.map(({ worktree }) => {
    const scan = Promise.all([worktree.refresh(), worktree === tree?.worktree && unseen]);
    return unlessStalled([worktree.checkout], scan);
  });
  await Promise.all(scans);
  // One of those may have found its worktree removed.
  for (const { worktree } of all) {
    if (worktree.readingParked) await unlessStalled([worktree.checkout], worktree.readingParked);
  }
  for (const { root } of all) engine.publisher.treeChanged(root);
  await dropTheDead(engine);
  engine.state.save();
  engine.forecaster.retry();
  await hearFrom(engine, workspace);
}

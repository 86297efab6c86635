/** Builds the daemon's parts. Whatever changes in one of them reaches the others through `commit`. */

import type { Home } from '../../shared/node/home.js';
import { hasHookSince } from '../../shared/node/last-hooks.js';
import { MANUAL } from '../../shared/overlaps.js';
import { DAY } from '../../shared/timing.js';
import type { Effect } from '../model/effects.js';
import type { View } from '../model/model.js';
import { followRoster } from '../model/notices/follow-roster.js';
import { Revision } from '../platform/waiting.js';
import { Acceptances } from '../store/acceptances.js';
import { Journal } from '../store/journal.js';
import { Preferences } from '../store/preferences.js';
import { Registry } from '../store/registry.js';
import type { Surroundings } from '../team/uplink.js';
import { Workspaces } from '../team/workspaces.js';
import { Clones } from '../work/readers.js';
import { Briefings } from './briefings.js';
import { DirectCalls } from './direct-calls.js';
import { Fetcher } from './forecast/fetcher.js';
import { Forecaster } from './forecast/forecaster.js';
import { NameReader } from './forecast/name-reader.js';
import { Questions } from './forecast/questions.js';
import { SameContent } from './forecast/same-content.js';
import { History } from './history.js';
import { Hooks } from './hooks.js';
import { Notes } from './notes.js';
import { noticeOfLoss } from './own-claims.js';
import { perform } from './perform.js';
import { Publisher } from './publisher.js';
import { Relays } from './relays.js';
import { Scopes } from './scopes.js';
import { SharedDiffs } from './shared-diffs.js';
import { type Commit, State } from './state.js';
import { Trees } from './trees.js';
import { Upkeep } from './upkeep.js';
import { WantedClaims } from './wanted-claims.js';
import type { World } from './world.js';

/** What the transports may ask and command. Each of their functions picks the parts that it uses. */
export interface Engine extends Pick<World, 'clock' | 'dial' | 'problems'> {
  home: Home;
  view(): View;
  state: Pick<State, 'commit' | 'idFor'>;
  preferences: Preferences;
  registry: Registry;
  workspaces: Workspaces;
  trees: Pick<Trees, 'all' | 'get' | 'ofRepository' | 'cloneOf' | 'reidentify'>;
  publisher: Pick<Publisher, 'flush'>;
  journal: Pick<Journal, 'read'>;
  revision: Pick<Revision, 'current' | 'next'>;
  forecaster: Pick<Forecaster, 'findings' | 'settledFindings' | 'openQuestions'>;
  fetcher: Pick<Fetcher, 'health'>;
  history: Pick<History, 'records' | 'record'>;
  acceptances: Acceptances;
  scopes: Scopes;
  relays: Relays;
  upkeep: Upkeep;
  hooks: Hooks;
  diffs: Pick<SharedDiffs, 'ask'>;
}

export function createEngine(world: World): Engine {
  const { clock, dial, files, log, problems, processes } = world;
  const commit: Commit = (effects) => state.commit(effects);
  const committing = (effect: Effect) => (): void => commit([effect]);
  const choicesChanged = committing({ type: 'choices-changed' });
  const statusChanged = committing({ type: 'status-changed' });
  const view = (): View => ({
    ...state.model,
    now: clock.now(),
    settings: preferences.settings,
    findingsIn: (tree) => forecaster.findings(tree),
    treeAt: (root) => trees.get(root),
    mutesAt: (root) => preferences.mutes(root),
    acceptedAt: (root) => acceptances.at(root),
  });

  const revision = new Revision(clock);
  const journal = new Journal(world);
  const preferences = new Preferences(files, choicesChanged);
  const habits: Surroundings['habits'] = () =>
    preferences.paused
      ? {}
      : {
          mode: preferences.settings.mode,
          hooksFired: hasHookSince(files.home, clock.now() - DAY),
        };
  const wantedClaims = new WantedClaims();
  const workspaces: Workspaces = new Workspaces(
    files,
    { dial, now: clock.now, random: Math.random, habits },
    {
      rosterChanged(_workspace, changes): void {
        forecaster.changed();
        history.rosterChanged(changes);
        commit(followRoster(view(), changes));
      },
      repositoriesChanged: choicesChanged,
      claimsLost: (claims, why) => commit(noticeOfLoss(state.model, claims, why)),
      claimsChanged: committing({ type: 'claims-changed' }),
      heardDirect(workspace, machine, direct): void {
        if (direct.kind === 'claim-wanted') {
          commit(wantedClaims.notices(state.model, workspace, machine, direct));
        } else if (direct.kind === 'diff-wanted') {
          diffs.answer(workspace, machine, direct).catch(problems.reportError);
        } else if (direct.kind === 'same-wanted') {
          sameContent.answer(workspace, machine, direct).catch(problems.reportError);
        } else calls.receive(machine, direct);
      },
      reachChanged({ url, uplink }): void {
        if (uplink?.connected) log.info(`Connected to the relay at ${url}.`);
        else log.warn(uplink?.whyOffline.message);
      },
      changed: statusChanged,
      failed: problems.reportError,
    },
  );
  const registry = new Registry(files, workspaces, choicesChanged);
  const clones = new Clones();
  const trees = new Trees({ ...world, clones }, registry, commit, (root) =>
    state.idFor(MANUAL, root),
  );
  const questions = new Questions(clones.cache, () => {
    forecaster.changed();
    statusChanged();
  });
  const names: NameReader = new NameReader(clock, clones.cache, questions, (root) => {
    publisher.treeChanged(root);
    forecaster.changed();
    statusChanged();
  });
  const calls = new DirectCalls(clock);
  const sameContent = new SameContent(clock, questions, calls);
  const forecaster: Forecaster = new Forecaster({
    names,
    questions,
    sameContent,
    clock,
    trees,
    flush: () => publisher.flush(),
    noticed: statusChanged,
    detailsChanged: (root) => publisher.treeChanged(root),
    failed: problems.reportError,
  });
  const fetcher = new Fetcher({
    clock,
    every: () => preferences.settings.fetch,
    trees: () => trees.all,
    fetched: () => forecaster.follow(),
  });
  const publisher = new Publisher({
    view,
    preferences,
    trees,
    workspaces,
    names,
    detailsOf: (root, work) => forecaster.detailsOf(root, work),
  });
  const acceptances = new Acceptances(files, statusChanged);
  const history = new History({ clock, files, trees, forecaster, acceptances, revision });
  const state: State = new State(world, {
    publisher,
    perform: (effect, before) => perform({ ...parts, notes, problems }, effect, before),
  });
  const parts = {
    state,
    trees,
    workspaces,
    preferences,
    registry,
    publisher,
    journal,
    revision,
    forecaster,
    fetcher,
    acceptances,
    history,
  };

  const diffs: SharedDiffs = new SharedDiffs({ clock, calls, trees, journal });
  const relays = new Relays({ clock, workspaces, publisher, revision });
  const upkeep = new Upkeep({
    ...parts,
    cache: clones.cache,
    clock,
    files,
    processes,
    problems,
    relays,
  });
  const scopes = new Scopes({ clock, processes, view, state, trees, registry, relays, workspaces });
  const briefings = new Briefings({
    clock,
    view,
    trees,
    registry,
    workspaces,
    publisher,
    forecaster,
  });
  const notes = new Notes({ view, commit, briefings, publisher, losses: workspaces.losses });
  const hooks = new Hooks({
    processes,
    view,
    state,
    trees,
    preferences,
    problems,
    briefings,
    notes,
    upkeep,
  });
  return {
    ...parts,
    clock,
    dial,
    problems,
    view,
    scopes,
    relays,
    upkeep,
    hooks,
    diffs,
    home: files.home,
  };
}

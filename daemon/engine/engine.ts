/** The daemon's parts. Each has state of its own, and a change reaches the others through `commit`. */

import { hasHookSince } from '../../shared/node/last-hooks.js';
import type { Profile } from '../../shared/protocol/entries.js';
import { DAY } from '../../shared/timing.js';
import { PushedHeads } from '../git/pushed-heads.js';
import type { Effect } from '../model/effects.js';
import { acceptedFor } from '../model/findings/accepted.js';
import type { View } from '../model/model.js';
import type { Sessions } from '../model/sessions/session.js';
import { Cache } from '../platform/cache.js';
import type { Clock } from '../platform/clock.js';
import type { Problems } from '../platform/problems.js';
import { Revision } from '../platform/waiting.js';
import { Acceptances } from '../store/acceptances.js';
import type { ByRepository } from '../store/by-repository.js';
import { Journal } from '../store/journal.js';
import { type Loan, openLoans } from '../store/loans.js';
import { Preferences } from '../store/preferences.js';
import { Registry } from '../store/registry.js';
import { Workspaces } from '../team/workspaces.js';
import { AutoTrials } from './auto-trials.js';
import { DirectCalls } from './direct-calls.js';
import { Fetcher } from './forecast/fetcher.js';
import { Forecaster } from './forecast/forecaster.js';
import { NameReader } from './forecast/name-reader.js';
import { Questions } from './forecast/questions.js';
import { SameContent } from './forecast/same-content.js';
import { History } from './history.js';
import { Hooks } from './hooks.js';
import { WantedClaims } from './own-claims.js';
import { Patches } from './patches.js';
import { perform } from './perform.js';
import { Publisher } from './publisher.js';
import { teamEvents } from './relays.js';
import { SharedDiffs } from './shared-diffs.js';
import { State } from './state.js';
import { Trees } from './trees.js';
import { Trials } from './trials.js';
import { Upkeep } from './upkeep.js';
import type { World } from './world.js';

export class Engine {
  readonly clock: Clock;
  readonly problems: Problems;
  readonly cache: Cache = new Cache();
  readonly wantedClaims: WantedClaims = new WantedClaims();
  readonly calls: DirectCalls = new DirectCalls(this);
  readonly questions: Questions = new Questions(this);
  readonly sameContent: SameContent = new SameContent(this);
  readonly names: NameReader = new NameReader(this);
  readonly diffs: SharedDiffs = new SharedDiffs(this);
  readonly patches: Patches = new Patches(this);
  readonly autoTrials: AutoTrials = new AutoTrials(this);
  readonly forecaster: Forecaster = new Forecaster(this);
  readonly fetcher: Fetcher = new Fetcher(this);
  readonly publisher: Publisher = new Publisher(this);
  readonly hooks: Hooks = new Hooks(this);
  readonly upkeep: Upkeep = new Upkeep(this);
  readonly revision: Revision;
  readonly journal: Journal;
  readonly preferences: Preferences;
  readonly acceptances: Acceptances;
  readonly trials: Trials;
  readonly loans: ByRepository<Loan>;
  readonly pushedHeads: PushedHeads;
  readonly workspaces: Workspaces;
  readonly registry: Registry;
  readonly trees: Trees;
  readonly history: History;
  readonly state: State;

  constructor(readonly world: World) {
    const { clock, dial, files } = world;
    const choicesChanged = (): void => this.commit({ type: 'choices-changed' });
    const around = { dial, now: clock.now, random: Math.random, habits: () => this.habits() };
    this.clock = clock;
    this.problems = world.problems;
    this.revision = new Revision(clock);
    this.journal = new Journal(world);
    this.preferences = new Preferences(files, choicesChanged);
    this.acceptances = new Acceptances(files, () => this.revision.bump());
    const evidenceChanged = (): void => {
      this.forecaster.changed();
      this.revision.bump();
    };
    this.trials = new Trials(files, evidenceChanged);
    this.loans = openLoans(files, evidenceChanged);
    this.pushedHeads = new PushedHeads(files);
    this.workspaces = new Workspaces(files, around, teamEvents(this));
    this.registry = new Registry(files, this.workspaces, choicesChanged);
    this.trees = new Trees(this);
    this.history = new History(this);
    this.state = new State(world, this.publisher, (effect, before) =>
      perform(this, effect, before),
    );
  }

  commit(effects: Effect | Effect[]): void {
    this.state.commit([effects].flat());
  }

  get sessions(): Sessions {
    return this.state.model.sessions;
  }

  view(): View {
    return {
      ...this.state.model,
      now: this.clock.now(),
      settings: this.preferences.settings,
      findingsIn: (tree) => this.forecaster.findings(tree),
      treeAt: (root) => this.trees.get(root),
      mutesAt: (root) => this.preferences.mutes(root),
      acceptedAt: (root) =>
        acceptedFor(this.acceptances.at(root), this.trees.get(root)?.worktree.work),
    };
  }

  private habits(): Pick<Profile, 'mode' | 'hooksFired'> {
    if (this.preferences.paused) return {};
    const hooksFired = hasHookSince(this.world.files.home, this.clock.now() - DAY);
    return { mode: this.preferences.settings.mode, hooksFired };
  }
}

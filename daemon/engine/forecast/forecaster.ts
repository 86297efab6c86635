/** The one forecast. It has git asked ahead of time, so that a prompt finds the answers waiting. */

import { isDeepStrictEqual } from 'node:util';
import type { LimitFunction } from 'p-limit';
import pLimit from 'p-limit';
import { areSame, ensure, groupBy, uniqueBy } from '../../../shared/collections.js';
import type { Gap } from '../../../shared/gaps.js';
import { LIMITS } from '../../../shared/limits.js';
import type { SharedDetails } from '../../../shared/presence.js';
import { HOUR, SECOND } from '../../../shared/timing.js';
import { unlessStalled } from '../../git/pool.js';
import { type Forecast, findingsOf, seenFrom } from '../../model/findings/find.js';
import { PENDING } from '../../model/findings/piece.js';
import { takenStashes } from '../../model/holds/stashes.js';
import type { Tree } from '../../model/tree.js';
import { within } from '../../platform/waiting.js';
import type { BranchWork } from '../../work/work.js';
import type { Engine } from '../engine.js';
import { CloneReader } from './clone-reader.js';
import { awaitingFetch } from './departed.js';
import { unansweredIn } from './gaps.js';
import { isOwn, type OwnPiece } from './own-piece.js';
import { type Listing, listPieces } from './pieces.js';
import type { Open } from './questions.js';
import { sharedDetailsOf } from './shared-details.js';

/** Folds a burst of teammates' updates into one look. */
const AHEAD_DELAY = 5;
const COMMAND_WAIT = 10 * SECOND;
/** Enough to share processes, and few enough to leave some for a scan. */
const AT_ONCE_IN_BACKGROUND = LIMITS.gitProcesses - 2;

export interface Reach extends Listing {
  /** Also the findings between others. Otherwise only those of the worktree that asks. */
  all?: boolean;
}

export interface Patience {
  /** For a view that follows changes: it waits for git alone, and shows the rest as gaps. */
  cached?: boolean | undefined;
  wait?: number | undefined;
}

function cloneOf({ worktree, repository }: Tree): string {
  return `${repository.id} ${worktree.checkout.commonDir}`;
}

function lookKey(tree: Tree, { all = false, withLocal = false, supposed }: Reach): string {
  return `look ${cloneOf(tree)} ${all} ${withLocal} ${supposed?.work.id}`;
}

function detailsKey(root: string, { branch }: BranchWork): string {
  return `${root}\0${branch}`;
}

/** The findings of all of a clone's worktrees, and by its id how each of them sees those. */
interface Look {
  sources: unknown[];
  clone: CloneReader;
  focus: OwnPiece[];
  forecast: Forecast;
  views: Map<string, Forecast>;
}

export class Forecaster {
  /** For what no prompt waits for. */
  readonly background: LimitFunction = pLimit(AT_ONCE_IN_BACKGROUND);
  private details = new Map<string, { work: BranchWork; details: SharedDetails }>();
  private cancelAhead: (() => void) | undefined;
  /** The sources of each clone, when they were last looked at for a change. */
  private followed: unknown[] = [];

  constructor(private readonly engine: Engine) {}

  /** The findings as `tree` sees them, from what has been read so far. It never waits. */
  findings(tree: Tree, reach: Reach = {}): Forecast {
    const { forecast, views } = this.look(tree, reach);
    return ensure(views, tree.id, () => seenFrom(forecast, tree.id));
  }

  /** The same once its sources have answered, or with the gaps of those that have not. */
  async settledFindings(tree: Tree, reach: Reach = {}, patience: Patience = {}): Promise<Forecast> {
    const { cached, wait = COMMAND_WAIT } = patience;
    const trees = this.engine.trees.ofRepository(tree.repository.id);
    this.followRefs(trees);
    const ask = (): Promise<void>[] => {
      this.lookAhead();
      return this.questionsOf(tree, reach, ({ source }) => source === 'git' || !cached);
    };
    const checkouts = trees.map(({ worktree }) => worktree.checkout);
    await unlessStalled(checkouts, this.whileOpen(ask, wait));
    return this.findings(tree, reach);
  }

  /** Resolves when git has answered what a prompt in `trees` needs, or after `wait`. */
  settling(trees: Tree[], wait: number): Promise<void> {
    const isUrgent = (question: Open): boolean => question.isUrgent === true;
    return this.whileOpen(() => trees.flatMap((one) => this.questionsOf(one, {}, isUrgent)), wait);
  }

  /** Work has changed, here or anywhere in the team. */
  changed(): void {
    const { clock, problems } = this.engine;
    this.cancelAhead ??= clock.after(AHEAD_DELAY, () => problems.attempt(() => this.lookAhead()));
  }

  /** Notices fetches and pushes, which no worktree's scan does. */
  followRefs(trees: Tree[]): void {
    for (const refs of new Set(trees.map(({ worktree }) => worktree.readers.refs))) {
      const before = refs.id;
      refs.check();
      if (refs.id !== before) this.changed();
    }
  }

  /** For the timer: looks again if any source has changed. */
  follow(): void {
    const { trees, revision } = this.engine;
    this.followRefs(trees.all);
    const sources = uniqueBy(trees.all, cloneOf).flatMap((tree) => this.sourcesOf(tree));
    if (areSame(sources, this.followed)) return;
    this.followed = sources;
    this.changed();
    // A hanging git gives no word of itself.
    revision.bump();
  }

  /** Uses all that the forecasts rest on, which keeps it in the cache. */
  lookAfresh(): void {
    for (const tree of uniqueBy(this.engine.trees.all, cloneOf)) {
      this.engine.cache.delete(lookKey(tree, {}));
      this.look(tree);
    }
  }

  /** Has git, the parser and teammates asked again what they failed to answer. */
  retry(): void {
    if (this.engine.questions.retry()) this.changed();
  }

  /** What to publish with a worktree's work. That of a moment ago stands, unless a file has left. */
  detailsOf(root: string, work: BranchWork): SharedDetails | undefined {
    const known = this.details.get(detailsKey(root, work));
    if (!known?.details.sharedBases || known.work.id === work.id) return known?.details;
    const hasAll = [...known.work.files.keys()].every((path) => work.files.has(path));
    return hasAll ? known.details : undefined;
  }

  stop(): void {
    this.cancelAhead?.();
    this.cancelAhead = () => {};
  }

  private questionsOf(tree: Tree, reach: Reach, which: (open: Open) => boolean): Promise<void>[] {
    this.look(tree, reach);
    return this.engine.questions.openIn(tree.repository.id, which);
  }

  /** An answer can lead to more questions. */
  private async whileOpen(ask: () => Promise<void>[], wait: number): Promise<void> {
    const { clock } = this.engine;
    const deadline = clock.now() + wait;
    for (let open = ask(); open.length > 0 && clock.now() < deadline; open = ask())
      await within(deadline - clock.now(), Promise.all(open), clock);
  }

  /** The state of each source. A forecast is a function of these alone. */
  private sourcesOf({ workspace, repository }: Tree): unknown[] {
    const { clock, questions, trees, trials, loans, history, fetcher } = this.engine;
    const all = trees.ofRepository(repository.id);
    const worktrees = all.flatMap(({ id, clone, worktree }) => [
      id,
      clone.rootCommit,
      worktree.state,
      worktree.readers.refs.id,
    ]);
    const team = [workspace.roster, workspace.roster.revision, workspace.replica.members];
    const hour = Math.floor(clock.now() / HOUR);
    const stashes = JSON.stringify(takenStashes(this.engine.state.model.holds));
    const { gone } = history;
    const fetch = gone.length > 0 && fetcher.lastFetchIn(all);
    const stored = [trials.of(repository.id), loans.of(repository.id), gone, fetch];
    return [...worktrees, ...team, ...stored, repository.base, hour, stashes, questions.revision];
  }

  private look(tree: Tree, reach: Reach = {}): Look {
    const { all = false, supposed } = reach;
    const key = lookKey(tree, reach);
    const sources = this.sourcesOf(tree);
    const last = this.engine.cache.get<Look>(key)?.value;
    if (last && areSame(last.sources, sources)) return last;
    const trees = this.engine.trees.ofRepository(tree.repository.id);
    const ofClone = trees.filter((one) => cloneOf(one) === cloneOf(tree));
    const through = ofClone.find(({ worktree }) => !worktree.problem) ?? tree;
    const clone = new CloneReader(through, this.engine);
    const { pieces, gaps } = listPieces(clone, trees, reach);
    const focus = pieces.filter(isOwn).filter(({ read }) => ofClone.includes(read.tree as Tree));
    const { unanswered, ...found } = findingsOf(clone, pieces, {
      focus,
      all,
      isSupposed: supposed !== undefined,
    });
    for (const [of, pairs] of groupBy(unanswered, ([first]) => first.key)) {
      gaps.push({ ...unansweredIn(clone), of, with: new Set(pairs.map(([, { key }]) => key)) });
    }
    const awaited = awaitingFetch(clone, trees, found);
    const forecast = { ...found, ...awaited, gaps: [...gaps, ...found.gaps, ...awaited.gaps] };
    const look = { sources, clone, focus, forecast, views: new Map() };
    this.engine.cache.set(key, look);
    return look;
  }

  private lookAhead(): void {
    const { trees, publisher } = this.engine;
    this.cancelAhead?.();
    this.cancelAhead = undefined;
    publisher.flush();
    const details: typeof this.details = new Map();
    const changed = new Set<string>();
    for (const first of uniqueBy(trees.all, cloneOf)) {
      const { forecast, clone, focus } = this.look(first);
      for (const piece of focus) {
        const { work, tree = first } = piece.read;
        const key = detailsKey(tree.root, work);
        const known = this.details.get(key);
        const fresh = sharedDetailsOf(clone, piece, forecast);
        const isUnread = (gap: Gap): unknown =>
          gap.of === piece.key && gap.isPassing && !gap.isOfNames;
        if (fresh === PENDING || forecast.gaps.some(isUnread)) {
          if (known) details.set(key, known);
          continue;
        }
        details.set(key, { work, details: fresh });
        if (!isDeepStrictEqual(fresh, this.detailsOf(tree.root, work) ?? {}))
          changed.add(tree.root);
      }
    }
    this.details = details;
    for (const root of changed) publisher.treeChanged(root);
    publisher.flush();
  }
}

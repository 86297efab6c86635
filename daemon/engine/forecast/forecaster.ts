/** The one forecast. It has git asked ahead of time, so that a prompt finds the answers waiting. */

import { isDeepStrictEqual } from 'node:util';
import type { LimitFunction } from 'p-limit';
import pLimit from 'p-limit';
import { areSame, groupBy } from '../../../shared/collections.js';
import type { Gap } from '../../../shared/gaps.js';
import type { SharedDetails } from '../../../shared/presence.js';
import { HOUR, SECOND } from '../../../shared/timing.js';
import { unlessStalled } from '../../git/pool.js';
import { type Forecast, findingsOf } from '../../model/findings/find.js';
import { PENDING, type Piece } from '../../model/findings/piece.js';
import type { Tree } from '../../model/tree.js';
import { within } from '../../platform/waiting.js';
import type { BranchWork } from '../../work/work.js';
import type { Engine } from '../engine.js';
import { CloneReader, isOwn } from './clone-reader.js';
import { unansweredIn } from './gaps.js';
import { listPieces } from './pieces.js';
import { sharedDetailsOf } from './shared-details.js';

/** Folds a burst of teammates' updates into one look. */
const AHEAD_DELAY = 5;
const COMMAND_WAIT = 10 * SECOND;
const AT_ONCE_IN_BACKGROUND = 2;

export interface Reach {
  /** Also the findings between others. Otherwise only those of the worktree that asks. */
  all?: boolean;
  /** Also local branches that no worktree has. */
  withLocal?: boolean;
}

export interface Patience {
  /** For a view that follows changes: it waits for git alone, and shows the rest as gaps. */
  cached?: boolean | undefined;
  wait?: number | undefined;
}

function cloneOf({ worktree, repository }: Tree): string {
  return `${repository.id} ${worktree.checkout.commonDir}`;
}

function detailsKey(root: string, { branch }: BranchWork): string {
  return `${root}\0${branch}`;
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
    const { cache } = tree.worktree.readers;
    const key = `forecast ${tree.id} ${reach.all} ${reach.withLocal}`;
    const sources = this.sourcesOf(tree);
    const last = cache.get<Forecast & { sources: unknown[] }>(key)?.value;
    if (last && areSame(last.sources, sources)) return last;
    const { forecast } = this.look(tree, ({ checkout }) => checkout === tree.id, reach);
    const kept = { ...forecast, sources };
    cache.set(key, kept);
    return kept;
  }

  /** The same once its sources have answered, or with the gaps of those that have not. */
  async settledFindings(
    tree: Tree,
    reach: Reach = {},
    { cached, wait = COMMAND_WAIT }: Patience = {},
  ): Promise<Forecast> {
    const { clock, questions, trees } = this.engine;
    const deadline = clock.now() + wait;
    const { id } = tree.repository;
    const worktrees = trees.ofRepository(id).map(({ worktree }) => worktree.checkout);
    tree.worktree.readers.refs.check();
    for (;;) {
      this.lookAhead();
      const forecast = this.findings(tree, reach);
      const open = questions.openIn(id, ({ source }) => source === 'git' || !cached);
      if (open.length === 0 || clock.now() >= deadline) return forecast;
      const answered = within(deadline - clock.now(), Promise.all(open), clock);
      if (!(await unlessStalled(worktrees, answered))) return this.findings(tree, reach);
    }
  }

  /** How many questions about the repository are still open. */
  openQuestions({ repository }: Tree): number {
    return this.engine.questions.openIn(repository.id, () => true).length;
  }

  /** Resolves when git has answered what a prompt in `trees` needs. Undefined if that is nothing. */
  settling(trees: Tree[]): Promise<void> | undefined {
    const open = (): Promise<void>[] =>
      trees.flatMap((tree) => {
        this.findings(tree);
        return this.engine.questions.openIn(
          tree.repository.id,
          ({ isUrgent }) => isUrgent === true,
        );
      });
    const wait = async (first: Promise<void>[]): Promise<void> => {
      for (let asked = first; asked.length > 0; asked = open()) await Promise.all(asked);
    };
    const asked = open();
    return asked.length > 0 ? wait(asked) : undefined;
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
    const clones = [...groupBy(trees.all, cloneOf).values()];
    const sources = clones.flatMap(([first]) => this.sourcesOf(first));
    if (areSame(sources, this.followed)) return;
    this.followed = sources;
    this.changed();
    // A hanging git gives no word of itself.
    revision.bump();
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

  /** The state of each source. A forecast is a function of these alone. */
  private sourcesOf({ workspace, repository, worktree }: Tree): unknown[] {
    const { clock, questions, trees } = this.engine;
    const worktrees = trees
      .ofRepository(repository.id)
      .flatMap(({ id, clone, worktree }) => [id, clone.rootCommit, worktree.state]);
    const team = [workspace.roster, workspace.roster.revision, workspace.replica.members];
    const refs = [worktree.readers.refs.id, repository.base, Math.floor(clock.now() / HOUR)];
    return [...worktrees, ...team, ...refs, questions.revision];
  }

  private look(
    tree: Tree,
    isFocus: (piece: Piece) => boolean,
    { all = false, withLocal }: Reach,
  ): { forecast: Forecast; clone: CloneReader } {
    const trees = this.engine.trees.ofRepository(tree.repository.id);
    // Always through the same worktree, so that all of the clone's ask git the same questions.
    const through = trees.find((one) => cloneOf(one) === cloneOf(tree) && !one.worktree.problem);
    const clone = new CloneReader(through ?? tree, this.engine);
    const { pieces, gaps } = listPieces(clone, trees, { withLocal });
    const focus = pieces.filter(isFocus);
    const { unanswered, ...found } = findingsOf(clone, pieces, { focus, all });
    for (const [of, pairs] of groupBy(unanswered, ([first]) => first.key)) {
      gaps.push({ ...unansweredIn(clone), of, with: new Set(pairs.map(([, { key }]) => key)) });
    }
    return { forecast: { ...found, gaps: [...gaps, ...found.gaps] }, clone };
  }

  private lookAhead(): void {
    const { trees, publisher } = this.engine;
    this.cancelAhead?.();
    this.cancelAhead = undefined;
    publisher.flush();
    const details: typeof this.details = new Map();
    const changed = new Set<string>();
    for (const ofClone of groupBy(trees.all, cloneOf).values()) {
      const [first] = ofClone;
      const isHere = (piece: Piece): boolean =>
        isOwn(piece) && ofClone.some((tree) => tree === piece.read.tree);
      const { forecast, clone } = this.look(first, isHere, {});
      const { pieces, gaps } = forecast;
      for (const piece of pieces.filter(isOwn).filter(isHere)) {
        const { work, tree = first } = piece.read;
        const key = detailsKey(tree.root, work);
        const known = this.details.get(key);
        const fresh = sharedDetailsOf(clone, piece, forecast);
        const isUnread = (gap: Gap): unknown =>
          gap.of === piece.key && gap.isPassing && !gap.isOfNames;
        if (fresh === PENDING || gaps.some(isUnread)) {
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

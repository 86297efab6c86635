/** The one forecast. It has git asked ahead of time, so that a prompt finds the answers waiting. */

import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { areSame, groupBy } from '../../../shared/collections.js';
import type { SharedDetails } from '../../../shared/presence.js';
import { HOUR, SECOND } from '../../../shared/timing.js';
import { unlessStalled } from '../../git/pool.js';
import { type Forecast, findingsOf } from '../../model/findings/find.js';
import { PENDING, type Piece } from '../../model/findings/piece.js';
import type { Tree } from '../../model/tree.js';
import type { Clock } from '../../platform/clock.js';
import { within } from '../../platform/waiting.js';
import type { BranchWork } from '../../work/work.js';
import type { Trees } from '../trees.js';
import { CloneReader, isOwn, type Services } from './clone-reader.js';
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

interface Parts extends Omit<Services, 'background'> {
  clock: Clock;
  trees: Pick<Trees, 'all' | 'ofRepository'>;
  /** Brings the roster up to date with this machine's worktrees. */
  flush(): void;
  /** A source has changed with no word from it, as a hanging git gives none. */
  noticed(): void;
  detailsChanged(root: string): void;
  failed(error: unknown): void;
}

function cloneOf({ worktree, repository }: Tree): string {
  return `${repository.id} ${worktree.checkout.commonDir}`;
}

function detailsKey(root: string, { branch }: BranchWork): string {
  return `${root}\0${branch}`;
}

export class Forecaster {
  private readonly services: Services;
  private details = new Map<string, { work: BranchWork; details: SharedDetails }>();
  private cancelAhead: (() => void) | undefined;
  /** The sources of each clone, when they were last looked at for a change. */
  private followed: unknown[] = [];

  constructor(private readonly parts: Parts) {
    this.services = { ...parts, background: pLimit(AT_ONCE_IN_BACKGROUND) };
  }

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
    const { clock, questions, trees } = this.parts;
    const deadline = clock.now() + wait;
    const worktrees = trees
      .ofRepository(tree.repository.id)
      .map(({ worktree }) => worktree.checkout);
    tree.worktree.readers.refs.check();
    for (;;) {
      this.lookAhead();
      const forecast = this.findings(tree, reach);
      const open = questions.openIn(
        tree.repository.id,
        ({ source }) => source === 'git' || !cached,
      );
      if (open.length === 0 || clock.now() >= deadline) return forecast;
      const answered = within(deadline - clock.now(), Promise.all(open), clock);
      if (!(await unlessStalled(worktrees, answered))) return this.findings(tree, reach);
    }
  }

  /** How many questions about the repository are still open. */
  openQuestions({ repository }: Tree): number {
    return this.parts.questions.openIn(repository.id, () => true).length;
  }

  /** Resolves when git has answered what a prompt in `trees` needs. Undefined if that is nothing. */
  settling(trees: Tree[]): Promise<void> | undefined {
    const open = (): Promise<void>[] =>
      trees.flatMap((tree) => {
        this.findings(tree);
        return this.parts.questions.openIn(tree.repository.id, ({ isUrgent }) => isUrgent === true);
      });
    const wait = async (first: Promise<void>[]): Promise<void> => {
      for (let asked = first; asked.length > 0; asked = open()) await Promise.all(asked);
    };
    const asked = open();
    return asked.length > 0 ? wait(asked) : undefined;
  }

  /** Work has changed, here or anywhere in the team. */
  changed(): void {
    this.cancelAhead ??= this.parts.clock.after(AHEAD_DELAY, () => {
      try {
        this.lookAhead();
      } catch (error) {
        this.parts.failed(error);
      }
    });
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
    const { trees, noticed } = this.parts;
    this.followRefs(trees.all);
    const sources = [...groupBy(trees.all, cloneOf).values()].flatMap(([first]) =>
      first ? this.sourcesOf(first) : [],
    );
    if (areSame(sources, this.followed)) return;
    this.followed = sources;
    this.changed();
    noticed();
  }

  /** Has git, the parser and teammates asked again what they failed to answer. */
  retry(): void {
    if (this.parts.questions.retry()) this.changed();
  }

  /** What to publish with a worktree's work. That of a moment ago stands, unless a file has left. */
  detailsOf(root: string, work: BranchWork): SharedDetails | undefined {
    const known = this.details.get(detailsKey(root, work));
    if (!known?.details.sharedBases || known.work.id === work.id) return known?.details;
    return [...known.work.files.keys()].every((path) => work.files.has(path))
      ? known.details
      : undefined;
  }

  stop(): void {
    this.cancelAhead?.();
    this.cancelAhead = () => {};
    this.parts.questions.stop();
    this.parts.names.stop();
  }

  /** The state of each source. A forecast is a function of these alone. */
  private sourcesOf({ workspace, repository, worktree }: Tree): unknown[] {
    const { clock, questions, trees } = this.parts;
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
    const trees = this.parts.trees.ofRepository(tree.repository.id);
    // Always through the same worktree, so that all of the clone's ask git the same questions.
    const through = trees.find((one) => cloneOf(one) === cloneOf(tree) && !one.worktree.problem);
    const clone = new CloneReader(through ?? tree, this.parts.clock.now(), this.services);
    const { pieces, gaps } = listPieces(clone, trees, { withLocal });
    const { unanswered, ...found } = findingsOf(clone, pieces, {
      focus: pieces.filter(isFocus),
      all,
    });
    const ofPairs = Array.from(
      groupBy(unanswered, ([first]) => first.key),
      ([of, pairs]) => ({
        ...unansweredIn(clone),
        of,
        with: new Set(pairs.map(([, second]) => second.key)),
      }),
    );
    return { forecast: { ...found, gaps: [...gaps, ...found.gaps, ...ofPairs] }, clone };
  }

  private lookAhead(): void {
    const { trees, flush, detailsChanged } = this.parts;
    this.cancelAhead?.();
    this.cancelAhead = undefined;
    flush();
    const details: typeof this.details = new Map();
    const changed = new Set<string>();
    for (const ofClone of groupBy(trees.all, cloneOf).values()) {
      const first = ofClone[0] as Tree;
      const isHere = (piece: Piece): boolean =>
        isOwn(piece) && ofClone.some((tree) => tree === piece.read.tree);
      const { forecast, clone } = this.look(first, isHere, {});
      const { pieces, findings, gaps } = forecast;
      for (const piece of pieces.filter(isOwn).filter(isHere)) {
        const { work, tree = first } = piece.read;
        const key = detailsKey(tree.root, work);
        const known = this.details.get(key);
        const fresh = sharedDetailsOf(clone, piece, pieces, findings);
        const isUnsettled = gaps.some(
          (gap) => gap.of === piece.key && gap.isPassing && !gap.isOfNames,
        );
        if (fresh === PENDING || isUnsettled) {
          if (known) details.set(key, known);
          continue;
        }
        details.set(key, { work, details: fresh });
        if (!isDeepStrictEqual(fresh, this.detailsOf(tree.root, work) ?? {}))
          changed.add(tree.root);
      }
    }
    this.details = details;
    for (const root of changed) detailsChanged(root);
    flush();
  }
}

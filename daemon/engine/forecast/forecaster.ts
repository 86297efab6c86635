/** The one forecast. It has git asked ahead of time, so that a prompt finds the answers waiting. */
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../../shared/collections.js';
import type { SharedDetails } from '../../../shared/presence.js';
import { SECOND } from '../../../shared/timing.js';
import type { BranchWork } from '../../changes/work.js';
import { type Forecast, findingsOf } from '../../model/findings/find.js';
import { PENDING, type Piece } from '../../model/findings/piece.js';
import type { Tree } from '../../model/tree.js';
import type { Clock } from '../../platform/clock.js';
import { within } from '../../platform/waiting.js';
import type { Trees } from '../trees.js';
import { CloneReader, isOwn } from './clone-reader.js';
import { KeptForecasts } from './kept-forecasts.js';
import type { NameReader } from './name-reader.js';
import { listPieces } from './pieces.js';
import { problemsOf } from './problems.js';
import { sharedDetailsOf } from './shared-details.js';

/** Folds a burst of teammates' updates into one look. */
const AHEAD_DELAY = 5;
const COMMAND_WAIT = 10 * SECOND;

export interface Reach {
  /** Also the findings between others. Otherwise only those of the worktree that asks. */
  all?: boolean;
  /** Also local branches that no worktree has. */
  withLocal?: boolean;
  /** Reads the refs again, since nothing tells when a local branch has moved. */
  fresh?: boolean;
}

interface Parts {
  clock: Clock;
  names: NameReader;
  trees: Pick<Trees, 'all' | 'ofRepository'>;
  /** Brings the roster up to date with this machine's worktrees. */
  flush(): void;
  /** An answer of git's may have changed the findings. */
  answered(): void;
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
  private readonly clones = new Map<string, CloneReader>();
  private readonly kept = new KeptForecasts((tree) => this.isParsing(tree));
  private details = new Map<string, { work: BranchWork; details: SharedDetails }>();
  private cancelAhead: (() => void) | undefined;

  constructor(private readonly parts: Parts) {}

  /** The findings as `tree` sees them, from what has been read so far. It never waits. */
  findings(tree: Tree, { all = false, withLocal }: Reach = {}): Forecast {
    const look = (): Forecast =>
      this.look(tree, ({ checkout }) => checkout === tree.id, { all, withLocal });
    if (all || withLocal) return look();
    const trees = this.parts.trees.ofRepository(tree.repository.id);
    return this.kept.forWorktree(tree, this.readerOf(tree), trees, look);
  }

  /** The same once git has answered, or with a problem that says it has not. */
  async settledFindings(tree: Tree, reach: Reach = {}): Promise<Forecast> {
    const { clock } = this.parts;
    const deadline = clock.now() + COMMAND_WAIT;
    this.readerOf(tree).branches.follow(tree.repository.base, { anyway: reach.fresh });
    for (;;) {
      this.lookAhead();
      const forecast = this.findings(tree, reach);
      const settling =
        this.readerOf(tree).lookups.settling({ background: true }) ??
        this.parts.names.settling(tree);
      if (!settling || clock.now() >= deadline) return forecast;
      await within(deadline - clock.now(), settling, clock);
    }
  }

  /** Resolves when git has answered what a prompt in `trees` needs. Undefined if that is nothing. */
  settling(trees: Tree[]): Promise<void> | undefined {
    const open = (): Promise<unknown>[] =>
      trees.flatMap((tree) => {
        this.findings(tree);
        return this.readerOf(tree).lookups.settling({ background: false }) ?? [];
      });
    const wait = async (first: Promise<unknown>[]): Promise<void> => {
      for (let asked = first; asked.length > 0; asked = open()) await Promise.all(asked);
    };
    this.followRefs(trees);
    const asked = open();
    return asked.length > 0 ? wait(asked) : undefined;
  }

  isParsing(tree: Tree): boolean {
    return this.parts.names.settling(tree) !== undefined;
  }

  /** Work has changed, here or anywhere in the team. */
  changed(): void {
    this.kept.forget();
    this.cancelAhead ??= this.parts.clock.after(AHEAD_DELAY, () => {
      try {
        this.lookAhead();
      } catch (error) {
        this.parts.failed(error);
      }
    });
  }

  /** Notices fetches and pushes, which no worktree's scan does. */
  followRefs(trees: Tree[] = Array.from(this.clones.values(), ({ tree }) => tree)): void {
    for (const tree of trees) {
      if (this.clones.get(cloneOf(tree))?.branches.follow(tree.repository.base)) this.changed();
    }
  }

  /** Has git asked again what it failed to answer, and what time alone changes. */
  retry({ everything = false } = {}): void {
    for (const { lookups, branches, tree } of this.clones.values()) {
      if (!lookups.hasFailed && !everything) continue;
      lookups.retry();
      branches.follow(tree.repository.base, { anyway: true });
      this.changed();
    }
  }

  /** What to publish with a worktree's work. That of a moment ago stands, unless a file has left. */
  detailsOf(root: string, work: BranchWork): SharedDetails | undefined {
    const known = this.details.get(detailsKey(root, work));
    if (!known?.details.sharedBases || known.work === work) return known?.details;
    return [...known.work.files.keys()].every((path) => work.files.has(path))
      ? known.details
      : undefined;
  }

  stop(): void {
    this.cancelAhead?.();
    this.cancelAhead = () => {};
    this.parts.names.stop();
  }

  private look(
    tree: Tree,
    isFocus: (piece: Piece) => boolean,
    { all = false, withLocal }: Reach,
  ): Forecast {
    const clone = this.readerOf(tree);
    const trees = this.parts.trees.ofRepository(tree.repository.id);
    clone.nameLacks.clear();
    const listed = listPieces(clone, trees, { withLocal });
    const { pieces, isReading, leftOut } = listed;
    const reach = { focus: pieces.filter(isFocus), all };
    return this.kept.get(clone, listed, reach, () => {
      const found = {
        ...findingsOf(clone, pieces, reach),
        isReading,
        isParsing: clone.nameLacks.has('failed') || this.isParsing(tree),
      };
      return { ...found, problems: problemsOf(clone, found, leftOut) };
    });
  }

  private lookAhead(): void {
    const { trees, flush, detailsChanged } = this.parts;
    this.cancelAhead?.();
    this.cancelAhead = undefined;
    flush();
    const byClone = groupBy(trees.all, cloneOf);
    for (const key of this.clones.keys()) if (!byClone.has(key)) this.clones.delete(key);
    const details: typeof this.details = new Map();
    const changed = new Set<string>();
    for (const [first, ...siblings] of byClone.values()) {
      if (!first) continue;
      const clone = this.readerOf(first);
      clone.branches.follow(first.repository.base);
      const isHere = (piece: Piece): boolean =>
        isOwn(piece) && [first, ...siblings].some((tree) => tree === piece.read.tree);
      const { pieces, findings, unsettled } = this.look(first, isHere, {});
      for (const piece of pieces.filter(isOwn).filter(isHere)) {
        const { work, tree = first } = piece.read;
        const key = detailsKey(tree.root, work);
        const known = this.details.get(key);
        const fresh = sharedDetailsOf(clone, piece, pieces, findings);
        if (fresh === PENDING || unsettled.has(piece.key)) {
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

  /** One for each clone. It reads through one of the clone's worktrees, and goes with that one. */
  private readerOf(tree: Tree): CloneReader {
    const { clock, trees, answered } = this.parts;
    const { salt } = tree.workspace.identity;
    const known = this.clones.get(cloneOf(tree));
    const isOpen = known && trees.all.includes(known.tree) && cloneOf(known.tree) === cloneOf(tree);
    if (isOpen && known.salt === salt) return known;
    const reader = new CloneReader(tree, salt, clock, this.parts.names, () => {
      this.changed();
      answered();
    });
    reader.branches.follow(tree.repository.base);
    this.clones.set(cloneOf(tree), reader);
    return reader;
  }
}

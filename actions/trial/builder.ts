/** Merges sides on their target, and runs the project's command on each tree that it has not run on. */

import type { Place, WorkCommit } from '../../shared/actions-api.js';
import { ensure } from '../../shared/collections.js';
import { shortHash } from '../../shared/node/ids.js';
import { firstFew, quoted } from '../../shared/text.js';
import type { Context } from '../context.js';
import { mergeTrees, scratchCommit, treeOf } from '../trees.js';
import type { Builds } from './blame.js';
import { Undecided } from './command.js';
import type { Commands } from './commands.js';
import { type Build, Results } from './results.js';
import type { TrialTree } from './trial-tree.js';

/** As for `git bisect run`, a command says by this that it cannot tell. */
const CANNOT_TELL = 125;

/** git stops where `side` is merged into the target and the sides before it. */
export class Stopped extends Error {
  constructor(
    readonly side: WorkCommit,
    readonly files: number,
  ) {
    super('git stops at the merge.');
  }
}

interface Merged {
  commit: string;
  tree: string;
}

/** Of a tree that has been built. */
type Result = Partial<Build> & { log: string };

export interface Terms extends Commands {
  /** Nothing from before counts, nor what one build leaves for the next. */
  again?: boolean | undefined;
  /** The first build then starts without what others have left. */
  hasFailed?: boolean | undefined;
}

export class Builder implements Builds<WorkCommit> {
  /** How often the command has run. */
  runs = 0;
  private readonly results: Results;
  private readonly merges = new Map<string, Promise<Merged>>();
  private readonly fresh = new Set<string>();
  private hasFreshPass = false;
  private needsFreshPass = false;

  constructor(
    private readonly context: Context,
    private readonly target: Place['target'],
    private readonly tree: TrialTree,
    private readonly terms: Terms,
  ) {
    this.results = new Results(context.home);
    if (terms.again) this.results.forgetAll();
  }

  async fails(sides: WorkCommit[], runs: number): Promise<boolean> {
    const label = firstFew([this.target, ...sides], ({ name }) => name);
    const merged = await this.merge(sides);
    if (sides.length === 0 && this.runs > 0) this.doubtEarlierFailure(merged);
    return !(await this.build(merged, runs, label)).hasPassed;
  }

  async failsAlone(side: WorkCommit, runs: number): Promise<boolean> {
    return !(await this.build(await this.alone(side), runs, `${side.name} alone`)).hasPassed;
  }

  /**
   * Where all that has run now has failed, an outage may be the cause. Then it gives true, and believes
   * earlier passes again only once one has been repeated.
   */
  doubtEarlierPasses(): boolean {
    this.needsFreshPass = this.runs > 0 && !this.hasFreshPass;
    return this.needsFreshPass;
  }

  async resultOf(sides: WorkCommit[]): Promise<Result> {
    return this.resultOn(await this.merge(sides));
  }

  async resultAlone(side: WorkCommit): Promise<Result> {
    return this.resultOn(await this.alone(side));
  }

  merge(all: WorkCommit[]): Promise<Merged> {
    // Whoever has borrowed work has all of it, in a commit that git would not know for the same.
    const sides = all.filter(({ key }) => !all.some(({ borrowedFrom }) => borrowedFrom === key));
    const mergeLast = async (last: WorkCommit): Promise<Merged> => {
      const { git } = this.tree;
      const onto =
        sides.length > 1 ? (await this.merge(sides.slice(0, -1))).commit : this.target.commit;
      const side = this.tree.whole(last.commit);
      const merge = await mergeTrees(git, onto, side);
      const tree =
        merge.conflicts.size === 0 ? merge.tree : await this.tree.withRoutineSettled(merge);
      if (tree === undefined) throw new Stopped(last, merge.conflicts.size);
      return { tree, commit: await scratchCommit(git, tree, [onto, side]) };
    };
    const last = sides.at(-1);
    const key = sides.map(({ commit }) => commit).join();
    return ensure(this.merges, key, () =>
      last ? mergeLast(last) : this.withTree(this.target.commit),
    );
  }

  private resultOn(merged: Merged): Result {
    const key = this.keyOf(merged);
    return { ...this.results.get(key), log: this.results.logOf(key) };
  }

  private alone({ commit, alone = commit }: WorkCommit): Promise<Merged> {
    return this.withTree(this.tree.whole(alone));
  }

  private async withTree(commit: string): Promise<Merged> {
    return { commit, tree: await treeOf(this.tree.git, commit) };
  }

  private keyOf({ tree }: Merged): string {
    return shortHash(JSON.stringify([tree, this.terms.setup, this.terms.run]), 24);
  }

  /** An outage may have failed the target, which would then be blamed for every later failure. */
  private doubtEarlierFailure(merged: Merged): void {
    const key = this.keyOf(merged);
    const known = this.results.get(key);
    if (known && !known.hasPassed && !this.fresh.has(key))
      this.results.set(key, { ...known, failures: 1 });
  }

  private async build(merged: Merged, runs: number, label: string): Promise<Build> {
    const { results, terms, context } = this;
    const key = this.keyOf(merged);
    const log = results.logOf(key);
    const known = results.get(key);
    const history = `${this.target.commit} ${merged.commit}`;
    const isInDoubt =
      (known?.history ?? history) !== history ||
      (known?.hasPassed && this.needsFreshPass && !this.hasFreshPass);
    let build: Build = known && !isInDoubt ? known : { hasPassed: false, failures: 0, output: '' };
    while (!build.hasPassed && build.failures < runs) {
      this.runs++;
      context.progress?.(`Build ${this.runs}: ${label}`);
      results.trim();
      const isRetry = build.failures > 0 || (terms.hasFailed && this.runs === 1);
      await this.tree.prepare(merged.commit, { ...terms, isCold: terms.again, isRetry }, log);
      const { code, output } = await this.tree.run(terms.run, terms.timeout, log);
      if (code === CANNOT_TELL || code === null) {
        const cause =
          code === null
            ? 'was ended by a signal'
            : `exited with ${CANNOT_TELL}, which says that it cannot tell`;
        throw Object.assign(new Undecided(`${quoted(terms.run)} ${cause}.`, 'See its output.'), {
          output,
          log,
        });
      }
      build = {
        hasPassed: code === 0,
        failures: build.failures + Number(code !== 0),
        output,
        code,
        history: this.tree.hasRunGit ? history : undefined,
      };
      if (build.hasPassed) this.tree.keepOutputOf(terms.run);
      results.set(key, build);
      this.fresh.add(key);
      this.hasFreshPass ||= build.hasPassed;
    }
    return build;
  }
}

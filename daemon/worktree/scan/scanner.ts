/** Holds what is known of one worktree, and replaces it by a scan that saw the tree hold still. */

import { isSameWork } from '../../changes/work.js';
import { isStopped, lookAtIndex } from '../../git/operation.js';
import { stampOf } from '../../platform/stamp.js';
import type { PrivacyRules } from '../../privacy/rules.js';
import {
  type Activity,
  type ActivityInputs,
  activityBetween,
  type Before,
  withWorkLeft,
} from '../attribution/activity.js';
import type { BranchWork, Scan } from '../types.js';
import { RuleWatch } from '../watch/rule-watch.js';
import { GitBusy } from './git-busy.js';
import { LeftBranches } from './left-branches.js';
import { ChangeReader, type Snapshot } from './read-changes.js';
import { RefCache } from './ref-cache.js';
import type { SavedScan, ScanPoint } from './saved-scan.js';
import type { ScanJob, Verdict } from './scan-queue.js';
import { scannedWork } from './scanned-work.js';

export interface ScannerOptions extends ActivityInputs {
  privacy: PrivacyRules;
  base: string | undefined;
  saved: SavedScan | undefined;
  isThere(): boolean;
}

export class Scanner {
  work: BranchWork | undefined;
  leftWork: readonly BranchWork[] = [];
  readonly leftBranches: LeftBranches;
  readonly refCache: RefCache;
  private readonly ruleWatch: RuleWatch;
  private readonly gitBusy: GitBusy;
  private readonly changeReader: ChangeReader;
  private last: Before;

  constructor(private readonly options: ScannerOptions) {
    const { readers, clock, privacy, saved } = options;
    this.last = { point: saved?.vantage, states: new Map(saved?.files) };
    this.leftBranches = new LeftBranches(readers, privacy, saved?.parked ?? []);
    this.refCache = new RefCache(readers, options.base);
    this.ruleWatch = new RuleWatch(readers, privacy);
    this.gitBusy = new GitBusy(readers.checkout);
    this.changeReader = new ChangeReader(
      readers,
      clock,
      privacy,
      this.refCache,
      this.ruleWatch,
      this.gitBusy,
    );
  }

  get saved(): SavedScan | undefined {
    const { point, states } = this.last;
    return point && { vantage: point, files: [...states], parked: this.leftBranches.branches };
  }

  /** The same object until any rule may have changed. */
  get rules(): object | undefined {
    return this.last.rules;
  }

  /** Whether refs or rules have changed since the last scan. Starts no process. */
  async isBehind(): Promise<boolean> {
    const { history, rules } = this.last;
    if (!this.refCache.isCurrent() || (history && history !== this.refCache.history)) return true;
    return rules !== (await this.ruleWatch.version());
  }

  uncommitted(): string[] {
    const changed = [...this.last.states].filter(([, state]) => state.unlanded && !state.committed);
    return changed.map(([path]) => path.normalize('NFC'));
  }

  lastCommittedAt(path: string): number | undefined {
    return this.last.history?.commitsOf.get(path)?.lastAt;
  }

  async prepare(paths: string[]): Promise<void> {
    if (this.last.history) await this.changeReader.prepare(this.last.history, paths);
  }

  /** Gives a `Scan` where it found a difference. */
  async scan(job: ScanJob): Promise<Scan | Verdict> {
    const { checkout } = this.options.readers;
    const startedAt = this.options.clock.now();
    // What an edit tool wrote is an edit whatever git is doing, so it waits for no lock.
    const mindsIndex = job.kind !== 'named';
    if (mindsIndex && this.gitBusy.isFreshlyLocked(startedAt)) return 'busy';
    const areRefsUnmoved = this.refCache.mark();
    const index = stampOf(lookAtIndex(checkout));

    const snapshot = await this.read(job);
    if (typeof snapshot === 'string') return snapshot;
    const activity = await activityBetween(this.options, this.last, snapshot, this.refCache.refs);
    const leftWork =
      job.kind === 'whole' ? await this.readLeftWork(activity, startedAt) : this.leftWork;

    if (!areRefsUnmoved() || snapshot.rules !== (await this.ruleWatch.version())) return 'busy';
    // What was read of a worktree that was going away says nothing of its work.
    if (!this.options.isThere()) return 'done';
    if (mindsIndex) {
      const now = this.options.clock.now();
      if (index !== stampOf(lookAtIndex(checkout)) || this.gitBusy.isFreshlyLocked(now))
        return 'busy';
      if (this.gitBusy.isMidStep(snapshot, activity.edits, now)) return 'busy';
    }

    const newlyLeft = leftWork.filter(
      ({ branch }) => !this.leftWork.some((old) => old.branch === branch),
    );
    const point = job.kind === 'whole' ? pointOf(snapshot, activity, startedAt) : undefined;
    if (!this.adopt(snapshot, point ?? this.last.point, leftWork)) return 'done';
    const { from, edits, departed, vanished, switched, authorship } = withWorkLeft(
      activity,
      newlyLeft,
    );
    const { authored, branchesLeft } = authorship;
    const unseen = branchesLeft.length > 0 && authored !== 'unknown' ? [...authored] : [];
    return {
      from,
      to: this.options.clock.now(),
      edits: [...edits.values()],
      departed,
      vanished,
      committedElsewhere: unseen.map((path) => path.normalize('NFC')),
      ...(switched && { switched }),
    };
  }

  private async read(job: ScanJob): Promise<Snapshot | Verdict> {
    const { history, rules, states, point } = this.last;
    if (job.kind === 'whole') {
      const branches = this.leftBranches.branches.map(([branch]) => branch);
      return this.changeReader.whole(point && states, branches, point?.base.tip);
    }
    if (!history || !rules || (await this.isBehind())) return 'wider';
    if (await isStopped(this.options.readers.checkout)) return 'wider';
    return this.changeReader[job.kind]({ history, rules, states }, job.paths);
  }

  private async readLeftWork(
    { switched, authorship }: Activity,
    now: number,
  ): Promise<BranchWork[]> {
    if (!this.refCache.history) return [];
    for (const branch of [switched?.from, ...authorship.branchesLeft]) {
      if (branch) this.leftBranches.add(branch, now);
    }
    return this.leftBranches.find(this.refCache, now);
  }

  /** Returns whether anything differs. What is the same stays the same object. */
  private adopt(
    { history, rules, states }: Snapshot,
    point: ScanPoint | undefined,
    leftWork: readonly BranchWork[],
  ): boolean {
    const work = scannedWork({ history, states }, point, this.work);
    const hasSameWork = isSameWork(work, this.work);
    const hasSameLeftWork =
      leftWork.length === this.leftWork.length &&
      leftWork.every((one, index) => isSameWork(one, this.leftWork[index]));
    const hasSameInputs = history === this.last.history && rules === this.last.rules;
    if (!hasSameWork) this.work = work;
    if (!hasSameLeftWork) this.leftWork = leftWork;
    this.last = { history, rules, states, point };
    return !(hasSameWork && hasSameLeftWork && hasSameInputs);
  }
}

function pointOf(
  { history }: Snapshot,
  { authorship }: Activity,
  scannedAt: number,
): ScanPoint | undefined {
  if (!history) return undefined;
  const { head, branch, base } = history;
  const { reflogPosition } = authorship;
  return {
    head,
    branch,
    base: { commit: base.commit, tree: base.tree, tip: base.tip },
    reflogPosition,
    scannedAt,
  };
}

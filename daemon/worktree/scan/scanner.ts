/** Holds what is known of one worktree, and replaces it by a scan that saw the tree hold still. */

import { areSame } from '../../../shared/collections.js';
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
import { DiskReader, type Reading } from './disk-reader.js';
import { GitBusy } from './git-busy.js';
import { HistoryWatch } from './history-watch.js';
import { LeftBranches } from './left-branches.js';
import type { SavedScan, ScanPoint } from './saved-scan.js';
import type { ScanJob, Verdict } from './scan-queue.js';

export interface ScannerOptions extends ActivityInputs {
  privacy: PrivacyRules;
  base: string | undefined;
  saved: SavedScan | undefined;
  isSavedLost: boolean;
  isThere(): boolean;
}

export class Scanner {
  work: BranchWork | undefined;
  leftWork: readonly BranchWork[] = [];
  readonly leftBranches: LeftBranches;
  readonly historyWatch: HistoryWatch;
  private readonly ruleWatch: RuleWatch;
  private readonly gitBusy: GitBusy;
  private readonly diskReader: DiskReader;
  private last: Before & Pick<Reading, 'files'>;
  private hasLostBranches: boolean;

  constructor(private readonly options: ScannerOptions) {
    const { readers, clock, privacy, saved } = options;
    this.last = { point: saved?.point, states: new Map(saved?.files), files: new Map() };
    this.hasLostBranches = options.isSavedLost;
    this.leftBranches = new LeftBranches(readers, privacy, saved?.parked ?? []);
    this.historyWatch = new HistoryWatch(readers, options.base);
    this.ruleWatch = new RuleWatch(readers, privacy);
    this.gitBusy = new GitBusy(readers.checkout);
    this.diskReader = new DiskReader(
      readers,
      clock,
      privacy,
      this.historyWatch,
      this.ruleWatch,
      this.gitBusy,
    );
  }

  get saved(): SavedScan | undefined {
    const { point, states } = this.last;
    return point && { point, files: [...states], parked: this.leftBranches.branches };
  }

  get scannedAt(): number | undefined {
    return this.last.point?.scannedAt;
  }

  /** The same until any rule may have changed. */
  get rules(): string | undefined {
    return this.last.rules;
  }

  /** Whether refs or rules have changed since the last scan. Starts no process. */
  async isBehind(): Promise<boolean> {
    const { history, rules } = this.last;
    if (!this.historyWatch.isCurrent() || (history && history !== this.historyWatch.history))
      return true;
    return rules !== (await this.ruleWatch.version());
  }

  uncommitted(): string[] {
    const changed = [...this.last.states].filter(([, state]) => state.unlanded && !state.committed);
    return changed.map(([path]) => path);
  }

  lastCommittedAt(path: string): number | undefined {
    return this.last.history?.commitsOf.get(path)?.lastAt;
  }

  async prepare(paths: string[]): Promise<void> {
    if (this.last.history) await this.diskReader.prepare(this.last.history, paths);
  }

  /** After a failure, which may be that the store has lost them, all files are read again. */
  distrustFiles(): void {
    this.last = { ...this.last, rules: undefined, files: new Map() };
  }

  /** Lets the store drop the contents that the worktree no longer has. */
  prune(): Promise<void> {
    const inUse = (): Set<string> => {
      const inWork = (this.work?.snapshots ?? []).flatMap(({ files }) => [...files.values()]);
      const entries = [
        ...inWork.map(({ after }) => after),
        ...Array.from(this.last.files.values(), ({ entry }) => entry),
      ];
      return new Set(entries.flatMap((entry) => entry?.blob ?? []));
    };
    return this.options.readers.store.prune(inUse, Date.now());
  }

  /** Gives a `Scan` where it found a difference. */
  async scan(job: ScanJob): Promise<Scan | Verdict> {
    const { checkout } = this.options.readers;
    const startedAt = this.options.clock.now();
    // What an edit tool wrote is an edit whatever git is doing, so it waits for no lock.
    const mindsIndex = job.kind !== 'named';
    if (mindsIndex && this.gitBusy.isFreshlyLocked(startedAt)) return 'busy';
    const areRefsUnmoved = this.historyWatch.mark();
    const index = stampOf(lookAtIndex(checkout));

    const reading = await this.read(job);
    if (typeof reading === 'string') return reading;
    const activity = await activityBetween(this.options, this.last, reading);
    const leftWork =
      job.kind === 'whole' ? await this.readLeftWork(activity, startedAt) : this.leftWork;

    if (!areRefsUnmoved() || reading.rules !== (await this.ruleWatch.version())) return 'busy';
    // What was read of a worktree that was going away says nothing of its work.
    if (!this.options.isThere()) return 'done';
    if (mindsIndex) {
      const now = this.options.clock.now();
      if (index !== stampOf(lookAtIndex(checkout)) || this.gitBusy.isFreshlyLocked(now))
        return 'busy';
      if (this.gitBusy.isMidStep(reading, activity.edits, now)) return 'busy';
    }

    const newlyLeft = leftWork.filter(
      ({ branch }) => !this.leftWork.some((old) => old.branch === branch),
    );
    const point = job.kind === 'whole' ? pointOf(reading, activity, startedAt) : undefined;
    if (!this.adopt(reading, point ?? this.last.point, leftWork)) return 'done';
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
      committedElsewhere: unseen,
      ...(switched && { switched }),
    };
  }

  private async read(job: ScanJob): Promise<Reading | Verdict> {
    const { history, rules, point } = this.last;
    const previous = { ...this.last, work: this.work };
    if (job.kind === 'whole') {
      if (this.hasLostBranches) await this.leftBranches.recover();
      this.hasLostBranches = false;
      const branches = this.leftBranches.branches.map(([branch]) => branch);
      return this.diskReader.whole(previous, branches);
    }
    if (!history || !rules || !point || (await this.isBehind())) return 'wider';
    if (await isStopped(this.options.readers.checkout)) return 'wider';
    return this.diskReader[job.kind]({ ...previous, history, rules }, job.paths);
  }

  private async readLeftWork(
    { switched, authorship }: Activity,
    now: number,
  ): Promise<BranchWork[]> {
    for (const branch of [switched?.from, ...authorship.branchesLeft]) {
      if (branch) this.leftBranches.add(branch, now);
    }
    return this.leftBranches.find(this.historyWatch, now);
  }

  /** Returns whether anything differs. What is the same stays the same object. */
  private adopt(
    { history, rules, states, files, work }: Reading,
    point: ScanPoint | undefined,
    leftWork: readonly BranchWork[],
  ): boolean {
    const hasSameWork = work.id === this.work?.id;
    const hasSameLeftWork = areSame(
      leftWork.map(({ id }) => id),
      this.leftWork.map(({ id }) => id),
    );
    const hasSameInputs = history === this.last.history && rules === this.last.rules;
    if (!hasSameWork) this.work = work;
    if (!hasSameLeftWork) this.leftWork = leftWork;
    this.last = { history, rules, states, files, point };
    return !(hasSameWork && hasSameLeftWork && hasSameInputs);
  }
}

function pointOf(
  { history }: Reading,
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

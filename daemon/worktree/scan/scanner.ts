/** Holds what is known of one worktree, and replaces it by a scan that saw the tree hold still. */

import { isStopped, lookAtIndex } from '../../git/operation.js';
import { stampOf } from '../../platform/stamp.js';
import type { History } from '../../work/history.js';
import type { BranchWork } from '../../work/work.js';
import { type Activity, activityBetween, type Before, scanOf } from '../attribution/activity.js';
import type { Worktree } from '../open.js';
import type { Scan } from '../types.js';
import { RuleWatch } from '../watch/rule-watch.js';
import { DiskReader, type Reading } from './disk-reader.js';
import { GitBusy } from './git-busy.js';
import { HistoryWatch } from './history-watch.js';
import { LeftBranches } from './left-branches.js';
import type { SavedScan, SavedScanFile, ScanPoint } from './saved-scan.js';
import type { ScanJob, Verdict } from './scan-queue.js';

export class Scanner {
  work: BranchWork | undefined;
  leftWork: readonly BranchWork[] = [];
  /** The lines of the worktree's own ignore file, as of the last scan. */
  ownRules: string[];
  readonly leftBranches: LeftBranches;
  readonly historyWatch: HistoryWatch;
  readonly ruleWatch: RuleWatch;
  readonly gitBusy: GitBusy;
  private readonly diskReader: DiskReader;
  private last: Before & Pick<Reading, 'files'>;

  constructor(
    private readonly worktree: Worktree,
    file: SavedScanFile,
  ) {
    const saved = file.read();
    this.last = { point: saved?.point, states: new Map(saved?.files), files: new Map() };
    this.ownRules = saved?.rules ?? [];
    const isLost = file.isLost || worktree.options.wasWatched;
    this.leftBranches = new LeftBranches(worktree, saved?.parked ?? (isLost ? 'lost' : 'none'));
    this.historyWatch = new HistoryWatch(worktree.readers, worktree.options.base);
    this.ruleWatch = new RuleWatch(worktree);
    this.gitBusy = new GitBusy(worktree.checkout);
    this.diskReader = new DiskReader(worktree);
  }

  get saved(): SavedScan | undefined {
    const { point, states } = this.last;
    const { landed } = this.leftBranches;
    return point && { ...this.branches, landed, point, files: [...states] };
  }

  /** What outlives the worktree. */
  get branches(): Pick<SavedScan, 'parked' | 'rules'> & { point?: ScanPoint } {
    return { point: this.last.point, parked: this.leftBranches.branches, rules: this.ownRules };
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

  /** The unlanded files whose content is not HEAD's, and so would go with the worktree. */
  uncommitted(): string[] {
    const changed = [...this.last.states].filter(([, state]) => state.unlanded && !state.committed);
    return changed.map(([path]) => path);
  }

  isUntracked(path: string): boolean {
    return this.last.files.get(path)?.candidate.state === 'untracked';
  }

  /** The time, to the second, of the newest unlanded commit that changed the file. */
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
      const onDisk = Array.from(this.last.files.values(), ({ entry }) => entry?.blob ?? '');
      return new Set([...inWork.map(({ after }) => after?.blob ?? ''), ...onDisk]);
    };
    return this.worktree.readers.store.prune(inUse, Date.now());
  }

  /** Gives a `Scan` where it found a difference. */
  async scan(job: ScanJob): Promise<Scan | Verdict> {
    const { checkout } = this.worktree;
    const { clock } = this.worktree.options;
    const startedAt = clock.now();
    // What an edit tool wrote is an edit whatever git is doing, so it waits for no lock.
    const mindsIndex = job.kind !== 'named';
    if (mindsIndex && this.gitBusy.isFreshlyLocked(startedAt)) return 'busy';
    const areRefsUnmoved = this.historyWatch.mark();
    const index = stampOf(lookAtIndex(checkout));

    const reading = await this.read(job);
    if (typeof reading === 'string') return reading;
    const activity = await activityBetween(this.worktree, this.last, reading);
    const leftWork =
      job.kind === 'whole' ? await this.readLeftWork(activity, startedAt) : this.leftWork;

    if (job.kind === 'whole') await this.readBranchRules();

    if (!areRefsUnmoved() || reading.rules !== (await this.ruleWatch.version())) return 'busy';
    // What was read of a worktree that was going away says nothing of its work.
    if (!this.worktree.isThere()) return 'done';
    if (mindsIndex) {
      const now = clock.now();
      if (index !== stampOf(lookAtIndex(checkout)) || this.gitBusy.isFreshlyLocked(now))
        return 'busy';
      if (this.gitBusy.isMidStep(reading, activity.edits, now)) return 'busy';
    }

    const known = new Set(this.leftWork.map(({ branch }) => branch));
    const newlyLeft = leftWork.filter(({ branch }) => !known.has(branch));
    const history = job.kind === 'whole' && reading.history;
    const point = history ? pointOf(history, activity, startedAt) : this.last.point;
    if (!this.adopt({ ...reading, point, stashes: activity.stashes }, leftWork)) return 'done';
    return scanOf(activity, newlyLeft, clock.now());
  }

  private async read(job: ScanJob): Promise<Reading | Verdict> {
    const { history, rules, point } = this.last;
    const previous = { ...this.last, work: this.work };
    if (job.kind === 'whole')
      return this.diskReader.whole(previous, await this.leftBranches.names());
    if (!history || !rules || !point || (await this.isBehind())) return 'wider';
    if (await isStopped(this.worktree.checkout)) return 'wider';
    return this.diskReader[job.kind]({ ...previous, history, rules }, job.paths);
  }

  private async readLeftWork(activity: Activity, now: number): Promise<BranchWork[]> {
    const { switched, authorship } = activity;
    for (const branch of [switched?.from, ...(authorship.visited ?? [])]) {
      if (branch) this.leftBranches.add(branch, now);
    }
    return this.leftBranches.find(this.historyWatch, now);
  }

  /** Where that changes the rules, the scan begins again. */
  private async readBranchRules(): Promise<void> {
    await this.ruleWatch.readBranches(this.historyWatch.chosenBase, this.leftBranches);
  }

  /** Returns whether anything differs. What is the same stays the same object. */
  private adopt(reading: Reading & Before, leftWork: readonly BranchWork[]): boolean {
    const { history, rules, states, files, work, point, stashes } = reading;
    const hasSameWork = work.id === this.work?.id;
    const hasSameLeftWork = idsOf(leftWork) === idsOf(this.leftWork);
    const hasSameInputs = history === this.last.history && rules === this.last.rules;
    if (!hasSameWork) this.work = work;
    if (!hasSameLeftWork) this.leftWork = leftWork;
    this.last = { history, rules, states, files, point, stashes };
    this.ownRules = this.worktree.privacy.ownRules;
    return !(hasSameWork && hasSameLeftWork && hasSameInputs);
  }
}

function idsOf(works: readonly BranchWork[]): string {
  return works.map(({ id }) => id).join();
}

function pointOf({ head, branch, base }: History, activity: Activity, at: number): ScanPoint {
  const { commit, tree, tip } = base;
  const { reflogPosition } = activity.authorship;
  return { head, branch, base: { commit, tree, tip }, reflogPosition, scannedAt: at };
}

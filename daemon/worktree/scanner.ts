/** Holds what is known of one worktree, and replaces it by a scan that saw the tree hold still. */

import type { OverlapKind } from '../../shared/overlap-kinds.js';
import { isMidOperation, lookAtIndex } from '../git/operation.js';
import { stampOf } from '../platform/stamp.js';
import type { PrivacyRules } from '../privacy/rules.js';
import { Bearings } from './bearings.js';
import { type Before, type Findings, findingsOf, type Setting } from './findings.js';
import type { Memory, Vantage } from './memory.js';
import { isSameWork, Parking } from './parked.js';
import { RuleWatch } from './rule-watch.js';
import type { ScanJob, Verdict } from './scan-queue.js';
import { Steadiness } from './steadiness.js';
import { type Survey, Surveyor } from './surveyor.js';
import type { BranchWork, IntegrationForecast, Scan, UnlandedFile } from './types.js';

export interface ScannerOptions extends Setting {
  privacy: PrivacyRules;
  base: string | undefined;
  memory: Memory | undefined;
}

export class Scanner {
  work: BranchWork | undefined;
  parked: readonly BranchWork[] = [];
  readonly parking: Parking;
  readonly bearings: Bearings;
  private readonly ruleWatch: RuleWatch;
  private readonly steadiness: Steadiness;
  private readonly surveyor: Surveyor;
  private last: Before;

  constructor(private readonly options: ScannerOptions) {
    const { instruments, privacy, memory } = options;
    this.last = { vantage: memory?.vantage, states: new Map(memory?.files) };
    this.parking = new Parking(instruments, privacy, memory?.parked ?? []);
    this.bearings = new Bearings(instruments, options.base);
    this.ruleWatch = new RuleWatch(instruments, privacy);
    this.steadiness = new Steadiness(instruments.checkout);
    this.surveyor = new Surveyor(
      instruments,
      privacy,
      this.bearings,
      this.ruleWatch,
      this.steadiness,
    );
  }

  get memory(): Memory | undefined {
    const { vantage, states } = this.last;
    return vantage && { vantage, files: [...states], parked: this.parking.branches };
  }

  /** The same object until any rule may have changed. */
  get rules(): object | undefined {
    return this.last.rules;
  }

  /** Whether refs or rules have changed since the last scan. Starts no process. */
  async isBehind(): Promise<boolean> {
    const { history, rules } = this.last;
    if (!this.bearings.isCurrent() || (history && history !== this.bearings.history)) return true;
    return rules !== (await this.ruleWatch.version());
  }

  lastCommittedAt(path: string): number | undefined {
    return this.last.history?.commitsOf.get(path)?.lastAt;
  }

  async prepare(paths: string[]): Promise<void> {
    if (this.last.history) await this.surveyor.prepare(this.last.history, paths);
  }

  async integrationConflicts(paths?: string[]): Promise<IntegrationForecast> {
    const { history } = this.bearings;
    const wanted = paths && new Set(paths);
    const unlanded = [...this.last.states].flatMap(([path, state]) =>
      state.unlanded && (wanted?.has(path.normalize('NFC')) ?? true)
        ? [[path, { ...state, change: state.unlanded.change }] as const]
        : [],
    );
    const kinds = [...((await history?.upstream.forecast(new Map(unlanded))) ?? [])];
    const pathsThatAre = (wantedKind: OverlapKind): string[] =>
      kinds.flatMap(([path, kind]) => (kind === wantedKind ? [path.normalize('NFC')] : []));
    return {
      branch: history?.integration ?? null,
      paths: pathsThatAre('conflict'),
      undecided: pathsThatAre('same-file'),
    };
  }

  /** Gives a `Scan` where it found a difference. */
  async scan(job: ScanJob): Promise<Scan | Verdict> {
    const { checkout } = this.options.instruments;
    const startedAt = Date.now();
    // What an edit tool wrote is an edit whatever git is doing, so it waits for no lock.
    const mindsIndex = job.kind !== 'named';
    if (mindsIndex && this.steadiness.isFreshlyLocked(startedAt)) return 'unsteady';
    const areRefsUnmoved = this.bearings.mark();
    const index = stampOf(lookAtIndex(checkout));

    const survey = await this.survey(job);
    if (typeof survey === 'string') return survey;
    const findings = await findingsOf(this.options, this.last, survey, this.bearings.refs);
    const parked = job.kind === 'whole' ? await this.findParked(findings, startedAt) : this.parked;

    if (!areRefsUnmoved() || survey.rules !== (await this.ruleWatch.version())) return 'unsteady';
    if (mindsIndex) {
      const now = Date.now();
      if (index !== stampOf(lookAtIndex(checkout)) || this.steadiness.isFreshlyLocked(now))
        return 'unsteady';
      if (this.steadiness.isMidStep(survey, findings.edits, now)) return 'unsteady';
    }

    const vantage = job.kind === 'whole' ? vantageOf(survey, findings, startedAt) : undefined;
    if (!this.adopt(survey, vantage ?? this.last.vantage, parked)) return 'done';
    const { from, edits, departed, vanished, switched, authorship } = findings;
    const { authored, branchesLeft } = authorship;
    const unseen = branchesLeft.length > 0 && authored !== 'unknown' ? [...authored] : [];
    return {
      from,
      to: Date.now(),
      edits: [...edits.values()],
      departed,
      vanished,
      committedElsewhere: unseen.map((path) => path.normalize('NFC')),
      ...(switched && { switched }),
    };
  }

  private async survey(job: ScanJob): Promise<Survey | Verdict> {
    const { history, rules, states, vantage } = this.last;
    if (job.kind === 'whole') {
      const parked = this.parking.branches.map(([branch]) => branch);
      return this.surveyor.whole(vantage && states, parked);
    }
    if (!history || !rules || (await this.isBehind())) return 'wider';
    if (isMidOperation(this.options.instruments.checkout)) return 'wider';
    return this.surveyor[job.kind]({ history, rules, states }, job.paths);
  }

  private async findParked({ switched, authorship }: Findings, now: number): Promise<BranchWork[]> {
    const { refs, integration, history } = this.bearings;
    if (!history) return [];
    for (const branch of [switched?.from, ...authorship.branchesLeft]) {
      if (branch) this.parking.add(branch, now);
    }
    return this.parking.find(refs, integration, now);
  }

  /** Returns whether anything differs. What is the same stays the same object. */
  private adopt(
    { history, rules, states }: Survey,
    vantage: Vantage | undefined,
    parked: readonly BranchWork[],
  ): boolean {
    const files = new Map<string, UnlandedFile>();
    for (const [path, { unlanded }] of states)
      if (unlanded) files.set(path.normalize('NFC'), unlanded);
    const work = { branch: vantage?.branch ?? null, baseCommit: vantage?.base.commit, files };
    const hasSameWork = isSameWork(work, this.work);
    const hasSameParked =
      parked.length === this.parked.length &&
      parked.every((one, index) => isSameWork(one, this.parked[index]));
    const hasSameFooting = history === this.last.history && rules === this.last.rules;
    if (!hasSameWork) this.work = work;
    if (!hasSameParked) this.parked = parked;
    this.last = { history, rules, states, vantage };
    return !(hasSameWork && hasSameParked && hasSameFooting);
  }
}

function vantageOf(
  { history }: Survey,
  { authorship }: Findings,
  scannedAt: number,
): Vantage | undefined {
  if (!history) return undefined;
  const { head, branch, base } = history;
  const { reflogPosition } = authorship;
  return {
    head,
    branch,
    base: { commit: base.commit, tree: base.tree },
    reflogPosition,
    scannedAt,
  };
}

/** A clone's refs, kept up to date, and the work on its branches, read once for each tip. */
import { LIMITS } from '../../../shared/limits.js';
import { type Branch, type CloneRefs, readCloneRefs } from '../../changes/clone-refs.js';
import { readCommittedWork } from '../../changes/committed-work.js';
import type { Readers } from '../../changes/readers.js';
import type { BranchWork } from '../../changes/work.js';
import { type Asked, PENDING } from '../../model/findings/piece.js';
import type { Clock } from '../../platform/clock.js';
import { stampFiles } from '../../platform/stamp.js';
import type { Lookups } from './lookups.js';

export interface ReadBranch {
  branch: Branch;
  work: Asked<BranchWork>;
}

export class Branches {
  /** As last read, also while they are read again. */
  refs: CloneRefs | undefined;
  /** Of `files`, from before the refs were last read. */
  private stamp = '';
  private files: string[] = [];
  private readings = 0;
  private base: string | undefined;
  /** By commit: what its work is remembered with, and the times that it had to be read anew. */
  private tips = new Map<string, { rereads: number }>();

  constructor(
    private readonly readers: Readers,
    private readonly lookups: Lookups,
    private readonly clock: Clock,
  ) {}

  /** Has the refs read again if they may have changed, or if `anyway`. Starts no process otherwise. */
  follow(base: string | undefined, { anyway = false } = {}): boolean {
    const stamp = stampFiles(this.files);
    if (!anyway && stamp === this.stamp && base === this.base) return false;
    [this.stamp, this.base] = [stamp, base];
    this.readings++;
    return true;
  }

  get isReading(): boolean {
    const question = { about: this, name: 'refs', inputs: [this.readings] };
    return this.lookups.get(question, () => this.read()) === PENDING;
  }

  /** The newest of `branches`, up to the limit. A prompt may wait for the `urgent` ones. */
  workOn(branches: Branch[], urgent: ReadonlySet<string>): ReadBranch[] {
    const isRead = ({ id }: Branch, index: number): boolean =>
      index < LIMITS.pushedBranches || urgent.has(id);
    return branches
      .filter(isRead)
      .map((branch) => ({ branch, work: this.workAt(branch, urgent.has(branch.id)) }));
  }

  private workAt({ commit }: Branch, isUrgent: boolean): Asked<BranchWork> {
    const { refs } = this;
    const about = this.tips.get(commit);
    if (!refs || !about) return undefined;
    const question = {
      about,
      name: 'work',
      inputs: [refs.integration?.branch, about.rereads],
      background: !isUrgent,
    };
    return this.lookups.get(question, () =>
      readCommittedWork(this.readers, { head: commit, branch: null }, refs.integration),
    );
  }

  private async read(): Promise<true> {
    const reading = this.readings;
    let refs = this.refs;
    // The stamp has to be older than the reading, and the reading decides which files to stamp.
    let files: string[];
    do {
      files = refs?.files ?? [];
      [this.files, this.stamp] = [files, stampFiles(files)];
      const options = { base: this.base, now: this.clock.now() };
      refs = await readCloneRefs(this.readers.checkout, options, refs);
    } while (files.join() !== refs.files.join() && reading === this.readings);
    if (reading === this.readings) this.adopt(refs);
    return true;
  }

  private adopt(refs: CloneRefs): void {
    const tips = new Map<string, { rereads: number }>();
    for (const branch of [...refs.pushed, ...refs.local]) {
      tips.set(branch.commit, this.tips.get(branch.commit) ?? { rereads: 0 });
    }
    for (const about of refs.graph === this.refs?.graph ? [] : tips.values()) {
      // A merge of some of its commits has moved the branch's base.
      const commits = this.lookups.peek<BranchWork>(about, 'work')?.lineage?.commits;
      if (commits?.some((commit) => refs.graph.has(commit))) about.rereads++;
    }
    [this.refs, this.tips] = [refs, tips];
  }
}

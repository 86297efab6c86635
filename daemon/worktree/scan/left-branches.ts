/** Committed work on branches that were checked out in a worktree, and no longer are anywhere, or that jj left. */

import { TIMING } from '../../../shared/timing.js';
import { readCommittedWork } from '../../changes/committed-work.js';
import type { Readers } from '../../changes/readers.js';
import { type BranchWork, withoutPaths } from '../../changes/work.js';
import type { PrivacyRules } from '../../privacy/rules.js';
import type { RefCache } from './ref-cache.js';

export type LeftBranch = [branch: string, leftAt: number];

const MAX_BRANCHES = 20;

export class LeftBranches {
  private readonly leftAt: Map<string, number>;
  /** Before the privacy rules, by the commits that it was worked out from. */
  private cache = new Map<string, BranchWork>();

  constructor(
    private readonly readers: Readers,
    private readonly privacy: PrivacyRules,
    branches: LeftBranch[],
  ) {
    this.leftAt = new Map(branches);
  }

  get branches(): LeftBranch[] {
    return [...this.leftAt];
  }

  add(branch: string, now: number): void {
    this.leftAt.delete(branch);
    this.leftAt.set(branch, now);
    for (const oldest of [...this.leftAt.keys()].slice(0, -MAX_BRANCHES))
      this.leftAt.delete(oldest);
  }

  /** Also forgets the branches that have landed, are gone, or are checked out again. */
  async find({ refs, integration, jjHeads }: RefCache, now: number): Promise<BranchWork[]> {
    const heads = [...jjHeads];
    for (const [name, time] of this.branches) {
      const ref = refs.get(`refs/heads/${name}`);
      if (ref && !ref.checkedOut) heads.push({ name, commit: ref.commit, time });
      else this.leftAt.delete(name);
    }
    const cache = new Map<string, BranchWork>();
    const work: BranchWork[] = [];
    for (const { name, commit, time } of heads) {
      if (now - time < TIMING.unmergedKept) {
        const key = [name, commit, integration?.refs.map((ref) => ref.commit)].join(' ');
        const all =
          this.cache.get(key) ??
          (await readCommittedWork(this.readers, { head: commit, branch: name }, integration));
        cache.set(key, all);
        const visible = withoutPaths(all, await this.privacy.hiddenOrFailure(all.files.keys()));
        if (visible.files.size > 0) work.push(visible);
        if (all.files.size > 0) continue;
      }
      if (this.leftAt.get(name) === time) this.leftAt.delete(name);
    }
    this.cache = cache;
    return work;
  }
}

/** Committed work on branches that were checked out in a worktree, and no longer are anywhere. */
import { LIMITS } from '../../shared/limits.js';
import { TIMING } from '../../shared/timing.js';
import { PLAIN } from '../git/attributes.js';
import type { Entry } from '../git/objects.js';
import type { Integration, Refs } from '../git/refs.js';
import type { Privacy } from '../privacy/privacy.js';
import { isNameable } from './candidates.js';
import { changeBetween } from './change.js';
import { readHistory } from './history.js';
import type { Instruments } from './measure.js';
import { isLockfile } from './names.js';
import type { BranchWork, UnlandedFile } from './types.js';
import type { Proposal } from './upstream.js';

export type ParkedBranch = [branch: string, parkedAt: number];

const MAX_PARKED = 20;

export class Parking {
  private readonly parkedAt: Map<string, number>;
  /** Before the privacy rules, by the commits that it was worked out from. */
  private cache = new Map<string, BranchWork>();

  constructor(
    private readonly instruments: Instruments,
    private readonly privacy: Privacy,
    branches: ParkedBranch[],
  ) {
    this.parkedAt = new Map(branches);
  }

  get branches(): ParkedBranch[] {
    return [...this.parkedAt];
  }

  add(branch: string, now: number): void {
    this.parkedAt.delete(branch);
    this.parkedAt.set(branch, now);
    for (const oldest of [...this.parkedAt.keys()].slice(0, -MAX_PARKED))
      this.parkedAt.delete(oldest);
  }

  /** Also forgets the branches that have landed, are gone, or are checked out again. */
  async find(refs: Refs, integration: Integration | undefined, now: number): Promise<BranchWork[]> {
    const cache = new Map<string, BranchWork>();
    const work: BranchWork[] = [];
    for (const [branch, parkedAt] of this.branches) {
      const ref = refs.get(`refs/heads/${branch}`);
      if (ref && !ref.checkedOut && now - parkedAt < TIMING.unmergedKept) {
        const key = [branch, ref.commit, integration?.refs.map(({ commit }) => commit)].join(' ');
        const all = this.cache.get(key) ?? (await this.read(branch, ref.commit, integration));
        cache.set(key, all);
        const hidden = await this.privacy.hidden(all.files.keys());
        const files = new Map([...all.files].filter(([path]) => !hidden.has(path)));
        if (files.size > 0) work.push({ ...all, files });
        if (all.files.size > 0) continue;
      }
      if (this.parkedAt.get(branch) === parkedAt) this.parkedAt.delete(branch);
    }
    this.cache = cache;
    return work;
  }

  private async read(
    branch: string,
    head: string,
    integration: Integration | undefined,
  ): Promise<BranchWork> {
    const history = await readHistory(this.instruments, { head, branch }, integration);
    const committed = [...history.committed]
      .filter(([path]) => isNameable(path))
      .slice(0, LIMITS.filesPerHolder);
    const modified = new Map<string, Entry>();
    for (const [path, { before, after }] of committed)
      if (before && after) modified.set(path, after);
    const [patches, attributes] = await Promise.all([
      this.instruments.differ.againstStored(history.base.tree, modified),
      this.instruments.attributes.read(committed.map(([path]) => path)),
    ]);
    const proposals = new Map<string, Proposal>();
    for (const [path, { before, after }] of committed) {
      const change = changeBetween(
        before,
        after,
        attributes.get(path) ?? PLAIN,
        patches.get(path)?.hunks,
      );
      proposals.set(path, { entry: after, change, committed: true });
    }
    const landed = await history.upstream.landed(proposals);
    const files = new Map<string, UnlandedFile>();
    for (const [path, { change }] of proposals) {
      if (!change || landed.has(path)) continue;
      const commits = history.commitsOf.get(path);
      files.set(path.normalize('NFC'), {
        change: { ...change, firstCommit: commits?.first },
        modifiedAt: commits?.lastAt ?? 0,
        generated: attributes.get(path)?.generated || isLockfile(path),
      });
    }
    return { branch, baseCommit: history.base.commit, files };
  }
}

export function isSameWork(a: BranchWork, b: BranchWork | undefined): boolean {
  if (a.branch !== b?.branch || a.baseCommit !== b.baseCommit || a.files.size !== b.files.size)
    return false;
  for (const [path, file] of a.files) if (b.files.get(path) !== file) return false;
  return true;
}

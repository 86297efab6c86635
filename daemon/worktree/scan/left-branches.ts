/** Committed work on branches that were checked out in a worktree, and no longer are anywhere, or that jj left. */

import { keysWhere } from '../../../shared/collections.js';
import { shortHash } from '../../../shared/node/ids.js';
import { objectIdSchema } from '../../../shared/presence.js';
import { TIMING } from '../../../shared/timing.js';
import { readReflog, renamedFrom, wasOnlyFetched } from '../../git/reflog.js';
import { checkedOutBranches, type Ref, type Refs } from '../../git/refs.js';
import { IGNORE_FILE } from '../../git/root-files.js';
import { look, stampFiles } from '../../platform/stamp.js';
import type { RuleFile } from '../../privacy/rule-file.js';
import { readHistory, withOwnHistory } from '../../work/history.js';
import { readWork } from '../../work/read-work.js';
import type { Targets } from '../../work/targets.js';
import { type BranchWork, pathsInWork, withoutPaths } from '../../work/work.js';
import type { Worktree } from '../open.js';
import { checkoutFiles } from '../watch/git-watcher.js';
import type { HistoryWatch } from './history-watch.js';

/** `rules` are the lines of the ignore file of a removed worktree that had the branch. */
export type LeftBranch = [branch: string, leftAt: number, rules?: string[] | undefined];

const MAX_BRANCHES = 20;
/** A landing can be undone, mostly soon. Each of these is read again whenever main moves. */
const MAX_LANDED = 5;
const LOCAL = 'refs/heads/';

export function handedOverRules(branches: LeftBranch[]): RuleFile[] {
  return branches.flatMap(([branch, , lines]) =>
    lines ? { name: `${IGNORE_FILE} in the removed worktree of ${branch}`, lines } : [],
  );
}

export class LeftBranches {
  private readonly leftAt = new Map<string, number>();
  private readonly rulesOf = new Map<string, string[]>();
  landed: string[] = [];
  private checkouts = '';

  private isLost: boolean;
  private isNew: boolean;

  constructor(
    private readonly worktree: Worktree,
    saved: LeftBranch[] | 'lost' | 'none',
  ) {
    this.isLost = saved === 'lost';
    this.isNew = !Array.isArray(saved);
    for (const branch of Array.isArray(saved) ? saved : []) this.add(...branch);
  }

  get branches(): LeftBranch[] {
    return Array.from(this.leftAt, ([name, time]): LeftBranch => {
      const rules = this.rulesOf.get(name);
      return rules ? [name, time, rules] : [name, time];
    });
  }

  get unlanded(): string[] {
    return [...this.leftAt.keys()].filter((name) => !this.landed.includes(name));
  }

  add(branch: string, now: number, rules: string[] = []): void {
    if (rules.length > 0) this.rulesOf.set(branch, rules);
    else if (!this.leftAt.has(branch)) this.rulesOf.delete(branch);
    this.leftAt.delete(branch);
    this.leftAt.set(branch, now);
    for (const oldest of [...this.leftAt.keys()].slice(0, -MAX_BRANCHES - MAX_LANDED))
      this.leftAt.delete(oldest);
  }

  /** Whether a branch was checked out, or left, in any worktree since the last `find`. */
  haveCheckoutsMoved(): boolean {
    return this.checkouts !== stampFiles(checkoutFiles(this.worktree.checkout));
  }

  private async checkedOut(): Promise<Set<string>> {
    const { checkout, cache } = this.worktree.readers;
    this.checkouts = stampFiles(checkoutFiles(checkout));
    const key = `checked-out ${shortHash(checkout.commonDir + this.checkouts)}`;
    const worktrees = await cache.load(key, () => checkedOutBranches(checkout));
    return new Set(keysWhere(worktrees, (root) => look(root)));
  }

  /** If the record of them was lost, they are those that HEAD's reflog shows to have been left. */
  async names(): Promise<string[]> {
    const reflog = this.isLost ? await readReflog(this.worktree.readers.store) : [];
    for (const { left, time } of reflog.toReversed()) {
      if (left !== undefined && !objectIdSchema.safeParse(left).success) this.add(left, time);
    }
    this.isLost = false;
    return [...this.leftAt.keys()];
  }

  /** A branch that is gone lives on in another that is at its commit, or that has had its name. */
  private async followRenames(refs: Refs): Promise<void> {
    const { checkout, parked } = this.worktree;
    for (const [gone, time, rules] of this.branches.filter(([name]) => !refs.has(LOCAL + name))) {
      const head = parked.find(({ branch }) => branch === gone)?.lineage?.head;
      const isAtHead = ({ name, commit }: Ref): boolean =>
        name.startsWith(LOCAL) && commit === head;
      const atHead = [...refs.values()].find(isAtHead)?.name.slice(LOCAL.length);
      const renamed = atHead ?? (await renamedFrom(checkout, gone));
      if (renamed) this.add(renamed, time, rules);
    }
  }

  /** They have landed for the clone's own branches, so nothing else would show them to a teammate. */
  private addUnpushedTargets({ all }: Targets): void {
    const { gitDir, commonDir } = this.worktree.checkout;
    this.isNew = false;
    for (const { branch, refs } of gitDir === commonDir ? all : []) {
      const local = refs.find(({ name }) => name === LOCAL + branch);
      if (local && local.commit !== refs[0]?.commit) this.add(branch, local.committedAt);
    }
  }

  /** Also forgets the branches that are old, gone, only read or checked out again. */
  async find({ history, targets, jjHeads }: HistoryWatch, now: number): Promise<BranchWork[]> {
    if (!history || !targets) return [];
    const { readers, privacy } = this.worktree;
    const { clone } = history;
    if (this.isNew) this.addUnpushedTargets(targets);
    const heads = [...jjHeads];
    const checkedOut = this.leftAt.size > 0 ? await this.checkedOut() : new Set();
    await this.followRenames(clone.refs);
    for (const [name, time] of this.branches) {
      const ref = clone.refs.get(`refs/heads/${name}`);
      const isOwn = ref && !wasOnlyFetched(await readReflog(readers.store, ref.name), name);
      if (isOwn && !checkedOut.has(name)) heads.push({ name, commit: ref.commit, time });
      // One that was added during this scan may be newer than the refs that the scan read.
      else if (time < now) this.leftAt.delete(name);
    }
    const work: BranchWork[] = [];
    const landed: string[] = [];
    const tips = shortHash(JSON.stringify(targets.all));
    const ids = [clone.objectsId, clone.remote.id, readers.attributes.id, tips];
    for (const { name, commit, time } of heads) {
      const position = { head: commit, branch: name, clone, targets };
      const read = async (): Promise<BranchWork> =>
        readWork(readers, await withOwnHistory(readers, await readHistory(readers, position)));
      const isRecent = now - time < TIMING.unmergedKept;
      const all = isRecent
        ? await readers.cache.load(`left ${ids} ${name} ${commit}`, read)
        : undefined;
      const isTarget = targets.all.some(({ branch }) => branch === name);
      if (all?.files.size)
        work.push(withoutPaths(all, await privacy.hiddenOrFailure(pathsInWork(all))));
      else if (this.leftAt.get(name) !== time) continue;
      else if (all && !isTarget) landed.push(name);
      else this.leftAt.delete(name);
    }
    for (const oldest of landed.slice(0, -MAX_LANDED)) this.leftAt.delete(oldest);
    this.landed = landed;
    return work;
  }
}

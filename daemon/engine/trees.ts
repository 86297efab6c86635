/** The worktrees that are watched: those of tracked repositories in which something was seen. */

import { basename, dirname, join, relative } from 'node:path';
import { randomId } from '../../shared/node/ids.js';
import { oldestSpooledAt } from '../../shared/node/spool.js';
import type { StoredFile } from '../../shared/node/stored-file.js';
import { inert } from '../../shared/text.js';
import { DAY, MINUTE, TIMING } from '../../shared/timing.js';
import { type Clone, readIdentity } from '../git/identity.js';
import { type Checkout, checkoutAt, checkoutOf, linkedCheckouts, locate } from '../git/locate.js';
import { liveSessions, placeAt } from '../model/sessions/session.js';
import type { Tree } from '../model/tree.js';
import { stampFiles } from '../platform/stamp.js';
import { Births, openWatched, type Watched } from '../store/worktrees.js';
import type { BranchWork } from '../work/work.js';
import { type SavedScan, SavedScanFile } from '../worktree/scan/saved-scan.js';
import type { Engine } from './engine.js';
import { unseenSubmodules, unseenWorktrees } from './unseen-checkouts.js';

/** A tree as its one writer sees it. */
type OpenTree = { -readonly [Key in keyof Tree]: Tree[Key] } & Seen;

interface Seen {
  /** When a session or a command was last seen in it, to the day. */
  seenAt: number;
  watchedSince: number;
}

function isInUse({ seenAt, worktree }: OpenTree, now: number): boolean {
  if (now - seenAt < TIMING.unmergedKept + DAY) return true;
  const files = [...(worktree.work?.files.values() ?? [])];
  return files.some(({ modifiedAt }) => now - modifiedAt < TIMING.unmergedKept);
}

/** The worktree's own rules go along, since they may be in no commit. */
function handOver({ point, parked = [], rules = [] }: Partial<SavedScan>, sibling?: Tree): void {
  for (const [branch, , older = []] of parked) sibling?.worktree.park(branch, [...older, ...rules]);
  if (point?.branch) sibling?.worktree.park(point.branch, rules);
}

export class Trees {
  private readonly open = new Map<string, OpenTree>();
  private readonly file: StoredFile<Watched>;
  private readonly remembered: Watched;
  private readonly births: Births;
  private restored = false;

  constructor(private readonly engine: Engine) {
    this.file = openWatched(engine.world.files);
    this.remembered = this.file.read() ?? [];
    this.births = new Births(engine.world.files, engine.problems);
  }

  get all(): OpenTree[] {
    return [...this.open.values()];
  }

  /** Kept for a minute, so that hooks in untracked clones start no git. */
  async cloneOf(checkout: Checkout, afresh = false): Promise<Clone> {
    const { cache, clock } = this.engine;
    // Another repository that is put in the same folder has another configuration file.
    const stamp = stampFiles([join(checkout.commonDir, 'config')]);
    const key = `identity ${checkout.commonDir} ${stamp} ${Math.floor(clock.now() / MINUTE)}`;
    // A reading that is under way may have begun before the change that is asked about.
    if (afresh) cache.set(key, await readIdentity(checkout, cache));
    return cache.load(key, () => readIdentity(checkout, cache));
  }

  get(root: string): Tree | undefined {
    return this.open.get(root);
  }

  ofRepository(id: string): Tree[] {
    return this.all.filter(({ repository }) => repository.id === id);
  }

  /** Watches again what the last daemon watched, and the worktrees that its sessions were in. */
  async restore(sessionRoots: string[]): Promise<void> {
    const roots = new Set([...this.remembered.map(({ root }) => root), ...sessionRoots]);
    // Where no scan was saved, the first must still find what the spooled tools wrote.
    const spooledAt = oldestSpooledAt(this.engine.world.files.home);
    const reopen = async (root: string): Promise<void> => {
      const now = this.engine.clock.now();
      const { id, seenAt = now, gitDir } = this.remembered.find((old) => old.root === root) ?? {};
      const found = locate(root)?.checkout;
      const atRoot = found?.root === root ? found : undefined;
      // It may have moved, and another may have taken its path or the name of its git directory.
      const same = [gitDir ? checkoutOf(gitDir) : undefined, atRoot].find(
        (one) => one && !this.births.isAnother(one, root),
      );
      const checkout = same ?? atRoot;
      if (!checkout) return;
      if (checkout.root !== root) this.moved(root, checkout.root);
      const clone = await this.cloneOf(checkout);
      this.watch(checkout, clone, { seenAt, watchedSince: spooledAt ?? now }, same && id);
    };
    const { reportError } = this.engine.problems;
    await Promise.all([...roots].map((root) => reopen(root).catch(reportError)));
    for (const tree of this.all) this.watchLinked(tree);
    for (const { root, gitDir } of this.remembered)
      if (gitDir && !this.open.has(root)) this.handOverRemoved(root, gitDir);
    this.restored = true;
    this.save();
  }

  /** The checkout's tree, watched from `at` on if it was not yet. Undefined if it is not tracked. */
  async enter(checkout: Checkout, at: number): Promise<Tree | undefined> {
    const known = this.open.get(checkout.root);
    if (known && at - known.seenAt > DAY) {
      known.seenAt = at;
      this.save();
    }
    if (known) return known;
    const clone = await this.cloneOf(checkout);
    const tree = this.watch(checkout, clone, { seenAt: at, watchedSince: at });
    if (tree) this.watchLinked(tree);
    return tree;
  }

  /** Reads a clone's remotes again, and lets its trees follow. */
  async reidentify(checkout: Checkout): Promise<Clone> {
    const clone = await this.cloneOf(checkout, true);
    const trees = this.ofClone(clone.commonDir);
    for (const tree of trees) tree.clone = clone;
    if (!this.engine.registry.find(clone)) this.tellUntracked(trees);
    this.rebind();
    return clone;
  }

  async lookForUnseen({ root, worktree, clone }: Tree): Promise<void> {
    const now = this.engine.clock.now();
    const isTracked = async (submodule: Checkout): Promise<boolean> => {
      if (!(await this.enter(submodule, now))) return false;
      // Each worktree has a clone of its own of a submodule.
      const path = relative(root, submodule.root);
      const copies = this.ofClone(clone.commonDir).flatMap(
        (one) => checkoutAt(join(one.root, path)) ?? [],
      );
      await Promise.all(copies.map((copy) => this.enter(copy, now)));
      return true;
    };
    const submodules = await unseenSubmodules(worktree.checkout, worktree.privacy, isTracked);
    const tree = this.open.get(root);
    if (tree) tree.unseenCheckouts = [...unseenWorktrees(worktree.checkout), ...submodules];
  }

  /** Follows a change in what is tracked. */
  rebind(): void {
    for (const tree of this.all) {
      const from = { repository: tree.repository, workspace: tree.workspace };
      const now = this.engine.registry.find(tree.clone);
      if (!now) {
        this.untrack(tree);
        continue;
      }
      Object.assign(tree, now);
      if (now.repository.base !== from.repository.base) tree.worktree.setBase(now.repository.base);
      if (now.workspace !== from.workspace || now.repository.id !== from.repository.id) {
        this.engine.commit({ type: 'worktree-moved', tree, from });
      }
    }
  }

  /** Lets go of worktrees that were removed, and of clones that nobody has used for a week. */
  expire(now: number): void {
    const used = this.all.filter((tree) => isInUse(tree, now));
    const inUse = new Set(used.map(({ clone }) => clone.commonDir));
    for (const tree of this.all) {
      if (this.follow(tree) && !inUse.has(tree.clone.commonDir)) this.untrack(tree);
    }
  }

  async stop(): Promise<void> {
    await Promise.all(this.all.map(({ worktree }) => worktree.close()));
  }

  /** What is in a worktree that was added under watch has happened under watch too. */
  watchLinked({ root }: Tree): void {
    const tree = this.open.get(root);
    if (!tree) return;
    for (const checkout of linkedCheckouts(tree.worktree.checkout))
      this.watch(checkout, tree.clone, tree);
  }

  /** For a linked worktree that went while no daemon ran. */
  private handOverRemoved(root: string, gitDir: string): void {
    const { home, report } = this.engine.world.files;
    const file = new SavedScanFile(home, root, report);
    const [sibling] = this.ofClone(dirname(dirname(gitDir)));
    handOver(file.read() ?? {}, sibling);
    file.close({ forget: true });
  }

  private ofClone(commonDir: string): OpenTree[] {
    return this.all.filter(({ clone }) => clone.commonDir === commonDir);
  }

  private watch(checkout: Checkout, clone: Clone, seen: Seen, id = randomId(12)): Tree | undefined {
    const { seenAt, watchedSince } = seen;
    const { root } = checkout;
    // A worktree that was moved can be found in its new place before it is missed in the old.
    for (const other of this.open.has(root) ? [] : this.ofClone(checkout.commonDir)) {
      if (other.worktree.checkout.gitDir === checkout.gitDir) this.follow(other);
    }
    const known = this.open.get(root);
    const tracked = known ? undefined : this.engine.registry.find(clone);
    if (!tracked) return known;
    if (this.births.isAnother(checkout)) this.forgetChoices(root);
    const wasWatched = this.births.isKnown(checkout);
    this.births.record(checkout);
    const isOpen = (): boolean => this.open.get(root) === tree;
    const { clock, files, log, openWorktree } = this.engine.world;
    let lastWork: BranchWork | undefined;
    const worktree = openWorktree({
      checkout,
      home: files.home,
      log,
      clock,
      cache: this.engine.cache,
      pushedHeads: this.engine.pushedHeads,
      base: tracked.repository.base,
      watchedSince,
      wasWatched,
      report: files.report,
      events: {
        scanned: (scan) => {
          if (!isOpen()) return;
          const { work, parked } = worktree;
          const others = this.ofClone(checkout.commonDir).filter((one) => one !== tree);
          const siblings = others.map((one) => one.root);
          const found = { scan, work, lastWork, otherBranches: parked, siblings };
          const manual = this.engine.state.manualIdAt(root);
          this.engine.commit({ type: 'scanned', root, ...found, manual });
          lastWork = work;
        },
        gone: () => {
          if (isOpen() && this.follow(tree)) this.remove(tree);
        },
        cloneChanged: () => {
          this.reidentify(checkout)
            .then(() => this.watchLinked(tree))
            .catch(this.engine.problems.reportError);
        },
      },
    });
    const label = inert(basename(root));
    const tree: OpenTree = { ...tracked, root, id, label, worktree, clone, seenAt, watchedSince };
    this.open.set(root, tree);
    this.save();
    return tree;
  }

  /** Follows a move or a removal. Returns whether the tree is still open. */
  private follow(tree: OpenTree): boolean {
    const location = tree.worktree.whereabouts();
    if (location === 'removed') this.remove(tree);
    else if (typeof location === 'object') this.relocate(tree, location.movedTo);
    return location === 'here' || location === 'missing';
  }

  private relocate(tree: OpenTree, checkout: Checkout): void {
    this.close(tree);
    this.moved(tree.root, checkout.root);
    const since = { seenAt: tree.seenAt, watchedSince: this.engine.clock.now() };
    const { parked } = tree.worktree.scanner.branches;
    handOver({ parked }, this.watch(checkout, tree.clone, since, tree.id));
  }

  private moved(from: string, to: string): void {
    this.births.move(from, to);
    this.engine.commit({ type: 'worktree-relocated', from, to });
  }

  private forgetChoices(root: string): void {
    this.engine.commit({ type: 'forget-choices', root });
    this.births.forget(root);
  }

  private remove(tree: OpenTree): void {
    const { root, worktree } = tree;
    const { work, scanner, checkout } = worktree;
    this.close(tree);
    // Its branches outlive it, so another worktree of the clone speaks for their work.
    const [sibling] = this.ofClone(checkout.commonDir);
    handOver(scanner.branches, sibling);
    const at = this.engine.clock.now();
    const removal = { work, lost: scanner.uncommitted(), sibling: sibling?.root, at };
    this.engine.commit({ type: 'worktree-closed', root, removed: true, removal });
    if (this.births.isPruned(checkout)) this.forgetChoices(root);
    // It may have been added again already.
    if (sibling) this.watchLinked(sibling);
  }

  /** Nobody chose this, so the silence that follows would pass for an all-clear. */
  private tellUntracked(trees: Tree[]): void {
    for (const session of liveSessions(this.engine.sessions)) {
      if (trees.some(({ root }) => placeAt(session, root)))
        this.engine.commit({ type: 'noticed', session: session.id, notice: { type: 'untracked' } });
    }
  }

  private untrack(tree: Tree): void {
    this.close(tree);
    this.engine.commit({ type: 'worktree-closed', root: tree.root, removed: false });
  }

  private close(tree: Tree): void {
    this.open.delete(tree.root);
    tree.worktree.close({ forget: true }).catch(this.engine.problems.reportError);
    this.save();
  }

  private save(): void {
    if (!this.restored) return;
    const watched = Array.from(this.open.values(), ({ root, id, seenAt, worktree }) => {
      return { root, id, seenAt, gitDir: worktree.checkout.gitDir };
    });
    this.engine.problems.attempt(() => this.file.write(watched));
  }
}

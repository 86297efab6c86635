/** The worktrees that are watched: those of tracked repositories in which something was seen. */

import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import type { Logger } from '../../shared/node/logger.js';
import type { StoredFile } from '../../shared/node/stored-file.js';
import { inert } from '../../shared/text.js';
import { DAY, TIMING } from '../../shared/timing.js';
import type { Checkout } from '../git/checkout.js';
import { linkedCheckouts, locate } from '../git/locate.js';
import type { Clone } from '../model/repositories.js';
import { systemClock } from '../platform/clock.js';
import { randomId } from '../platform/ids.js';
import type { StateFiles } from '../platform/state-files.js';
import type { Registry, Tracked } from '../store/registry.js';
import { openWorktree } from '../worktree/open.js';
import type { BranchWork, Scan, Worktree } from '../worktree/types.js';
import { Clones } from './clones.js';

export interface Tree extends Tracked {
  readonly root: string;
  /** Stands for the worktree on the wire, where its path may not go. */
  readonly id: string;
  readonly label: string;
  readonly worktree: Worktree;
  clone: Clone;
  /** When a session or a command was last seen in it, to the day. */
  seenAt: number;
  readonly watchedSince: number;
  /** The work as the last scan left it, until the next has been dealt with. */
  lastWork: BranchWork | undefined;
}

export interface TreeEvents {
  scanned(tree: Tree, scan: Scan): void;
  /** It now counts as another repository, or as one of another workspace. */
  moved(tree: Tree, from: Tracked): void;
  closed(tree: Tree, why: 'removed' | 'untracked'): void;
  failed(error: unknown): void;
}

const watchedSchema = z.array(z.object({ root: z.string(), id: z.string(), seenAt: z.number() }));
type Watched = z.infer<typeof watchedSchema>;

/** The keys under which the owner's switches for this worktree's repository are kept. */
export function sharingKeys(tree: Tree): string[] {
  return [tree.clone.commonDir, tree.repository.id];
}

function isInUse({ seenAt, worktree }: Tree, now: number): boolean {
  if (now - seenAt < TIMING.unmergedKept + DAY) return true;
  const files = [...(worktree.work?.files.values() ?? [])];
  return files.some(({ modifiedAt }) => now - modifiedAt < TIMING.unmergedKept);
}

export class Trees {
  readonly clones = new Clones();
  private readonly open = new Map<string, Tree>();
  private readonly file: StoredFile<Watched>;
  private readonly remembered: Watched;
  private restored = false;

  constructor(
    private readonly files: StateFiles,
    private readonly registry: Registry,
    private readonly log: Logger,
    private readonly events: TreeEvents,
  ) {
    this.file = files.open('watched.json', { version: 1, schema: watchedSchema });
    this.remembered = this.file.read() ?? [];
  }

  get all(): Tree[] {
    return [...this.open.values()];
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
    const reopen = async (root: string): Promise<void> => {
      const checkout = locate(root)?.checkout;
      if (checkout?.root !== root) return;
      const now = Date.now();
      const seenAt = this.remembered.find((old) => old.root === root)?.seenAt ?? now;
      this.watch(checkout, await this.clones.recall(checkout), { seenAt, watchedSince: now });
    };
    await Promise.all([...roots].map((root) => reopen(root).catch(this.events.failed)));
    for (const tree of this.all) this.watchLinked(tree);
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
    const clone = await this.clones.recall(checkout);
    const tree = this.watch(checkout, clone, { seenAt: at, watchedSince: at });
    if (tree) this.watchLinked(tree);
    return tree;
  }

  /** Reads a clone's remotes again, and lets its trees follow. */
  async reidentify(checkout: Checkout): Promise<Clone> {
    const clone = await this.clones.read(checkout);
    for (const tree of this.ofClone(clone.commonDir)) tree.clone = clone;
    this.rebind();
    return clone;
  }

  /** Follows a change in what is tracked. */
  rebind(): void {
    for (const tree of this.all) {
      const from = { repository: tree.repository, workspace: tree.workspace };
      const now = this.registry.find(tree.clone);
      if (!now) {
        this.close(tree, 'untracked');
        continue;
      }
      Object.assign(tree, now);
      if (now.repository.base !== from.repository.base) tree.worktree.setBase(now.repository.base);
      if (now.workspace !== from.workspace || now.repository.id !== from.repository.id) {
        this.events.moved(tree, from);
      }
    }
  }

  /** Lets go of worktrees that were removed, and of clones that nobody has used for a week. */
  expire(now: number): void {
    this.clones.expire(now);
    const inUse = new Set(
      this.all.filter((tree) => isInUse(tree, now)).map(({ clone }) => clone.commonDir),
    );
    for (const tree of this.all) {
      if (!existsSync(join(tree.root, '.git'))) this.close(tree, 'removed');
      else if (!inUse.has(tree.clone.commonDir)) this.close(tree, 'untracked');
    }
  }

  async stop(): Promise<void> {
    await Promise.all(this.all.map(({ worktree }) => worktree.close()));
  }

  /** What is in a worktree that was added under watch has happened under watch too. */
  watchLinked({ worktree, clone, seenAt, watchedSince }: Tree): void {
    for (const checkout of linkedCheckouts(worktree.checkout)) {
      this.watch(checkout, clone, { seenAt, watchedSince });
    }
  }

  private ofClone(commonDir: string): Tree[] {
    return this.all.filter(({ clone }) => clone.commonDir === commonDir);
  }

  private watch(
    checkout: Checkout,
    clone: Clone,
    { seenAt, watchedSince }: { seenAt: number; watchedSince: number },
  ): Tree | undefined {
    const { root } = checkout;
    const known = this.open.get(root);
    const tracked = known ? undefined : this.registry.find(clone);
    if (!tracked) return known;
    const isOpen = (): boolean => this.open.get(root) === tree;
    const worktree = openWorktree({
      checkout,
      clock: systemClock,
      home: this.files.home,
      log: this.log,
      base: tracked.repository.base,
      watchedSince,
      report: this.files.report,
      events: {
        scanned: (scan) => {
          if (!isOpen()) return;
          this.events.scanned(tree, scan);
          tree.lastWork = worktree.work;
        },
        gone: () => {
          if (isOpen()) this.close(tree, 'removed');
        },
        cloneChanged: () => {
          this.reidentify(checkout)
            .then(() => isOpen() && this.watchLinked(tree))
            .catch(this.events.failed);
        },
      },
    });
    const id = this.remembered.find((old) => old.root === root)?.id ?? randomId(12);
    const label = inert(basename(root));
    const tree: Tree = {
      ...tracked,
      root,
      id,
      label,
      worktree,
      clone,
      seenAt,
      watchedSince,
      lastWork: undefined,
    };
    this.open.set(root, tree);
    this.save();
    return tree;
  }

  private close(tree: Tree, why: 'removed' | 'untracked'): void {
    this.open.delete(tree.root);
    if (why === 'removed') {
      // Its branches outlive it, so another worktree of the clone speaks for their work.
      const [heir] = this.ofClone(tree.clone.commonDir);
      for (const work of [tree.worktree.work, ...tree.worktree.parked]) {
        if (work?.branch) heir?.worktree.park(work.branch);
      }
    }
    tree.worktree.close({ forget: true }).catch(this.events.failed);
    this.save();
    this.events.closed(tree, why);
  }

  private save(): void {
    if (!this.restored) return;
    try {
      this.file.write(this.all.map(({ root, id, seenAt }) => ({ root, id, seenAt })));
    } catch (error) {
      this.events.failed(error);
    }
  }
}

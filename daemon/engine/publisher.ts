/** Keeps each workspace's copy of this machine's holders up to date, a batch of changes at a time. */

import { ensure } from '../../shared/collections.js';
import type { GoneReason, Reasons } from '../../shared/holders.js';
import type { Holder, ReleaseReason } from '../../shared/presence.js';
import {
  renewedHolder,
  type SessionInTree,
  sessionHolder,
  sessionInTree,
  type TreeView,
  unmergedHolder,
} from '../model/holders.js';
import { holdsAt } from '../model/holds/holds.js';
import type { View } from '../model/model.js';
import { holdersOf, liveSessions } from '../model/sessions/session.js';
import { sharingKeys, type Tree } from '../model/tree.js';
import type { Departure } from '../worktree/types.js';
import type { Engine } from './engine.js';
import { sharesNames } from './forecast/name-reader.js';

const RELEASE_REASONS: Record<Departure, ReleaseReason | 'hidden'> = {
  reverted: 'reverted',
  landed: 'landed',
  stashed: 'set-aside',
  switched: 'set-aside',
  hidden: 'hidden',
};

/** Worktrees are known here by their roots, and sessions and holders by their ids. */
export class Publisher {
  /** Until the worktrees of the last run have been scanned, nothing is known to have ended. */
  ready = false;
  private readonly built = new Map<string, Map<string, Holder>>();
  private readonly changedTrees = new Set<string>();
  private readonly activeSessions = new Set<string>();
  /** By holder: why its files left. */
  private readonly departures = new Map<string, Map<string, Departure>>();
  /** Holders that left without ending. */
  private readonly withdrawn = new Map<string, GoneReason>();
  private due = false;

  constructor(private readonly engine: Engine) {}

  start(): void {
    this.ready = true;
    this.everythingChanged();
    this.flush();
  }

  /** Its work, or who holds it, has changed. */
  treeChanged(root: string): void {
    this.changedTrees.add(root);
    this.schedule();
  }

  scanned(root: string, departed: Map<string, Departure>): void {
    for (const [id, { files }] of this.built.get(root) ?? []) {
      for (const [path, how] of departed) {
        if (files.has(path)) ensure(this.departures, id, () => new Map()).set(path, how);
      }
    }
    this.treeChanged(root);
  }

  /** Only its state, prompt or time has changed. */
  sessionActive(id: string): void {
    this.activeSessions.add(id);
    this.schedule();
  }

  /** For the timer, since a git that fails or hangs gives no scan to say so. */
  followProblems(): void {
    for (const { root, worktree } of this.engine.trees.all) {
      const [holder] = this.built.get(root)?.values() ?? [];
      if (holder && Boolean(holder.info.unread) !== Boolean(worktree.problem))
        this.treeChanged(root);
    }
  }

  everythingChanged(): void {
    for (const { root } of this.engine.trees.all) this.changedTrees.add(root);
    this.schedule();
  }

  /** Takes a worktree's holders back. Their sessions did not end. */
  withdraw(root: string, { removed }: { removed: boolean }): void {
    for (const id of this.built.get(root)?.keys() ?? [])
      this.withdrawn.set(id, removed ? 'worktree-removed' : 'withdrawn');
    this.built.delete(root);
    this.treeChanged(root);
  }

  /** Its holders stay as they are until the new place has been scanned. */
  relocate(from: string, to: string): void {
    const built = this.built.get(from);
    this.built.delete(from);
    if (built) this.built.set(to, built);
  }

  /** For a prompt, whose own sign of life can be sent after its answer. */
  flushWork(): void {
    if (this.changedTrees.size > 0) this.flush();
  }

  flush(): void {
    if (!this.due || !this.ready) return;
    this.due = false;
    const view = this.engine.view();
    for (const root of this.changedTrees) this.rebuild(view, root);
    for (const id of this.activeSessions) this.renew(view, id);
    this.changedTrees.clear();
    this.activeSessions.clear();

    const places = new Set(liveSessions(view.sessions).flatMap(holdersOf));
    const reasons: Reasons = {
      gone: (id) => this.withdrawn.get(id) ?? (places.has(id) ? 'withdrawn' : 'ended'),
      released: (id, path) => {
        const departure = this.departures.get(id)?.get(path);
        if (departure) return RELEASE_REASONS[departure];
        return this.isCut(view, id, path) ? 'cut' : 'withdrawn';
      },
    };
    for (const workspace of this.engine.workspaces.all) {
      const holders = new Map<string, Holder>();
      for (const [root, built] of this.built) {
        if (view.treeAt(root)?.workspace !== workspace) continue;
        for (const [id, holder] of built) holders.set(id, holder);
      }
      workspace.publish(holders, reasons, this.engine.preferences.paused);
    }
    this.departures.clear();
    this.withdrawn.clear();
  }

  /** Whether a session holds the file still, and has more than are listed. */
  private isCut({ sessions, holds }: View, holder: string, path: string): boolean {
    return liveSessions(sessions).some(({ id, places }) =>
      places.some((place) => place.id === holder && holdsAt(holds, id, place.root).held.has(path)),
    );
  }

  private schedule(): void {
    if (this.due) return;
    this.due = true;
    setImmediate(() => this.flush());
  }

  private viewOf(tree: Tree | undefined, work = tree?.worktree.work): TreeView | undefined {
    if (!tree || !work) return undefined;
    const sharing = this.engine.preferences.sharing(sharingKeys(tree));
    const details = this.engine.forecaster.detailsOf(tree.root, work);
    const names = sharesNames(tree) ? this.engine.names.ofWork(tree, work).names : new Map();
    return { tree, work, sharing, details, names, before: this.built.get(tree.root) ?? new Map() };
  }

  private rebuild(view: View, root: string): void {
    const here = this.viewOf(view.treeAt(root));
    if (!here) return;
    const { workspace, worktree } = here.tree;
    const sessions = liveSessions(view.sessions).flatMap(
      (one) => sessionInTree(view, one, here.tree) ?? [],
    );
    const claiming = new Set(workspace.claims.holders);
    const holders = [
      ...sessions.map((placed) => this.listed(here, placed, claiming.has(placed.place.id))),
      unmergedHolder(here, sessions, view.now),
      ...worktree.parked
        .flatMap((work) => this.viewOf(here.tree, work) ?? [])
        .map((parked) => unmergedHolder(parked, [], view.now)),
    ].filter((holder) => holder !== undefined);
    this.built.set(root, new Map(holders.map((holder) => [holder.info.id, holder])));
  }

  /** A session is listed where it is, and wherever else it holds or claims something. */
  private listed(here: TreeView, placed: SessionInTree, claims: boolean): Holder | undefined {
    const holder = sessionHolder(here, placed);
    if (claims || holder.files.size > 0 || placed.session.current === here.tree.root) return holder;
    if (!here.before.get(placed.place.id)?.files.size) return undefined;
    // It stays for one more update, which says why its last files left.
    queueMicrotask(() => this.treeChanged(here.tree.root));
    return holder;
  }

  private renew(view: View, id: string): void {
    const session = view.sessions.get(id);
    for (const place of session?.places ?? []) {
      const here = this.viewOf(view.treeAt(place.root));
      const placed = session && here && sessionInTree(view, session, here.tree);
      const old = here?.before.get(place.id);
      if (here && placed && old)
        this.built.get(place.root)?.set(place.id, renewedHolder(here, placed, old));
    }
  }
}

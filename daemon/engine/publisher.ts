/** Keeps each workspace's copy of this machine's holders up to date, a batch of changes at a time. */
import { ensure } from '../../shared/collections.js';
import type { Reasons } from '../../shared/holders.js';
import type { Holder, ReleaseReason } from '../../shared/presence.js';
import {
  renewedHolder,
  type Seat,
  sessionHolder,
  type TreeView,
  unmergedHolder,
} from '../model/holders.js';
import { placeAt, type Session } from '../model/sessions/session.js';
import type { Preferences } from '../store/preferences.js';
import type { Sessions } from '../store/session-files.js';
import type { Workspaces } from '../team/workspaces.js';
import type { BranchWork, Departure } from '../worktree/types.js';
import { sharingKeys, type Tree, type Trees } from './trees.js';

const RELEASE_REASONS: Record<Departure, ReleaseReason | 'hidden'> = {
  reverted: 'reverted',
  landed: 'landed',
  stashed: 'set-aside',
  switched: 'set-aside',
  hidden: 'hidden',
};

export interface PublisherParts {
  preferences: Preferences;
  sessions: Sessions;
  trees: Trees;
  workspaces: Workspaces;
}

export class Publisher {
  /** Until the worktrees of the last run have been scanned, nothing is known to have ended. */
  ready = false;
  private readonly built = new Map<Tree, Map<string, Holder>>();
  private readonly changedTrees = new Set<Tree>();
  private readonly activeSessions = new Set<Session>();
  /** By holder: why its files left. */
  private readonly departures = new Map<string, Map<string, Departure>>();
  /** Holders that left without ending. */
  private readonly withdrawn = new Set<string>();
  private due = false;

  constructor(private readonly parts: PublisherParts) {}

  start(): void {
    this.ready = true;
    this.everythingChanged();
    this.flush();
  }

  /** Its work, or who holds it, has changed. */
  treeChanged(tree: Tree): void {
    this.changedTrees.add(tree);
    this.schedule();
  }

  scanned(tree: Tree, departed: Map<string, Departure>): void {
    for (const [id, { files }] of this.built.get(tree) ?? []) {
      for (const [path, how] of departed) {
        if (files.has(path)) ensure(this.departures, id, () => new Map()).set(path, how);
      }
    }
    this.treeChanged(tree);
  }

  /** It has begun, ended or moved. */
  sessionChanged(session: Session): void {
    for (const { root } of session.places) {
      const tree = this.parts.trees.get(root);
      if (tree) this.treeChanged(tree);
    }
  }

  /** Only its state, prompt or time has changed. */
  sessionActive(session: Session): void {
    this.activeSessions.add(session);
    this.schedule();
  }

  everythingChanged(): void {
    for (const tree of this.parts.trees.all) this.changedTrees.add(tree);
    this.schedule();
  }

  /** Takes a worktree's holders back. Unless it was removed, they did not end and may return. */
  withdraw(tree: Tree, { removed }: { removed: boolean }): void {
    if (!removed) for (const id of this.built.get(tree)?.keys() ?? []) this.withdrawn.add(id);
    this.built.delete(tree);
    this.treeChanged(tree);
  }

  flush(): void {
    if (!this.due || !this.ready) return;
    this.due = false;
    for (const tree of this.changedTrees) this.rebuild(tree);
    for (const session of this.activeSessions) this.renew(session);
    this.changedTrees.clear();
    this.activeSessions.clear();

    const reasons: Reasons = {
      gone: (id) => (this.withdrawn.has(id) ? 'withdrawn' : 'ended'),
      released: (id, path) => {
        const departure = this.departures.get(id)?.get(path);
        return departure ? RELEASE_REASONS[departure] : 'withdrawn';
      },
    };
    for (const workspace of this.parts.workspaces.all) {
      const holders = new Map<string, Holder>();
      for (const [tree, built] of this.built) {
        if (tree.workspace === workspace) for (const [id, holder] of built) holders.set(id, holder);
      }
      workspace.publish(holders, reasons, this.parts.preferences.paused);
    }
    this.departures.clear();
    this.withdrawn.clear();
  }

  private schedule(): void {
    if (this.due) return;
    this.due = true;
    setImmediate(() => this.flush());
  }

  private viewOf(tree: Tree, work: BranchWork): TreeView {
    const sharing = this.parts.preferences.sharing(sharingKeys(tree));
    return { tree, work, sharing, before: this.built.get(tree) ?? new Map() };
  }

  private rebuild(tree: Tree): void {
    const { work, parked } = tree.worktree;
    if (!work || this.parts.trees.get(tree.root) !== tree) return;
    const seats = this.parts.sessions.live.flatMap((session): Seat[] => {
      const place = placeAt(session, tree.root);
      return place ? [{ session, place }] : [];
    });
    const claiming = new Set(tree.workspace.claims.holders);
    const view = this.viewOf(tree, work);
    const now = Date.now();
    const holders = [
      ...seats.map((seat) => this.listed(view, seat, claiming.has(seat.place.id))),
      unmergedHolder(view, seats, now),
      ...parked.map((other) => unmergedHolder({ ...view, work: other }, [], now)),
    ].filter((holder) => holder !== undefined);
    this.built.set(tree, new Map(holders.map((holder) => [holder.info.id, holder])));
  }

  /** A session is listed where it is, and wherever else it holds or claims something. */
  private listed(view: TreeView, seat: Seat, claims: boolean): Holder | undefined {
    const holder = sessionHolder(view, seat);
    if (claims || holder.files.size > 0 || seat.session.current === view.tree.root) return holder;
    if (!view.before.get(seat.place.id)?.files.size) return undefined;
    // It stays for one more update, which says why its last files left.
    queueMicrotask(() => this.treeChanged(view.tree));
    return holder;
  }

  private renew(session: Session): void {
    for (const place of session.places) {
      const tree = this.parts.trees.get(place.root);
      const built = tree && this.built.get(tree);
      const old = built?.get(place.id);
      const work = tree?.worktree.work;
      if (!tree || !work || !old) continue;
      built?.set(place.id, renewedHolder(this.viewOf(tree, work), { session, place }, old));
    }
  }
}

/** Compares a session's overlaps with what it has been told. */

import { compareKinds } from '../../../shared/overlap-kinds.js';
import { isLive } from '../../../shared/roster.js';
import { isMuted, type OwnOverlap, overlapsOfSession, UNDECIDED } from '../findings/own.js';
import { holdsAt } from '../holds/holds.js';
import type { View } from '../model.js';
import { placeAt, type Session } from '../sessions/session.js';
import type { Told, ToldOverlap } from '../told/told.js';
import type { Tree } from '../tree.js';
import type { ClearedReason } from './items.js';

/** Each by `toldKey`. Its paths have not come through the reader's door. */
export interface News {
  fresh: Map<string, OwnOverlap>;
  cleared: Map<string, { tree: Tree; told: ToldOverlap; reason: ClearedReason }>;
  /** What was told and has turned harmless. That is no news, but a turn for the worse will be. */
  eased: Map<string, ToldOverlap>;
}

/** Undefined while the other side is out of sight: neither going offline nor a cut clears anything. */
function whyCleared(
  view: View,
  session: Session,
  tree: Tree,
  told: ToldOverlap,
): ClearedReason | undefined {
  const { workspace } = tree;
  const theirPath = told.otherPath ?? told.path;
  const mine = workspace.ownEntry(placeAt(session, told.root)?.id ?? '');
  const stillMine = mine?.files.has(told.path) ?? false;
  const isCut =
    !stillMine &&
    mine?.info.truncated &&
    holdsAt(view.holds, session.id, told.root).held.has(told.path);
  if (
    isCut ||
    (told.left === 'cut' && workspace.roster.get(told.machine, told.holder)?.info.truncated)
  )
    return undefined;
  // In one checkout a change leaves for both at once, and not by the other's doing.
  if (told.kind === 'same-checkout' && !stillMine && told.left !== 'landed')
    return 'no-longer-yours';
  if (told.left === 'landed') return whatLandingMeans(told, stillMine);
  if (told.left === 'reverted') return told.otherPath ? 'resolved' : 'reverted';
  const isUnmerged = workspace.roster
    .holdersOf(tree.repository.id, theirPath)
    .some((entry) => entry.machine === told.machine && !isLive(entry));
  if (told.left === 'worktree-removed') return isUnmerged ? 'removed-unmerged' : 'worktree-removed';
  if (told.left === 'set-aside') return isUnmerged ? 'left-unmerged' : 'set-aside';
  if (!stillMine) return 'no-longer-yours';
  if (!told.left && workspace.isOutOfSight(told.machine)) return undefined;
  if (workspace.roster.get(told.machine, told.holder)?.files.has(theirPath)) return 'resolved';
  if (isUnmerged) return 'ended-unmerged';
  return told.left === 'ended' ? 'ended' : 'let-go';
}

function whatLandingMeans(told: ToldOverlap, stillMine: boolean): ClearedReason {
  if (stillMine && told.otherPath) return 'number-landed';
  return stillMine && told.conflicted ? 'landed-in-conflict' : 'landed';
}

/** What is new or worse, and what has cleared, for someone who knows `known`. */
export function findNews(view: View, session: Session, known: Told['overlaps']): News {
  const current = overlapsOfSession(view, session);
  const news: News = { fresh: new Map(), cleared: new Map(), eased: new Map() };
  for (const [key, overlap] of current) {
    const told = known.get(key);
    if (told && overlap.grade.kind === 'apart' && compareKinds(told.kind, 'apart') < 0) {
      news.eased.set(key, { ...told, kind: 'apart' });
    }
    if (told && compareKinds(overlap.grade.kind, told.kind) >= 0) continue;
    if (overlap.grade === UNDECIDED || isMuted(view.mutesAt(overlap.tree.root), overlap)) continue;
    news.fresh.set(key, overlap);
  }
  for (const [key, told] of known) {
    const tree = current.has(key) ? undefined : view.treeAt(told.root);
    const reason = tree && whyCleared(view, session, tree, told);
    if (tree && reason) news.cleared.set(key, { tree, told, reason });
  }
  return news;
}

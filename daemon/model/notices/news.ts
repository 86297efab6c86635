/** Compares a session's overlaps with what it has been told. */
import { compareKinds } from '../../../shared/overlap-kinds.js';
import { startedFirst } from '../../../shared/overlaps.js';
import { isLive, type RosterEntry } from '../../../shared/roster.js';
import type { Core } from '../../core.js';
import { UNDECIDED } from '../../engine/grader.js';
import type { Tree } from '../../engine/trees.js';
import type { Workspace } from '../../team/workspace.js';
import { isMuted, type OwnOverlap, overlapsOfSession } from '../findings/own.js';
import { placeAt, type Session, type Told } from '../sessions/session.js';
import type { ClearedItem, ClearedReason, OverlapItem, Who } from './items.js';

export interface Fresh {
  key: string;
  tree: Tree;
  item: OverlapItem;
  told: Told;
}

export interface Cleared {
  key: string;
  tree: Tree;
  item: ClearedItem;
}

export interface News {
  fresh: Fresh[];
  cleared: Cleared[];
  /** What was told and has turned harmless. That is no news, but a turn for the worse will be. */
  eased: Map<string, Told>;
}

export function whoIs(workspace: Workspace, entry: RosterEntry): Who {
  const { member, machine } = workspace.whereabouts(entry.machine);
  const own = member === workspace.identity.member;
  return {
    key: entry.key,
    id: entry.info.id,
    member,
    own,
    machine: own && !workspace.isHere(entry.machine) ? machine : undefined,
    agent: entry.info.agent,
    branch: entry.info.branch,
    unmerged: !isLive(entry),
  };
}

function toFresh(key: string, overlap: OwnOverlap, now: number): Fresh {
  const { tree, mine, theirs, grade } = overlap;
  const { path } = mine.file;
  const otherPath = theirs.file.path === path ? undefined : theirs.file.path;
  const who = whoIs(tree.workspace, theirs.entry);
  const { kind } = grade;
  const item: OverlapItem = {
    kind,
    reason: grade.reason,
    path,
    otherPath,
    lines: grade.lines?.[0],
    who,
    // Finished work cannot give way.
    readerFirst: !who.unmerged && startedFirst(overlap),
    sinceLastEdit: now - theirs.file.editedAt,
    generated: tree.worktree.work?.files.get(path)?.generated ?? false,
  };
  const holder = { machine: theirs.entry.machine, holder: who.id, member: who.member };
  return { key, tree, item, told: { root: tree.root, path, otherPath, kind, ...holder } };
}

/** Undefined while the other side is out of sight: going offline clears nothing. */
function whyCleared(session: Session, tree: Tree, told: Told): ClearedReason | undefined {
  const { workspace } = tree;
  const theirPath = told.otherPath ?? told.path;
  const mine = workspace.ownEntry(placeAt(session, told.root)?.id ?? '');
  const stillMine = mine?.files.has(told.path) ?? false;
  // In one checkout a change leaves for both at once, and not by the other's doing.
  if (told.kind === 'same-checkout' && !stillMine && told.left !== 'landed')
    return 'no-longer-yours';
  if (told.left === 'landed') return whatLandingMeans(told, stillMine);
  if (told.left === 'reverted') return told.otherPath ? 'resolved' : 'reverted';
  const isUnmerged = workspace.roster
    .holdersOf(tree.repository.id, theirPath)
    .some((entry) => entry.machine === told.machine && !isLive(entry));
  if (told.left === 'set-aside') return isUnmerged ? 'left-unmerged' : 'set-aside';
  if (!stillMine) return 'no-longer-yours';
  if (!told.left && workspace.isOutOfSight(told.machine)) return undefined;
  if (workspace.roster.get(told.machine, told.holder)?.files.has(theirPath)) return 'resolved';
  if (isUnmerged) return 'ended-unmerged';
  return told.left === 'ended' ? 'ended' : 'let-go';
}

function whatLandingMeans({ otherPath, conflicted }: Told, stillMine: boolean): ClearedReason {
  if (stillMine && otherPath) return 'number-landed';
  return stillMine && conflicted ? 'landed-in-conflict' : 'landed';
}

/** What is new or worse, and what has cleared, for someone who knows `known`. */
export function findNews(
  core: Core,
  session: Session,
  known: ReadonlyMap<string, Told>,
  now: number,
): News {
  const current = overlapsOfSession(core, session);
  const fresh: Fresh[] = [];
  const eased = new Map<string, Told>();
  for (const [key, overlap] of current) {
    const told = known.get(key);
    if (told && overlap.grade.kind === 'apart' && compareKinds(told.kind, 'apart') < 0) {
      eased.set(key, { ...told, kind: 'apart' });
    }
    if (told && compareKinds(overlap.grade.kind, told.kind) >= 0) continue;
    if (overlap.grade === UNDECIDED) continue;
    if (isMuted(core.preferences.mutes(overlap.tree.root), overlap)) continue;
    fresh.push(toFresh(key, overlap, now));
  }
  const cleared: Cleared[] = [];
  for (const [key, told] of known) {
    const tree = current.has(key) ? undefined : core.trees.get(told.root);
    const reason = tree && whyCleared(session, tree, told);
    if (!tree || !reason) continue;
    const own = told.member === tree.workspace.identity.member;
    cleared.push({ key, tree, item: { path: told.path, member: told.member, own, reason } });
  }
  return { fresh, cleared, eased };
}

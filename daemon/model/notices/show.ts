/** Turns news and notices into items, through the door of the worktree that each is about. */
import { startedFirst } from '../../../shared/overlaps.js';
import { isLive, type RosterEntry } from '../../../shared/roster.js';
import type { Door } from '../../privacy/reader-door.js';
import type { Workspace } from '../../team/workspace.js';
import type { OwnOverlap } from '../findings/own.js';
import type { Pending, ToldOverlap } from '../told/told.js';
import type { Target, Tree } from '../tree.js';
import type { ClearedItem, NoticeItem, OverlapItem, Who } from './items.js';
import type { News } from './news.js';

export type Doors = (root: string) => Door;

export interface Fresh {
  key: string;
  tree: Tree;
  item: OverlapItem;
  told: ToldOverlap;
}

export interface Cleared {
  tree: Tree;
  item: ClearedItem;
}

export interface ShownNews extends Pick<News, 'eased'> {
  fresh: Fresh[];
  cleared: Cleared[];
  /** The keys of all that has cleared, including what may no longer be named. */
  clearedKeys: string[];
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

/** All that the doors have to be opened for. */
export function pathsIn({ fresh, cleared }: News, pending: readonly Pending[]): Target[] {
  const at = (root: string, paths: string[]): Target[] => paths.map((path) => ({ root, path }));
  return [
    ...[...fresh.values()].flatMap(({ tree, mine, theirs }) =>
      at(tree.root, [mine.file.path, theirs.file.path]),
    ),
    ...Array.from(cleared.values(), ({ told }) => told),
    ...pending.flatMap((notice) => ('root' in notice ? at(notice.root, namesIn(notice)) : [])),
  ];
}

function namesIn(notice: Extract<Pending, { root: string }>): string[] {
  return 'paths' in notice ? notice.paths : notice.patterns.concat(notice.witness ?? []);
}

function showOverlap(key: string, overlap: OwnOverlap, door: Door, now: number): Fresh[] {
  const { tree, mine, theirs, grade } = overlap;
  const [path, theirPath] = [door.show(mine.file.path), door.show(theirs.file.path)];
  if (!path || !theirPath) return [];
  const who = whoIs(tree.workspace, theirs.entry);
  const what = { kind: grade.kind, path, otherPath: theirPath === path ? undefined : theirPath };
  const item: OverlapItem = {
    ...what,
    reason: grade.reason,
    lines: grade.lines?.[0],
    who,
    // Finished work cannot give way.
    readerFirst: !who.unmerged && startedFirst(overlap),
    sinceLastEdit: now - theirs.file.editedAt,
    generated: tree.worktree.work?.files.get(path)?.generated ?? false,
  };
  const holder = { machine: theirs.entry.machine, holder: who.id, member: who.member };
  return [{ key, tree, item, told: { root: tree.root, ...what, ...holder } }];
}

export function showNews({ fresh, cleared, eased }: News, doors: Doors, now: number): ShownNews {
  // While the rules cannot be read, a file seems to have left and has not.
  const certain = [...cleared].filter(
    ([, { told }]) => doors(told.root).verdict(told.path) !== 'unknown',
  );
  return {
    fresh: [...fresh].flatMap(([key, overlap]) =>
      showOverlap(key, overlap, doors(overlap.tree.root), now),
    ),
    cleared: certain.flatMap(([, { tree, told, reason }]) => {
      const path = doors(tree.root).show(told.path);
      const own = told.member === tree.workspace.identity.member;
      return path ? [{ tree, item: { path, member: told.member, own, reason } }] : [];
    }),
    clearedKeys: certain.map(([key]) => key),
    eased,
  };
}

/** The notice without its hidden paths, `hidden` if nothing is left of it, or `unknown` for now. */
export function showPending(notice: Pending, doors: Doors): NoticeItem | 'hidden' | 'unknown' {
  if (notice.type === 'switched') return notice;
  const door = doors(notice.root);
  if (namesIn(notice).some((name) => door.verdict(name) === 'unknown')) return 'unknown';
  if ('paths' in notice) {
    const paths = notice.paths.flatMap((path) => door.show(path) ?? []);
    return paths.length > 0 ? { ...notice, paths } : 'hidden';
  }
  const patterns = notice.patterns.flatMap((pattern) => door.show(pattern) ?? []);
  return patterns.length > 0
    ? { ...notice, patterns, witness: door.show(notice.witness) }
    : 'hidden';
}

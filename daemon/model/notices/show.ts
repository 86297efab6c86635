/** Turns news and notices into items, through the door of the worktree that each is about. */

import { isLive, type RosterEntry } from '../../../shared/roster.js';
import type { Door } from '../../privacy/reader-door.js';
import type { Workspace } from '../../team/workspace.js';
import type { OwnOverlap } from '../findings/own.js';
import { isReaderFirst, pathsOf, present, readerIn } from '../findings/present.js';
import type { View } from '../model.js';
import type { Pending, ToldOverlap } from '../told/told.js';
import { type Target, type Tree, targetsIn } from '../tree.js';
import type { ClearedItem, NoticeItem, OverlapItem, Who } from './items.js';
import { asTold, type News } from './news.js';

export type Doors = (root: string) => Door;

export interface Fresh {
  key: string;
  tree: Tree;
  item: OverlapItem;
  told: ToldOverlap;
}

export interface Cleared {
  key: string;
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
  const { id, agent, branch } = entry.info;
  const source = isLive(entry) ? 'session' : 'unmerged';
  const elsewhere = own && !workspace.isHere(entry.machine) ? machine : undefined;
  return { key: entry.key, id, member, own, machine: elsewhere, agent, branch, source };
}

/** All that the doors have to be opened for. */
export function pathsIn({ fresh, cleared }: News, pending: readonly Pending[]): Target[] {
  return [
    ...[...fresh.values()].flatMap(({ tree, finding }) => targetsIn(tree, ...pathsOf(finding))),
    ...Array.from(cleared.values(), ({ told }) => told),
    ...pending.flatMap((notice) => ('root' in notice ? targetsIn(notice, ...namesIn(notice)) : [])),
  ];
}

function namesIn(notice: Extract<Pending, { root: string }>): string[] {
  if (notice.type === 'claim-lost') return notice.patterns.concat(notice.witness ?? []);
  return 'paths' in notice ? notice.paths : notice.patterns;
}

function whoIsOther({ tree: { workspace }, finding, mine, theirs }: OwnOverlap): Who {
  if (theirs) {
    const isSelf =
      workspace.isHere(theirs.entry.machine) &&
      theirs.entry.info.session === mine?.entry.info.session;
    const both = isSelf && mine ? [mine.entry.info, theirs.entry.info] : undefined;
    const worktrees: Who['worktrees'] = both?.map((info) => [info.worktree, info.branch]);
    return { ...whoIs(workspace, theirs.entry), worktrees };
  }
  const [ours, { work, source, member, branch }] = finding.sides;
  const own = source === 'unmerged' && member === workspace.identity.member;
  const upstream = work === ours.upstream;
  return { key: work, id: '', agent: '', member, own, branch, source, upstream };
}

function showOverlap(view: View, key: string, overlap: OwnOverlap, door: Door): Fresh[] {
  const { tree, finding, mine, theirs } = overlap;
  const shown = present(finding, readerIn(view, tree, door), { mine, theirs });
  if (!shown) return [];
  const readerFirst = isReaderFirst(finding, { mine, theirs });
  const sinceLastEdit = view.now - (theirs?.file.editedAt ?? finding.sides[1].changedAt);
  const places = view.sessions.get(mine?.entry.info.session ?? '')?.places ?? [];
  const worktree = places.length > 1 ? tree.root : undefined;
  const item = { ...shown, who: whoIsOther(overlap), readerFirst, sinceLastEdit, worktree };
  return [{ key, tree, item, told: asTold(overlap) }];
}

export function showNews({ fresh, cleared, eased }: News, doors: Doors, view: View): ShownNews {
  // While the rules cannot be read, a file seems to have left and has not.
  const isKnown = ({ root, path }: Target): boolean => doors(root).verdict(path) !== 'unknown';
  const certain = [...cleared].filter(([, { told }]) => isKnown(told));
  return {
    fresh: [...fresh].flatMap(([key, one]) => showOverlap(view, key, one, doors(one.tree.root))),
    cleared: certain.flatMap(([key, { tree, told, reason, stands, hasOthers }]) => {
      const { member, source, branch = null } = told;
      const path = doors(tree.root).show(told.path);
      const ref = source === 'pushed' || source === 'integration' ? { source, branch } : undefined;
      const own = !ref && member === tree.workspace.identity.member;
      return path && reason
        ? [{ key, tree, item: { path, member, own, ref, reason, stands, hasOthers } }]
        : [];
    }),
    clearedKeys: certain.map(([key]) => key).filter((key) => !eased.has(key)),
    eased,
  };
}

/** The notice without its hidden paths, `hidden` if nothing is left of it, or `unknown` for now. */
export function showPending(notice: Pending, doors: Doors): NoticeItem | 'hidden' | 'unknown' {
  if (!('root' in notice)) return notice;
  const door = doors(notice.root);
  if (namesIn(notice).some((name) => door.verdict(name) === 'unknown')) return 'unknown';
  if ('paths' in notice) {
    const paths = door.showAll(notice.paths);
    return paths.length > 0 ? { ...notice, paths } : 'hidden';
  }
  const patterns = door.showAll(notice.patterns);
  if (patterns.length === 0) return 'hidden';
  if (notice.type !== 'claim-lost') return { ...notice, patterns };
  return { ...notice, patterns, witness: door.show(notice.witness) };
}

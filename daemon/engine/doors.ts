/** Opens the reader's door under the rules of each path's worktree, and takes gaps through it. */

import { groupBy } from '../../shared/collections.js';
import type { Gap } from '../../shared/gaps.js';
import type { Problem } from '../../shared/status.js';
import { firstFew, quoted } from '../../shared/text.js';
import type { View } from '../model/model.js';
import type { Doors } from '../model/notices/show.js';
import type { Target, Tree } from '../model/tree.js';
import { CLOSED_DOOR, type Door, openDoor } from '../privacy/reader-door.js';

export function doorOf(tree: Tree | undefined, paths: Iterable<string | undefined>): Promise<Door> {
  return openDoor(tree?.worktree.privacy, paths);
}

export async function openDoors(view: View, names: Target[]): Promise<Doors> {
  const doors = new Map<string, Door>();
  for (const [root, inTree] of groupBy(names, (name) => name.root)) {
    const paths = inTree.map(({ path }) => path);
    doors.set(root, await doorOf(view.treeAt(root), paths));
  }
  return (root) => doors.get(root) ?? CLOSED_DOOR;
}

/** Gaps that read the same are one problem. Their paths go through the door of `tree`. */
export async function problemsOf(tree: Tree | undefined, gaps: Gap[]): Promise<Problem[]> {
  const named = gaps.flatMap(({ paths = [] }) => paths);
  const door = await doorOf(tree, named);
  return [...groupBy(gaps, ({ message }) => message).values()].map((alike) => {
    const [{ message, fix }] = alike;
    const all = [...new Set(alike.flatMap((gap) => gap.paths ?? []))].sort();
    if (all.length === 0) return { message, fix };
    const paths = door.showAll(all);
    const ignored = all.length > paths.length && `${all.length - paths.length} that you ignore`;
    const files = [firstFew(paths, quoted), ignored].filter(Boolean).join(', ');
    return { message: `${message} Files: ${files}.`, fix, paths };
  });
}

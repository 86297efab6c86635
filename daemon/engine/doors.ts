/** Opens the reader's door under the rules of the worktree that each path is in. */

import { groupBy } from '../../shared/collections.js';
import type { View } from '../model/model.js';
import type { Doors } from '../model/notices/show.js';
import type { Target, Tree } from '../model/tree.js';
import type { Door } from '../privacy/reader-door.js';
import { CLOSED_DOOR, openDoor } from '../privacy/reader-door.js';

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

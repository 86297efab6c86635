/** Gaps, and findings that may not be named, as a reader gets them. */

import { groupBy } from '../../shared/collections.js';
import type { Gap } from '../../shared/gaps.js';
import type { ShownPath } from '../../shared/paths.js';
import type { Problem } from '../../shared/status.js';
import { quoted } from '../../shared/text.js';
import type { Tree } from '../model/tree.js';
import { openDoor } from '../privacy/reader-door.js';

const MOST_NAMED = 3;

function listFiles(shown: ShownPath[], hidden: number): string {
  const more = shown.length - MOST_NAMED;
  const names = shown.slice(0, MOST_NAMED).map((path) => quoted(path));
  return [...names, more > 0 && `${more} more`, hidden > 0 && `${hidden} that you ignore`]
    .filter(Boolean)
    .join(', ');
}

/** Gaps that read the same are one problem. Their paths go through the door of `tree`. */
export async function problemsOf(tree: Tree | undefined, gaps: Gap[]): Promise<Problem[]> {
  const door = await openDoor(
    tree?.worktree.privacy,
    gaps.flatMap(({ paths = [] }) => paths),
  );
  return Array.from(
    groupBy(gaps, ({ message }) => message),
    ([message, alike]): Problem => {
      const { fix } = alike[0] as Gap;
      const paths = [...new Set(alike.flatMap((gap) => gap.paths ?? []))].sort();
      if (paths.length === 0) return { message, fix };
      const shown = paths.flatMap((path) => door.show(path) ?? []);
      return {
        message: `${message} Files: ${listFiles(shown, paths.length - shown.length)}.`,
        fix,
        paths: shown,
      };
    },
  );
}

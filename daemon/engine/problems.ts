/** Gaps, and findings that may not be named, as a reader gets them. */

import { groupBy } from '../../shared/collections.js';
import type { Gap } from '../../shared/gaps.js';
import type { ShownPath } from '../../shared/paths.js';
import type { Problem } from '../../shared/status.js';
import { quoted } from '../../shared/text.js';
import type { Tree } from '../model/tree.js';
import { doorOf } from './doors.js';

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
  const named = gaps.flatMap(({ paths = [] }) => paths);
  const door = await doorOf(tree, named);
  return [...groupBy(gaps, ({ message }) => message).values()].map((alike) => {
    const [{ message, fix }] = alike;
    const all = [...new Set(alike.flatMap((gap) => gap.paths ?? []))].sort();
    if (all.length === 0) return { message, fix };
    const paths = door.showAll(all);
    const files = listFiles(paths, all.length - paths.length);
    return { message: `${message} Files: ${files}.`, fix, paths };
  });
}

/** How the page refers to a finding and to its sides. */
import type { LineSpan } from '../../../shared/overlap-kinds.js';
import type { Listed } from '../../../shared/status-rows.js';

/** Names it in a link. Unlike `id`, it tells apart the sessions of one checkout. */
export function keyOf({ id, path, sides }: Listed): string {
  if (id === undefined) return path;
  const sessions = sides.flatMap(({ session }) => session ?? []);
  return [id, ...sessions.sort()].join('~');
}

/** A link still opens its finding after a session has ended, or a new one has taken the work up. */
export function findByKey(findings: Listed[], key: string): Listed | undefined {
  const [id] = key.split('~');
  return findings.find((each) => keyOf(each) === key) ?? findings.find((each) => each.id === id);
}

/** The file that one side changed. */
export function pathOn(
  { path, otherPath }: Pick<Listed, 'path' | 'otherPath'>,
  side: number,
): string {
  return side === 1 ? (otherPath ?? path) : path;
}

export function spansOn({ lines, otherLines }: Listed, side: number): LineSpan[] {
  return [lines, otherLines][side] ?? [];
}

/** The side in the page's worktree, or else any on this machine, or else -1. */
export function nearSide({ sides }: Listed): number {
  const here = sides.findIndex((side) => side.here);
  return here >= 0 ? here : sides.findIndex(({ checkout }) => checkout !== undefined);
}

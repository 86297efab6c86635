/** Keeps what a session knows, or is about to hear, true after its worktree has changed. */
import type { Pending, Told } from './told.js';

/** A loss that was not yet told never is, and one that was is taken back. */
export function afterReturn(pending: Told['pending'], root: string, paths: string[]): Pending[] {
  const back = new Set(paths);
  const heard = new Set(paths);
  const kept = pending.flatMap((notice): Pending[] => {
    if (notice.type !== 'vanished' || notice.root !== root) return [notice];
    for (const path of notice.paths) heard.delete(path);
    const missing = notice.paths.filter((path) => !back.has(path));
    if (missing.length === notice.paths.length) return [notice];
    return missing.length > 0 ? [{ ...notice, paths: missing }] : [];
  });
  return heard.size > 0 ? [...kept, { type: 'returned', root, paths: [...heard] }] : kept;
}

export function relocated(told: Told, { from, to }: { from: string; to: string }): Told {
  const moved = <T extends object>(one: T): T =>
    'root' in one && one.root === from ? { ...one, root: to } : one;
  return {
    ...told,
    overlaps: new Map(Array.from(told.overlaps, ([key, overlap]) => [key, moved(overlap)])),
    pending: told.pending.map(moved),
  };
}

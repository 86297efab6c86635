/** A piece of work: changes that have not landed, wherever they are known from. */
import type { Change, SharedDetails } from './presence.js';

export type Source = 'session' | 'unmerged' | 'pushed' | 'integration';

export interface WorkFile {
  path: string;
  /** Absent where its owner shares no lines. Its hashes are salted. */
  change?: Change | undefined;
  /** What the integration branch has renamed the file to since this work's base. */
  laterPath?: string | undefined;
}

/** A whole branch or worktree, whoever holds its files. It is replaced, and never changed. */
export interface Work {
  /** The commit that the changes are measured from. */
  base: string | undefined;
  files: ReadonlyMap<string, WorkFile>;
  /** From a teammate whose base this clone may lack. */
  bridges?: SharedDetails['bridges'];
}

export function workOf(
  base: string | undefined,
  changes: Iterable<readonly [string, Change]>,
  salted: (change: Change) => Change,
): Work {
  const files = new Map<string, WorkFile>();
  for (const [path, change] of changes) files.set(path, { path, change: salted(change) });
  return { base, files };
}

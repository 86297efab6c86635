/** A piece of work: changes that have not landed, wherever they are known from. */

import type { Change, SharedDetails } from './presence.js';

export type Source = 'session' | 'unmerged' | 'pushed' | 'integration';

export interface WorkFile {
  path: string;
  /** Absent where its owner shares no lines. */
  change?: Change | undefined;
  /** What the integration branch has renamed the file to since this work's base. */
  laterPath?: string | undefined;
  /** A file of this machine's that its worktree's rules hide. It is compared, and never named. */
  hidden?: true;
}

/** A whole branch or worktree, whoever holds its files. It is replaced, and never changed. */
export interface Work {
  /** The commit that the changes are measured from. */
  base: string | undefined;
  files: ReadonlyMap<string, WorkFile>;
  /** From a teammate whose base this clone may lack. */
  baseDiffs?: SharedDetails['baseDiffs'];
}

export function workOf(
  base: string | undefined,
  changes: Iterable<readonly [string, Change]>,
  isHidden: (path: string) => boolean = () => false,
): Work {
  const files = new Map<string, WorkFile>();
  for (const [path, change] of changes)
    files.set(path, { path, change, ...(isHidden(path) && { hidden: true }) });
  return { base, files };
}

/** Its path, and what any of its versions or the integration branch has renamed it to. */
export function namesOf({ path, laterPath, change }: WorkFile): string[] {
  const newNames = allVersions(change).flatMap((one) => one.renamedTo?.path ?? []);
  return [path, ...newNames].concat(laterPath ?? []);
}

/** The same work with other files. */
export function workWith(work: Work, files: Iterable<WorkFile>): Work {
  return { ...work, files: new Map(Array.from(files, (file) => [file.path, file])) };
}

/** A change as the disk has it, and then as it is staged and committed where that differs. */
export function allVersions(change: Change | undefined): Change[] {
  return change ? [change, ...(change.earlier ?? [])] : [];
}

/** The files that may differ from the base, and what git already knows of each. */

import { LIMITS } from '../../../shared/limits.js';
import { directoriesAbove, foldPath } from '../../../shared/paths.js';
import type { TreeChange } from '../../git/commits.js';
import type { Entry } from '../../git/objects.js';
import type { DirtyFile } from '../../git/status.js';
import { isLeftover } from '../names.js';

export interface Candidate {
  base: Entry | undefined;
  head: Entry | undefined;
  state: DirtyFile['state'] | 'clean';
  /** For a clean or staged file: what is on the disk, or would be outside a sparse checkout. */
  stored: Entry | undefined;
  /** What a commit would take. */
  index: Entry | undefined;
}

export type Candidates = Map<string, Candidate>;

/** Whether a path is one that a scan looks at. */
export type Scope = (path: string) => boolean;

export const EVERYTHING: Scope = () => true;

export function atOrUnder(paths: string[], ignoreCase = false): Scope {
  const spell = (path: string): string => (ignoreCase ? foldPath(path) : path);
  const roots = new Set(paths.map(spell));
  return (path) => [path, ...directoriesAbove(path)].some((one) => one && roots.has(spell(one)));
}

/**
 * At the limit, uncommitted changes to tracked files are kept first and untracked files last.
 * A file that is `known` stays, since leaving it out would look like a revert.
 */
export function candidatesOf(
  dirty: ReadonlyMap<string, DirtyFile>,
  committed: ReadonlyMap<string, TreeChange>,
  scope: Scope,
  known: ReadonlyMap<string, unknown>,
): Candidates {
  const candidates: Candidates = new Map();
  const add = (path: string, { head, state, index }: Omit<Candidate, 'base' | 'stored'>): void => {
    const isPastLimit = candidates.size >= LIMITS.filesPerMachine && !known.has(path);
    if (isPastLimit || !scope(path)) return;
    const base = (committed.get(path) ?? { before: head }).before;
    const toCommit = state === 'unmerged' ? head : index;
    candidates.set(path, { base, head, state, stored: index, index: toCommit });
  };
  for (const [path, file] of dirty) if (file.state !== 'untracked') add(path, file);
  for (const [path, { after }] of committed) {
    if (!dirty.has(path)) add(path, { head: after, state: 'clean', index: after });
  }
  for (const [path, file] of dirty)
    if (file.state === 'untracked' && !isLeftover(path)) add(path, file);
  return candidates;
}

export function isStored({ state }: Candidate): boolean {
  return state === 'clean' || state === 'staged';
}

import { isDeepStrictEqual } from 'node:util';
import type { Change, Lineage } from '../../shared/presence.js';
import { withoutHiddenNames } from './renames.js';

/** A change that has not landed. The same object stands for as long as the change is the same. */
export interface UnlandedFile {
  /** Its hashes are not yet salted. */
  change: Change;
  /** When the file last changed, as far as that is known. */
  modifiedAt: number;
  /** A lockfile, or marked `linguist-generated`. */
  generated: boolean;
}

/** Unlanded work on one branch. Ignored paths are never in it, and paths are in NFC. */
export interface BranchWork {
  branch: string | null;
  baseCommit: string | undefined;
  files: ReadonlyMap<string, UnlandedFile>;
  /** Changes since the base that have landed by their content, as in a squash merge. */
  landed?: ReadonlyMap<string, Change>;
  /** Absent before the first commit. */
  lineage?: Lineage | undefined;
  /** How many files of a ref were left out at the limit. */
  truncated?: number | undefined;
}

function hasSameValues<Value>(
  a: ReadonlyMap<string, Value> = new Map(),
  b: ReadonlyMap<string, Value> = new Map(),
): boolean {
  if (a.size !== b.size) return false;
  for (const [key, value] of a) if (b.get(key) !== value) return false;
  return true;
}

export function isSameWork(a: BranchWork, b: BranchWork | undefined): boolean {
  if (a.branch !== b?.branch || a.baseCommit !== b.baseCommit) return false;
  if (!isDeepStrictEqual(a.lineage, b.lineage)) return false;
  return hasSameValues(a.files, b.files) && hasSameValues(a.landed, b.landed);
}

/** The work without the `hidden` paths, which not even a rename then names. */
export function withoutPaths(work: BranchWork, hidden: ReadonlySet<string>): BranchWork {
  if (hidden.size === 0) return work;
  const files = new Map<string, UnlandedFile>();
  for (const [path, file] of work.files) {
    const change = withoutHiddenNames(file.change, hidden);
    if (!hidden.has(path)) files.set(path, change === file.change ? file : { ...file, change });
  }
  return { ...work, files };
}

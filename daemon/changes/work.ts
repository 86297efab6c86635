import type { Change } from '../../shared/presence.js';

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
}

export function isSameWork(a: BranchWork, b: BranchWork | undefined): boolean {
  if (a.branch !== b?.branch || a.baseCommit !== b.baseCommit || a.files.size !== b.files.size)
    return false;
  for (const [path, file] of a.files) if (b.files.get(path) !== file) return false;
  return true;
}

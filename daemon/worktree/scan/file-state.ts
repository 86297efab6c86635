import type { Change } from '../../../shared/presence.js';
import { isSameEntry } from '../../git/objects.js';
import type { DiskEntry } from '../../work/snapshot.js';
import type { UnlandedFile } from '../../work/work.js';
import type { Candidate } from './candidates.js';

/** What a file on the disk is. */
export interface Measurement {
  /** Of the file when it was read. Empty where a later write could leave the stamp the same. */
  stamp: string;
  /** Identifies the bytes on the disk. Empty where there is no file. */
  raw: string;
  /** The file as git would store it. */
  entry?: DiskEntry;
  /** `entry` is git's word, and the disk differed. The file may have been written just after. */
  onTrust?: true;

  /** The file's ctime or, for a file that is gone, its folder's. */
  changedAt: number;
}

/** A file that may differ from the base, as the last scan of it found it. */
export interface DiskFile extends Measurement {
  candidate: Candidate;
  /** The id of the attributes under which it was read. */
  attributes: string;
}

export type DiskFiles = ReadonlyMap<string, DiskFile>;

/** A file that no rule hides, with what the work makes of it. Edits are told from two of these. */
export interface FileState extends Measurement {
  /** Absent when the file equals its base. */
  change?: Change;
  /** The content is HEAD's. */
  committed: boolean;
  /** Present while the change has not landed. */
  unlanded?: UnlandedFile;
}

export type FileStates = ReadonlyMap<string, FileState>;

export function hasNewContent(before: Measurement | undefined, now: Measurement): boolean {
  if (!before) return true;
  // New bytes can be the same to git, as after a change of line ends, and the other way round.
  const mayDiffer = before.raw !== now.raw || before.onTrust === true;
  return mayDiffer && !isSameEntry(before.entry, now.entry);
}

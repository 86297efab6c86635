import type { Change } from '../../../shared/presence.js';
import { type Entry, isSameEntry } from '../../git/objects.js';
import type { UnlandedFile } from '../types.js';

/** What a file on the disk is, beside its base. */
export interface Measurement {
  /** Of the file when it was read. Empty where a later write could leave the stamp the same. */
  stamp: string;
  /** Identifies the bytes on the disk. Empty where there is no file. */
  raw: string;
  /** The file as git would store it. */
  entry?: Entry;
  /** `entry` is git's word, and the disk differed. The file may have been written just after. */
  onTrust?: true;
  /** All that `change` depends on besides the content. */
  premises: string;
  /** Absent when the file equals its base. */
  change?: Change;
  /** The file's ctime or, for a file that is gone, its folder's. */
  changedAt: number;
  generated: boolean;
}

/** What is known of a file that differs, or might, from its base. */
export interface FileState extends Measurement {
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

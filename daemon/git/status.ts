import type { Checkout } from './checkout.js';
import { readConfig } from './config.js';
import { type Entry, entryOf } from './objects.js';
import { gitFields, indexOf, narrowedTo } from './run.js';

export interface DirtyFile {
  head: Entry | undefined;
  /** `staged`: the file on the disk is the one in the index. `unstaged`: it is not. */
  state: 'staged' | 'unstaged' | 'unmerged' | 'untracked';
  index: Entry | undefined;
}

export interface GitStatus {
  /** Undefined before the first commit. */
  head: string | undefined;
  branch: string | null;
  dirty: Map<string, DirtyFile>;
}

const STATUS = [
  'status',
  '--porcelain=v2',
  '-z',
  '--branch',
  '--no-ahead-behind',
  '--untracked-files=all',
  '--no-renames',
  '--ignore-submodules=all',
];

const UNTRACKED: DirtyFile = { head: undefined, index: undefined, state: 'untracked' };

/** Of the whole worktree, or of what is at and under `paths`. */
export async function readStatus(
  checkout: Checkout,
  paths: string[] = [],
  index: string = indexOf(checkout),
): Promise<GitStatus> {
  const { withoutFilters, ignoreCase } = await readConfig(checkout);
  const args = [...STATUS, ...narrowedTo(paths, ignoreCase)];
  return parseStatus(await gitFields(checkout, args, { config: withoutFilters, index }));
}

export function parseStatus(records: string[]): GitStatus {
  const status: GitStatus = { head: undefined, branch: null, dirty: new Map() };
  for (const record of records) {
    if (record.startsWith('? ')) {
      const path = record.slice(2);
      // A name that ends in a slash is a repository nested in this one.
      if (path.endsWith('/')) continue;
      // After `git rm --cached` a file is listed twice: as deleted, then as untracked.
      const deleted = status.dirty.get(path);
      status.dirty.set(path, deleted ? { ...deleted, state: 'unstaged' } : UNTRACKED);
      continue;
    }
    const words = record.split(' ');
    if (words[0] === '#') readHeader(status, words);
    else if (words[0] === '1') status.dirty.set(words.slice(8).join(' '), changedFile(words));
    else if (words[0] === 'u') status.dirty.set(words.slice(10).join(' '), unmergedFile(words));
  }
  return status;
}

function readHeader(status: GitStatus, [, key, value]: string[]): void {
  if (key === 'branch.oid' && value !== '(initial)') status.head = value;
  if (key === 'branch.head' && value !== '(detached)') status.branch = value ?? null;
}

function changedFile([
  ,
  letters,
  ,
  headMode,
  indexMode,
  ,
  headBlob,
  indexBlob,
]: string[]): DirtyFile {
  return {
    head: entryOf(headMode, headBlob),
    index: entryOf(indexMode, indexBlob),
    state: letters?.endsWith('.') ? 'staged' : 'unstaged',
  };
}

function unmergedFile([, , , , ourMode, , , , ourBlob]: string[]): DirtyFile {
  return { head: entryOf(ourMode, ourBlob), index: undefined, state: 'unmerged' };
}

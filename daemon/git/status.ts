import { join } from 'node:path';
import { readConfig, withoutFilters } from './config.js';
import { type Checkout, checkoutAt } from './locate.js';
import { type Entry, entryOf, MODES } from './objects.js';
import { gitFields, gitLines, indexOf, narrowedTo } from './run.js';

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
  '--ignore-submodules=dirty',
];

const UNTRACKED: DirtyFile = { head: undefined, index: undefined, state: 'untracked' };

/** Of the whole worktree, or of what is at and under `paths`. */
export async function readStatus(
  checkout: Checkout,
  paths: string[] = [],
  index: string = indexOf(checkout),
): Promise<GitStatus> {
  const config = await readConfig(checkout);
  const args = [...STATUS, ...narrowedTo(paths, config.ignoreCase)];
  const fields = await gitFields(checkout, args, { config: withoutFilters(config), index });
  const status = parseStatus(fields);
  for (const [path, file] of status.dirty) {
    if (file.state !== 'unstaged' || file.index?.mode !== MODES.submodule) continue;
    const index = await submoduleAt(checkout, path);
    if (index) status.dirty.set(path, { ...file, state: 'staged', index });
  }
  return status;
}

/** What `git add` would store for a submodule, whose commit git status does not give. */
async function submoduleAt({ root }: Checkout, path: string): Promise<Entry | undefined> {
  const submodule = checkoutAt(join(root, path));
  if (!submodule) return undefined;
  const args = ['rev-parse', '--verify', '--quiet', 'HEAD'];
  const [commit] = await gitLines(submodule, args, { answers: [1] });
  return entryOf(MODES.submodule, commit);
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

function changedFile(words: string[]): DirtyFile {
  const [, letters, , headMode, indexMode, , headBlob, indexBlob] = words;
  const state = letters?.endsWith('.') ? 'staged' : 'unstaged';
  return { head: entryOf(headMode, headBlob), index: entryOf(indexMode, indexBlob), state };
}

function unmergedFile([, , , , ourMode, , , , ourBlob]: string[]): DirtyFile {
  return { head: entryOf(ourMode, ourBlob), index: undefined, state: 'unmerged' };
}

/** What trees and commits hold, and how they differ. */

import { SECOND } from '../../shared/timing.js';
import { readConfig } from './config.js';
import { type Entries, type Entry, entryOf, isSameEntry } from './objects.js';
import { type GitPlace, gitFields, gitLines, inRecords, narrowedTo, runGit } from './run.js';
import type { ObjectStore } from './store.js';

export interface TreeChange {
  before: Entry | undefined;
  after: Entry | undefined;
}

export type TreeChanges = ReadonlyMap<string, TreeChange>;

export interface Commit {
  id: string;
  time: number;
  parents: string[];
  subject: string;
  changes: Map<string, TreeChange>;
}

const MAX_COMMITS = 1_000;
const RAW = ['-z', '--raw', '--no-abbrev', '--no-renames', '--ignore-submodules=none'];

/** From one commit or tree to another. `between` are the commits on the way, newest first. */
export function diffTrees(
  store: ObjectStore,
  from: string,
  to: string,
  between: Commit[] = [],
): Promise<TreeChanges> {
  return store.cache.load(`trees ${from} ${to}`, async () => {
    const sum = from === to ? new Map() : sumOf(between, from);
    if (sum) return sum;
    const fields = await gitFields(store, ['diff-tree', '-r', ...RAW, from, to, '--']);
    return parseCommits(['0 0', ...fields])[0]?.changes ?? new Map();
  });
}

/** The newest commits of `selection`, newest first. */
export async function readCommits(store: ObjectStore, selection: string[]): Promise<Commit[]> {
  const options = [...RAW, '--root', '--format=%H %ct %P%n%s', `--max-count=${MAX_COMMITS}`];
  return parseCommits(await gitFields(store, ['log', ...options, ...selection, '--']));
}

/** What `commits` come to, if they lead from `base` without a merge. That spares asking git. */
function sumOf(commits: Commit[], base: string): TreeChanges | undefined {
  const isLine = commits.every(({ parents }, at) => `${parents}` === (commits[at + 1]?.id ?? base));
  if (!isLine || commits.length === 0) return undefined;
  const sum = new Map<string, TreeChange>();
  for (const [path, change] of commits.flatMap(({ changes }) => [...changes]))
    sum.set(path, { before: change.before, after: (sum.get(path) ?? change).after });
  return new Map([...sum].filter(([, { before, after }]) => !isSameEntry(before, after)));
}

export function parseCommits(fields: string[]): Commit[] {
  const commits: Commit[] = [];
  for (let index = 0; index < fields.length; index++) {
    const [line = '', subject = ''] = fields[index]?.trim().split('\n') ?? [];
    const [first = '', second, ...ids] = line.trim().split(' ');
    if (!first.startsWith(':')) {
      const time = Number(second) * SECOND;
      if (first) commits.push({ id: first, time, parents: ids, subject, changes: new Map() });
      continue;
    }
    const path = fields[++index] ?? '';
    const [before, after] = [entryOf(first.slice(1), ids[0]), entryOf(second, ids[1])];
    if (before || after) commits.at(-1)?.changes.set(path, { before, after });
  }
  return commits;
}

/** The files that `tree` has at `paths`. */
export function entriesAt(store: ObjectStore, tree: string, paths: string[]): Promise<Entries> {
  return store.cache.loadEach(`entry ${tree}`, paths, async (unknown) => {
    const entries: Entries = new Map();
    for (const field of await gitFields(store, [
      'ls-tree',
      '-r',
      '-z',
      tree,
      ...narrowedTo(unknown),
    ])) {
      const tab = field.indexOf('\t');
      const [mode, , blob] = field.slice(0, tab).split(' ');
      entries.set(field.slice(tab + 1), entryOf(mode, blob));
    }
    return entries;
  });
}

/** Every file of `tree` `under` those directories, and perhaps others. */
export function listFiles(store: ObjectStore, tree: string, under: string[]): Promise<string[]> {
  return gitFields(store, ['ls-tree', '-r', '-z', '--name-only', tree, ...narrowedTo(under)]);
}

/** What is directly in a directory of `tree`. The root is the empty string. */
export function listDirectory(store: ObjectStore, tree: string, path: string): Promise<string[]> {
  const paths = path === '' ? [] : [`${path}/`];
  return gitFields(store, ['ls-tree', '-z', '--name-only', tree, ...narrowedTo(paths)]);
}

/** In bytes, for those of `ids` that are blobs of this clone. */
export async function blobSizes(
  store: ObjectStore,
  ids: (string | undefined)[],
): Promise<Map<string, number>> {
  const input = ids.map((id) => (id ? `${id}\n` : '')).join('');
  if (input === '') return new Map();
  const lines = await gitLines(store, ['cat-file', '--batch-check'], { input });
  const blobs = lines.map((line) => line.split(' ')).filter(([, type]) => type === 'blob');
  return new Map(blobs.map(([id = '', , size]) => [id, Number(size)]));
}

export async function hasCommit(store: ObjectStore, commit: string): Promise<boolean> {
  const args = ['rev-parse', '--verify', '--quiet', `${commit}^{commit}`];
  return (await runGit(store, args, { answers: [1] })).code === 0;
}

/** From old names to new, as a merge finds them. It never takes an empty file for renamed. */
export async function renamedBetween(
  store: ObjectStore,
  trees: string[],
  exactOnly: boolean,
): Promise<Map<string, string>> {
  const { renameLimit } = (await readConfig(store.checkout)).merge;
  const similarity = exactOnly ? '--find-renames=100%' : '--find-renames';
  const options = ['-r', '-z', '--name-status', '--no-rename-empty', '--diff-filter=R'];
  const args = ['diff-tree', ...options, similarity, `-l${renameLimit}`, ...trees];
  return new Map(
    inRecords(await gitFields(store, args), 3).map(([, from = '', to = '']) => [from, to]),
  );
}

/** Who made a commit. A rebase or a cherry-pick keeps its `mark`. */
export interface Signed {
  id: string;
  author: string;
  committer: string;
  /** Its author, their time and its subject. */
  mark: string;
}

/** The newest commits of `selection` that are no merges, newest first. */
export async function readSigned(place: GitPlace, selection: string[]): Promise<Signed[]> {
  const options = [
    '-z',
    '--no-merges',
    '--no-show-signature',
    '--format=%H%x00%an %ae%x00%cn %ce%x00%at %s',
    `--max-count=${MAX_COMMITS}`,
  ];
  const fields = await gitFields(place, [
    'log',
    ...options,
    '--ignore-missing',
    ...selection,
    '--',
  ]);
  return inRecords(fields, 4).map(([id = '', author = '', committer = '', rest]) => {
    return { id, author, committer, mark: `${author} ${rest}` };
  });
}

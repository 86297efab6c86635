/** What trees and commits hold, and how they differ. */
import { SECOND } from '../../shared/timing.js';
import type { Checkout } from './checkout.js';
import { type Entry, entryOf } from './objects.js';
import { gitFields, gitLines, narrowedTo } from './run.js';

export interface TreeChange {
  before: Entry | undefined;
  after: Entry | undefined;
}

export interface Commit {
  id: string;
  time: number;
  changes: Map<string, TreeChange>;
}

/** As in a merge, an empty file is never taken for renamed. */
export const RENAME_OPTIONS = [
  '-z',
  '--name-status',
  '--find-renames',
  '--no-rename-empty',
  '--diff-filter=R',
];

const MAX_COMMITS = 1_000;
const RAW = ['-z', '--raw', '--no-abbrev', '--no-renames', '--ignore-submodules=none'];

/** `git log` obeys settings that are meant for a reader, and one of them runs gpg. */
export const PLAIN_LOG = [
  'log',
  '--no-show-signature',
  '--no-notes',
  '--no-color',
  '--no-decorate',
];

export async function diffTrees(
  checkout: Checkout,
  from: string,
  to: string,
): Promise<Map<string, TreeChange>> {
  if (from === to) return new Map();
  const fields = await gitFields(checkout, ['diff-tree', '-r', ...RAW, from, to, '--']);
  return parseCommits(['0 0', ...fields])[0]?.changes ?? new Map();
}

/** The newest commits of `selection`, newest first. */
export async function readCommits(checkout: Checkout, selection: string[]): Promise<Commit[]> {
  const options = [...RAW, '--root', '--format=%H %ct', `--max-count=${MAX_COMMITS}`];
  return parseCommits(await gitFields(checkout, [...PLAIN_LOG, ...options, ...selection, '--']));
}

export function parseCommits(fields: string[]): Commit[] {
  const commits: Commit[] = [];
  for (let index = 0; index < fields.length; index++) {
    const [first = '', second, beforeBlob, afterBlob] = fields[index]?.trimStart().split(' ') ?? [];
    if (!first.startsWith(':')) {
      if (first) commits.push({ id: first, time: Number(second) * SECOND, changes: new Map() });
      continue;
    }
    const path = fields[++index] ?? '';
    const change = {
      before: entryOf(first.slice(1), beforeBlob),
      after: entryOf(second, afterBlob),
    };
    if (change.before || change.after) commits.at(-1)?.changes.set(path, change);
  }
  return commits;
}

/** The files that `tree` has at `paths`. */
export async function readEntries(
  checkout: Checkout,
  tree: string,
  paths: string[],
): Promise<Map<string, Entry | undefined>> {
  const entries = new Map<string, Entry | undefined>(paths.map((path) => [path, undefined]));
  if (paths.length === 0) return entries;
  for (const field of await gitFields(checkout, [
    'ls-tree',
    '-r',
    '-z',
    tree,
    ...narrowedTo(paths),
  ])) {
    const tab = field.indexOf('\t');
    const [mode, , blob] = field.slice(0, tab).split(' ');
    const path = field.slice(tab + 1);
    if (entries.has(path)) entries.set(path, entryOf(mode, blob));
  }
  return entries;
}

/** Every file of `tree` under `directories`, and perhaps others. */
export function listFiles(
  checkout: Checkout,
  tree: string,
  directories: string[],
): Promise<string[]> {
  return gitFields(checkout, [
    'ls-tree',
    '-r',
    '-z',
    '--name-only',
    tree,
    ...narrowedTo(directories),
  ]);
}

/** What is directly in a directory of `tree`. The root is the empty string. */
export function listDirectory(
  checkout: Checkout,
  tree: string,
  directory: string,
): Promise<string[]> {
  const paths = directory === '' ? [] : [`${directory}/`];
  return gitFields(checkout, ['ls-tree', '-z', '--name-only', tree, ...narrowedTo(paths)]);
}

/** In bytes, for those of `ids` that are blobs of this clone. */
export async function blobSizes(checkout: Checkout, ids: string[]): Promise<Map<string, number>> {
  const ask = (asked: Iterable<string>): Promise<string[]> =>
    gitLines(checkout, ['cat-file', '--batch-check'], { input: `${[...asked].join('\n')}\n` });
  if (ids.length === 0) return new Map();
  // In a partial clone, git may stop at an object that it would have to fetch.
  const lines = await ask(ids).catch(async () => ask(await presentObjects(checkout, ids)));
  const objects = lines.map((line) => line.split(' '));
  return new Map(
    objects.flatMap(([id = '', type, size]) => (type === 'blob' ? [[id, Number(size)]] : [])),
  );
}

/** Those of `ids` that this clone has. */
export async function presentObjects(checkout: Checkout, ids: string[]): Promise<Set<string>> {
  const options = [
    '--objects',
    '--no-walk',
    '--filter=tree:0',
    '--missing=allow-any',
    '--ignore-missing',
  ];
  const input = ids.map((id) => `${id}\n`).join('');
  const lines = await gitLines(checkout, ['rev-list', ...options, '--stdin'], { input });
  return new Set(lines.map((line) => line.trim()));
}

/** From old names to new, as git finds them. None where a partial clone lacks a blob. */
export async function renamedBetween(
  checkout: Checkout,
  from: string,
  to: string,
): Promise<Map<string, string>> {
  const args = ['diff-tree', '-r', ...RENAME_OPTIONS, from, to];
  return renamesIn(await gitFields(checkout, args, { answers: [128] }));
}

/** Of the output of a diff with `RENAME_OPTIONS`. */
export function renamesIn(fields: string[]): Map<string, string> {
  const renames = new Map<string, string>();
  for (let index = 0; index + 2 < fields.length; index += 3) {
    renames.set(fields[index + 1] ?? '', fields[index + 2] ?? '');
  }
  return renames;
}

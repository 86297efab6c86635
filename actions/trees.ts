/** Merges, differences and commits, made off to the side. */

import { rmSync } from 'node:fs';
import { ensure } from '../shared/collections.js';
import { RuniError } from '../shared/errors.js';
import { asInput, type Git, gitText, type RawPath, rawFields } from './git.js';

export interface Entry {
  mode: string;
  blob: string;
}

export const SUBMODULE = '160000';

export interface Conflict {
  /** git's words for it, such as `contents`. */
  reasons: Set<string>;
  /** The base, the first side and the second. */
  stages: (Entry | undefined)[];
}

export interface Merge {
  /** With markers in the files that are in conflict. */
  tree: string;
  conflicts: Map<RawPath, Conflict>;
}

export async function mergeTrees(
  git: Git,
  first: string,
  second: string,
  settings: string[] = [],
): Promise<Merge> {
  const args = [
    ...['merge.conflictStyle=diff3', ...settings].flatMap((one) => ['-c', one]),
    'merge-tree',
    '--write-tree',
    '-z',
    first,
    second,
  ];
  const { code, stdout } = await git(args, { answers: [1] });
  const [tree, ...fields] = rawFields(stdout);
  if (!tree)
    throw new RuniError('git cannot merge these commits.', 'Fetch, and run the command again.');
  const conflicts: Merge['conflicts'] = new Map();
  const at = (path: RawPath): Conflict =>
    ensure(conflicts, path, () => ({ reasons: new Set(), stages: [] }));
  let next = 0;
  const take = (): string => fields[next++] ?? '';
  for (let field = take(); code === 1 && field !== ''; field = take()) {
    const tab = field.indexOf('\t');
    const [mode = '', blob = '', stage] = field.slice(0, tab).split(' ');
    at(field.slice(tab + 1)).stages[Number(stage) - 1] = { mode, blob };
  }
  // Each message is a count, that many paths, its type and its text.
  for (let count = take(); code === 1 && count !== ''; count = take()) {
    const paths = Array.from({ length: Number(count) }, take);
    const [type] = [take(), take()];
    const reason = /^CONFLICT ?\((.*)\)/.exec(type)?.[1];
    if (reason === undefined) continue;
    const unmerged = paths.filter((path) => conflicts.has(path));
    for (const path of unmerged.length > 0 ? unmerged : paths.slice(0, 1))
      at(path).reasons.add(reason);
  }
  if (code === 1 && conflicts.size === 0) at('.').reasons.add('unnamed');
  return { tree, conflicts };
}

export interface Difference {
  path: RawPath;
  before: Entry | undefined;
  after: Entry | undefined;
}

export const RAW_DIFF = [
  '-r',
  '-z',
  '--raw',
  '--no-abbrev',
  '--no-renames',
  '--ignore-submodules=none',
];

export function parseDifferences(stdout: Buffer): Difference[] {
  const fields = rawFields(stdout);
  const entryOf = (mode = '', blob = ''): Entry | undefined =>
    Number(mode) > 0 ? { mode, blob } : undefined;
  return Array.from({ length: fields.length / 2 }, (_, place) => {
    const [oldMode, newMode, oldBlob, newBlob] = fields[2 * place]?.slice(1).split(' ') ?? [];
    return {
      path: fields[2 * place + 1] ?? '',
      before: entryOf(oldMode, oldBlob),
      after: entryOf(newMode, newBlob),
    };
  });
}

export async function diffTrees(git: Git, from: string, to: string): Promise<Difference[]> {
  return from === to
    ? []
    : parseDifferences((await git(['diff-tree', ...RAW_DIFF, from, to])).stdout);
}

/** `tree` after a `git update-index` with `flags`, which reads `records` and uses a scratch `index`. */
export async function updatedTree(
  git: Git,
  { tree, index }: { tree: string; index: string },
  flags: string[],
  records: RawPath[],
): Promise<string> {
  if (records.length === 0) return tree;
  const env = { GIT_INDEX_FILE: index };
  rmSync(`${index}.lock`, { force: true });
  await git(['read-tree', tree], { env });
  await git(['update-index', '-z', ...flags], { env, input: asInput(records) });
  return gitText(git, ['write-tree'], { env });
}

/** For `git update-index`: it takes the files that it is given as they are on the disk. */
export const FROM_THE_DISK = ['--add', '--remove', '--replace', '--stdin'];

const NOBODY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Runi'],
    [`GIT_${role}_EMAIL`, 'runi@localhost'],
    [`GIT_${role}_DATE`, '@1 +0000'],
  ]),
);

/** A commit that only gives a tree its place in history. It goes on no branch. */
export function scratchCommit(
  git: Git,
  tree: string,
  parents: string[],
  message = 'Runi',
): Promise<string> {
  const args = [
    'commit-tree',
    '--no-gpg-sign',
    ...parents.flatMap((parent) => ['-p', parent]),
    tree,
  ];
  return gitText(git, args, { env: NOBODY, input: message });
}

export function treeWith(
  git: Git,
  from: { tree: string; index: string },
  entries: [RawPath, Entry][],
): Promise<string> {
  const records = entries.map(([path, { mode, blob }]) => `${mode} ${blob}\t${path}`);
  return updatedTree(git, from, ['--index-info'], records);
}

export function treeOf(git: Git, commit: string): Promise<string> {
  return gitText(git, ['rev-parse', `${commit}^{tree}`]);
}

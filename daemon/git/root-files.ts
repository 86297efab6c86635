/** Runi's own files at the root of a commit. */

import { DEFAULT_POLICY, POLICY_FILE } from '../../shared/policy.js';
import { parsePolicy, type ReadPolicy, withoutPolicy } from '../../shared/policy-file.js';
import type { Cache } from '../platform/cache.js';
import type { CloneState } from './ref-reader.js';
import { type GitPlace, runGit } from './run.js';

export const IGNORE_FILE = '.runi-ignore';
const ROOT_FILES = [POLICY_FILE, IGNORE_FILE] as const;

export interface RootReader {
  store: GitPlace;
  cache: Cache;
}

export interface Unreadable {
  unreadable: string;
  isUnfetched?: true;
}

const UNFETCHED: Unreadable = {
  unreadable: 'this partial clone has not fetched it',
  isUnfetched: true,
};

/** Through symbolic links. Undefined where the commit has no such file. */
export async function readRootFile(
  { store, cache }: RootReader,
  { config, objectsId }: CloneState,
  commit: string,
  name: (typeof ROOT_FILES)[number],
): Promise<Buffer | Unreadable | undefined> {
  const options = { answers: config.isPartial ? [128] : [] };
  const listed = await cache.load(`root-files ${objectsId} ${commit}`, () =>
    runGit(store, ['ls-tree', '--name-only', commit, '--', ...ROOT_FILES], options),
  );
  if (listed.code !== 0) return UNFETCHED;
  if (!listed.stdout.includes(`${name}\n`)) return undefined;
  const args = ['cat-file', '--batch', '--follow-symlinks'];
  const { code, stdout } = await runGit(store, args, { ...options, input: `${commit}:${name}\n` });
  const start = stdout.indexOf('\n') + 1;
  const [, type] = stdout.toString('utf8', 0, start).trim().split(' ');
  if (code !== 0 || type === 'missing') return UNFETCHED;
  if (type === 'blob') return stdout.subarray(start, -1);
  return { unreadable: 'it is neither a file nor a link to one in the same commit' };
}

/** The policy that `commit` has. */
export async function readPolicy(
  reader: RootReader,
  clone: CloneState,
  commit?: string,
): Promise<ReadPolicy> {
  const file = commit && (await readRootFile(reader, clone, commit, POLICY_FILE));
  if (!file) return { policy: DEFAULT_POLICY };
  if ('unreadable' in file) return withoutPolicy(file.unreadable);
  return parsePolicy(new TextDecoder().decode(file));
}

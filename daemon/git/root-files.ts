/** Runi's own files at the root of a commit. */

import { DEFAULT_POLICY, POLICY_FILE } from '../../shared/policy.js';
import { parsePolicy, type ReadPolicy, withoutPolicy } from '../../shared/policy-file.js';
import type { CloneState } from './ref-reader.js';
import { type GitPlace, runGit } from './run.js';

/** Undefined where the commit has no such file. */
export async function readRootFile(
  place: GitPlace,
  { config }: CloneState,
  commit: string,
  name: string,
): Promise<Buffer | 'unfetched' | undefined> {
  const options = { answers: config.isPartial ? [128] : [] };
  const listed = await runGit(place, ['ls-tree', '--name-only', commit, '--', name], options);
  if (listed.code !== 0) return 'unfetched';
  if (listed.stdout.length === 0) return undefined;
  const { code, stdout } = await runGit(place, ['cat-file', 'blob', `${commit}:${name}`], options);
  return code === 0 ? stdout : 'unfetched';
}

/** The policy that `commit` has. */
export async function readPolicy(
  place: GitPlace,
  clone: CloneState,
  commit?: string,
): Promise<ReadPolicy> {
  const file = commit && (await readRootFile(place, clone, commit, POLICY_FILE));
  if (!file) return { policy: DEFAULT_POLICY };
  if (file === 'unfetched') return withoutPolicy('this partial clone has not fetched it');
  return parsePolicy(new TextDecoder().decode(file));
}

import { DEFAULT_POLICY, POLICY_FILE } from '../../shared/policy.js';
import { parsePolicy, type ReadPolicy, withoutPolicy } from '../../shared/policy-file.js';
import type { CloneState } from './ref-reader.js';
import { type GitPlace, gitLines, runGit } from './run.js';

/** The policy that `commit` has. */
export async function readPolicy(
  place: GitPlace,
  { config }: CloneState,
  commit?: string,
): Promise<ReadPolicy> {
  const listed =
    commit && (await gitLines(place, ['ls-tree', '--name-only', commit, '--', POLICY_FILE]));
  if (!listed?.length) return { policy: DEFAULT_POLICY };
  const options = { answers: config.isPartial ? [128] : [] };
  const { code, stdout } = await runGit(
    place,
    ['cat-file', 'blob', `${commit}:${POLICY_FILE}`],
    options,
  );
  if (code !== 0) return withoutPolicy('this partial clone has not fetched it');
  return parsePolicy(new TextDecoder().decode(stdout));
}

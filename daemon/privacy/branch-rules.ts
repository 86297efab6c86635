/** The ignore files that hold for a worktree although its disk does not have them. */

import type { Checkout } from '../git/locate.js';
import type { CloneState } from '../git/ref-reader.js';
import { integrationOf } from '../git/refs.js';
import type { Cache } from '../platform/cache.js';
import { type RuleFile, readRuleFileOf } from './rule-file.js';

/**
 * The default branch's, since work may have forked before a rule landed, and those of the branches
 * that the worktree has `left`, whose work is still published from there.
 */
export async function readBranchRules(
  { checkout, cache }: { checkout: Checkout; cache: Cache },
  clone: CloneState,
  base: string | undefined,
  left: string[],
): Promise<RuleFile[]> {
  const main = integrationOf(clone.refs, base)?.refs[0];
  const refs = [main, ...left.map((branch) => clone.refs.get(`refs/heads/${branch}`))];
  const files = refs
    .filter((ref) => ref !== undefined)
    .map((ref) =>
      cache.load(`rules ${clone.objectsId} ${ref.name} ${ref.commit}`, () =>
        readRuleFileOf(checkout, clone, ref),
      ),
    );
  return (await Promise.all(files)).filter((file) => file !== undefined);
}

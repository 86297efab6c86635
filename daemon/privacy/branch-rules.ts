/** The ignore files that hold for a worktree although its disk does not have them. */

import { readConfig } from '../git/config.js';
import type { Checkout } from '../git/locate.js';
import { commitsSetAside } from '../git/operation.js';
import type { CloneState } from '../git/ref-reader.js';
import { listStashes, reflogId, STASH } from '../git/reflog.js';
import type { Integration, Ref } from '../git/refs.js';
import { IGNORE_FILE, type RootReader } from '../git/root-files.js';
import { runGit } from '../git/run.js';
import { type RuleFile, readRuleFileOf } from './rule-file.js';
import { gitignoresAddedBy, gitignoresOffDisk } from './stored-gitignores.js';

export interface Reader extends RootReader {
  checkout: Checkout;
}

export type Named = Pick<Ref, 'name' | 'commit'> & { hasNoParent?: boolean };

async function stashedCommits({ checkout, cache }: Reader): Promise<Named[]> {
  const key = `stashes ${reflogId(checkout, STASH)}`;
  const stashes = await cache.load(key, () => listStashes(checkout));
  return stashes.flatMap(({ commit, untracked }, place) => [
    { name: `stash@{${place}}`, commit },
    ...(untracked ? [{ name: `stash@{${place}}^3`, commit: untracked, hasNoParent: true }] : []),
  ]);
}

/** Whether it may have changed the file, and does not only keep an old version of main's. */
function hasOwnRules({ store, cache }: Reader, { commit }: Named, main: Named): Promise<boolean> {
  const range = `${main.commit}..${commit}`;
  const args = ['rev-list', '--max-count=1', range, '--', IGNORE_FILE];
  return cache.load(`own rules ${range}`, async () => {
    const { code, stdout } = await runGit(store, args, { answers: [128] });
    return code !== 0 || stdout.length > 0;
  });
}

/**
 * The default branch's, since work may have forked before a rule landed. Also those that git has taken
 * off the disk, and left their files there: of other integration branches, stashes, `left` branches, a
 * stopped operation and a sparse checkout of `head`.
 */
export async function readBranchRules(
  reader: Reader,
  clone: CloneState,
  targets: Integration[],
  left: string[],
  head: string | undefined,
): Promise<RuleFile[]> {
  const [main, ...others] = targets.map(({ refs }) => refs[0]);
  const read = async (ref: Named | undefined): Promise<RuleFile | undefined> => {
    if (!ref) return undefined;
    const key = `rules ${clone.objectsId} ${ref.name} ${ref.commit}`;
    const file = await reader.cache.load(key, () => readRuleFileOf(reader, clone, ref));
    if (!file || !main || ref === main) return file;
    // What a partial clone lacks has never been on its disk.
    if ('isUnfetched' in file) return undefined;
    return (await hasOwnRules(reader, ref, main)) ? file : undefined;
  };
  const branches = left.map((branch) => clone.refs.get(`refs/heads/${branch}`));
  const setAside = (await commitsSetAside(reader.checkout)).map((commit) => ({
    name: commit,
    commit,
  }));
  const takenOff = [...branches, ...(await stashedCommits(reader)), ...setAside];
  const { isSparse } = await readConfig(reader.checkout);
  const files = await Promise.all([
    ...[main, ...others, ...takenOff].map(read),
    ...takenOff.map((ref) => ref && gitignoresAddedBy(reader, clone, ref, main)),
    head && isSparse ? gitignoresOffDisk(reader, clone, head) : undefined,
  ]);
  return files.flat().filter((file) => file !== undefined);
}

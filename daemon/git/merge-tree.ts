/** git's own verdict on merges. The store defines no merge driver, so none is run. */

import { readConfig } from './config.js';
import { failureOf, type GitResult, isGitAtLeast, runGit, splitFields } from './run.js';
import type { ObjectStore } from './store.js';

/** The paths of one conflict: several where a rename or a directory has a part in it. */
export type Conflict = string[];

export interface Merge {
  /** With markers in the files that git stops on. */
  tree: string;
  conflicts: Conflict[];
}

/** The first that has `--stdin`. */
const NEEDED_VERSION = '2.39.0';
const MERGES_PER_PROCESS = 500;

/** git adds its side's commit to the name of a file that has to make way for a directory or a link. */
const MOVED_ASIDE = /~[0-9a-f]{40,64}$/;

const IN_THE_WAY = 'CONFLICT (file/directory)';

/** Of `merge-tree --stdin --name-only`: for each merge its status, tree, files and messages. */
function parseMerges(fields: string[]): Merge[] {
  const merges: Merge[] = [];
  let next = 0;
  const take = (): string => fields[next++] ?? '';
  while (next < fields.length) {
    const [status, tree] = [take(), take()];
    const unmerged = new Set<string>();
    for (let path = take(); path !== ''; path = take()) unmerged.add(path);
    const conflicts: Conflict[] = [];
    for (let count = status === '1' ? '' : take(); count !== ''; count = take()) {
      const paths = Array.from({ length: Number(count) }, take);
      const [type] = [take(), take()];
      // git also says this of a file that it goes on to delete without a conflict.
      const isSettled = type === IN_THE_WAY && !paths.some((path) => unmerged.has(path));
      if (type.startsWith('CONFLICT') && !isSettled) conflicts.push(paths);
    }
    for (const path of conflicts.flat()) unmerged.delete(path);
    const all = [...conflicts, ...Array.from(unmerged, (path) => [path])];
    const named = all.map((paths) => paths.map((path) => path.replace(MOVED_ASIDE, '')));
    merges.push({ tree, conflicts: named });
  }
  return merges;
}

/**
 * The merge of each pair of commits. Undefined where it cannot merge them at all: it is
 * too old, the clone lacks an object, or the two have no common history.
 */
export async function mergeCommits(
  store: ObjectStore,
  pairs: [string, string][],
  alternates: string[],
): Promise<(Merge | undefined)[]> {
  if (!(await isGitAtLeast(store, NEEDED_VERSION))) return pairs.map(() => undefined);
  if (pairs.length <= MERGES_PER_PROCESS) {
    const input = pairs.map((pair) => `${pair.join(' ')}\n`).join('');
    const options = { input, alternates, withAttributes: true, answers: [128] };
    const result = await runGit(store, ['merge-tree', '--stdin', '--name-only'], options);
    store.noteWritten(pairs.length);
    if (result.code === 0) return parseMerges(splitFields(result.stdout));
    if (pairs.length === 1) return [await refusal(store, result)];
  }
  // One merge that git cannot make ends the process, so the others are tried apart from it.
  const half = Math.ceil(pairs.length / 2);
  const first = await mergeCommits(store, pairs.slice(0, half), alternates);
  return [...first, ...(await mergeCommits(store, pairs.slice(half), alternates))];
}

/** Any other failure may pass, and is no answer. */
async function refusal(store: ObjectStore, result: GitResult): Promise<undefined> {
  const { isPartial } = await readConfig(store.checkout);
  if (isPartial || result.stderr.includes('unrelated histories')) return undefined;
  throw failureOf(store, 'merge-tree', result);
}

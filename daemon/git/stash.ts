import { SECOND } from '../../shared/timing.js';
import { REFLOG } from './reflog.js';
import { gitFields, gitLines } from './run.js';
import type { ObjectStore } from './store.js';

export interface Stash {
  /** The end of the second in which it was made. */
  madeBy: number;
  paths: ReadonlySet<string>;
}

const MAX_STASHES = 10;
const NAMES = ['-r', '-z', '--root', '--name-only', '--no-renames', '--no-commit-id'];

/** The stashes that were made from `since` on, in any worktree of the clone. */
export async function readStashes(store: ObjectStore, since: number): Promise<Stash[]> {
  const options = ['--format=%ct %H %P', `--max-count=${MAX_STASHES}`];
  const args = [...REFLOG, ...options, '--ignore-missing', 'refs/stash', '--'];
  const stashes: Stash[] = [];
  for (const line of await gitLines(store.checkout, args)) {
    const [seconds, commit, head, , untracked] = line.split(' ');
    const madeBy = (Number(seconds) + 1) * SECOND;
    if (madeBy < since) continue;
    const input = `${commit} ${head}\n${untracked ? `${untracked}\n` : ''}`;
    const paths = await gitFields(store, ['diff-tree', '--stdin', ...NAMES], { input });
    stashes.push({ madeBy, paths: new Set(paths) });
  }
  return stashes;
}

import { basename } from 'node:path';
import { shortHash } from './ids.js';

/** The ref under which a sync keeps the state of a worktree from before it. */
export function beforeSyncRef(gitDir: string): string {
  const name = basename(gitDir) === '.git' ? 'main' : `worktree-${shortHash(basename(gitDir), 8)}`;
  return `refs/runi/before-sync/${name}`;
}

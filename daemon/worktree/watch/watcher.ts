/** What the two ways of watching a worktree's files have in common. */
import { join } from 'node:path';
import { look } from '../../platform/stamp.js';
import type { PrivacyRules } from '../../privacy/rules.js';
import { isLeftover } from '../names.js';

/** Where version control keeps its own files. */
export const STORES = ['.git', '.jj'];

export interface Watcher {
  /** How many of the system's watches it holds. */
  readonly size: number;
  /** The code of the error with which the system refused a watch. Its message names a path. */
  readonly failure: string | undefined;
  readonly overBudget?: boolean;
  /** Starts, or starts over: after a change of rules, other directories are worth watching. */
  restart(): void;
  /** Watches the directories of changed files that a budget left out. */
  follow?(): void;
  close(): Promise<void>;
}

/** Gets the paths where something happened, or nothing for "anywhere". */
export type Hint = (paths?: string[]) => void;

/** Why part of the tree is left to the timer, if it is. */
export function whyPartial({ failure, overBudget }: Watcher): string | undefined {
  if (failure === 'ENOSPC') return "the system's limit on file watches is reached";
  if (failure) return `the system refused a file watch (${failure})`;
  return overBudget ? 'it has more directories than Runi watches' : undefined;
}

/** Neither ignored, nor a repository of its own, which has its own watcher if it needs one. */
export async function worthWatching(
  root: string,
  privacy: PrivacyRules,
  directories: string[],
): Promise<string[]> {
  const own = directories.filter((path) => !isLeftover(path) && !look(join(root, path, '.git')));
  const hidden = await privacy.hiddenOrFailure(own);
  return own.filter((path) => !hidden.has(path));
}

/** What the two ways of watching a worktree's files have in common. */

import { join } from 'node:path';
import pLimit from 'p-limit';
import { codeOf } from '../../../shared/errors.js';
import { look } from '../../platform/stamp.js';
import { isLeftover } from '../names.js';
import type { Worktree } from '../open.js';

/** Where version control keeps its own files. */
export const STORES = ['.git', '.jj'];

/** Gets the paths where something happened, or nothing for "anywhere". */
export type Hint = (paths?: string[]) => void;

export abstract class Watcher {
  /** The code of the error with which the system refused a watch. Its message names a path. */
  failure: string | undefined;
  overBudget = false;
  protected closed = false;
  protected readonly root: string;
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly worktree: Pick<Worktree, 'checkout' | 'privacy'>,
    protected readonly hint: Hint,
  ) {
    this.root = worktree.checkout.root;
  }

  /** How many of the system's watches it holds. */
  abstract get size(): number;
  /** Starts, or starts over: after a change of rules, other directories are worth watching. */
  abstract restart(): void;
  protected abstract release(): Promise<unknown>;

  /** Watches the directories of changed files that a budget left out. */
  follow(_changedFiles: string[]): void {}

  /** Why part of the tree is left to the timer, if it is. */
  get whyPartial(): string | undefined {
    if (this.failure === 'ENOSPC') return "the system's limit on file watches is reached";
    if (this.failure) return `the system refused a file watch (${this.failure})`;
    return this.overBudget ? 'it has more directories than Runi watches' : undefined;
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.inTurn(() => this.release());
  }

  /** Neither ignored, nor a repository of its own, which has its own watcher if it needs one. */
  protected async worthWatching(directories: string[]): Promise<string[]> {
    const own = directories.filter(
      (path) => !isLeftover(path) && !look(join(this.root, path, '.git')),
    );
    const hidden = await this.worktree.privacy.hiddenOrFailure(own);
    return own.filter((path) => !hidden.has(path));
  }

  protected fail(error: unknown): void {
    if (!this.failure) this.hint();
    this.failure = codeOf(error) ?? 'unknown error';
  }

  protected enqueue(step: () => Promise<void>): void {
    this.inTurn(() => (this.closed ? undefined : step())).catch((error) => this.fail(error));
  }
}

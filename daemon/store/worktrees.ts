/** The worktrees to watch, and when each was made, which tells it from a later one at its path. */

import { join } from 'node:path';
import { z } from 'zod';
import type { StoredFile } from '../../shared/node/stored-file.js';
import type { Checkout } from '../git/locate.js';
import type { Problems } from '../platform/problems.js';
import { look } from '../platform/stamp.js';
import type { Kept, StateFiles } from '../platform/state-files.js';

const schema = z.record(z.string(), z.number());

/** git writes these files once: as it makes a clone, and as it adds a linked worktree. */
function birthOf({ gitDir, commonDir }: Checkout): number | undefined {
  return look(join(gitDir, gitDir === commonDir ? 'description' : 'commondir'))?.mtimeMs;
}

export class Births {
  private readonly file: Kept<Record<string, number>>;

  constructor(
    files: StateFiles,
    private readonly problems: Problems,
  ) {
    this.file = files.keep('births.json', { version: 1, schema }, {});
  }

  /** Whether this is certainly not the worktree that was last seen at `root`. */
  isAnother(checkout: Checkout, root: string = checkout.root): boolean {
    const [was, is] = [this.file.value[root], birthOf(checkout)];
    return was !== undefined && is !== undefined && was !== is;
  }

  /** Whether it has been watched before, at this path or another. */
  isKnown(checkout: Checkout): boolean {
    return Object.values(this.file.value).includes(birthOf(checkout) ?? Number.NaN);
  }

  /** Whether git has let go of it. One on a disk that is only out of reach may come back. */
  isPruned({ gitDir, commonDir }: Checkout): boolean {
    return look(commonDir) !== undefined && look(gitDir) === undefined;
  }

  record(checkout: Checkout): void {
    this.set(checkout.root, birthOf(checkout) ?? this.file.value[checkout.root]);
  }

  move(from: string, to: string): void {
    this.set(to, this.file.value[from]);
    this.forget(from);
  }

  forget(root: string): void {
    this.set(root, undefined);
  }

  private set(root: string, birth: number | undefined): void {
    const { [root]: old, ...others } = this.file.value;
    if (old === birth) return;
    this.file.value = birth === undefined ? others : { ...others, [root]: birth };
    this.problems.attempt(() => this.file.set(this.file.value));
  }
}

const watchedSchema = z.array(
  z.object({ root: z.string(), id: z.string(), seenAt: z.number(), gitDir: z.string().optional() }),
);
export type Watched = z.infer<typeof watchedSchema>;

export function openWatched(files: StateFiles): StoredFile<Watched> {
  return files.open('watched.json', { version: 1, schema: watchedSchema });
}

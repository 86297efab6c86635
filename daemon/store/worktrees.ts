/** The worktrees to watch, and when each was made, which tells it from a later one at its path. */

import { join } from 'node:path';
import { z } from 'zod';
import type { StoredFile } from '../../shared/node/stored-file.js';
import type { Checkout } from '../git/locate.js';
import type { Problems } from '../platform/problems.js';
import { look } from '../platform/stamp.js';
import type { StateFiles } from '../platform/state-files.js';

const schema = z.record(z.string(), z.number());
type Stored = z.infer<typeof schema>;

/** git writes these files once: as it makes a clone, and as it adds a linked worktree. */
function birthOf({ gitDir, commonDir }: Checkout): number | undefined {
  return look(join(gitDir, gitDir === commonDir ? 'description' : 'commondir'))?.mtimeMs;
}

export class Births {
  private readonly file: StoredFile<Stored>;
  private stored: Stored;

  constructor(
    files: StateFiles,
    private readonly problems: Problems,
  ) {
    this.file = files.open('births.json', { version: 1, schema });
    this.stored = this.file.read() ?? {};
  }

  /** Whether this is certainly not the worktree that was last seen at `root`. */
  isAnother(checkout: Checkout, root: string = checkout.root): boolean {
    const [was, is] = [this.stored[root], birthOf(checkout)];
    return was !== undefined && is !== undefined && was !== is;
  }

  /** Whether git has let go of it. One on a disk that is only out of reach may come back. */
  isPruned({ gitDir, commonDir }: Checkout): boolean {
    return look(commonDir) !== undefined && look(gitDir) === undefined;
  }

  record(checkout: Checkout): void {
    this.set(checkout.root, birthOf(checkout) ?? this.stored[checkout.root]);
  }

  move(from: string, to: string): void {
    this.set(to, this.stored[from]);
    this.forget(from);
  }

  forget(root: string): void {
    this.set(root, undefined);
  }

  private set(root: string, birth: number | undefined): void {
    const { [root]: old, ...others } = this.stored;
    if (old === birth) return;
    this.stored = birth === undefined ? others : { ...others, [root]: birth };
    this.problems.attempt(() => this.file.write(this.stored));
  }
}

const watchedSchema = z.array(
  z.object({ root: z.string(), id: z.string(), seenAt: z.number(), gitDir: z.string().optional() }),
);
export type Watched = z.infer<typeof watchedSchema>;

export function openWatched(files: StateFiles): StoredFile<Watched> {
  return files.open('watched.json', { version: 1, schema: watchedSchema });
}

/** Tells a worktree that was removed from one that was moved, or is only out of reach. */

import { join } from 'node:path';
import { type Checkout, checkoutOf, isRemoved } from '../../git/locate.js';
import { look, stampOf } from '../../platform/stamp.js';
import type { Location } from '../types.js';

/** `git worktree move` renames the directory first, and records its new place after that. */
const MOVE_GAP = 400;

export class Whereabouts {
  private readonly birth: number | undefined;
  /** Of the worktree's `.git` when it was last found in place, which spares reading it again. */
  private stamp: string | undefined;
  private missingSince: number | undefined;

  constructor(private readonly checkout: Checkout) {
    this.birth = this.bornAt();
  }

  /** `now` is on the monotonic clock. */
  find(now: number): Location {
    const { root, gitDir, commonDir } = this.checkout;
    const birth = this.bornAt();
    // Removed and added again, under the same name, between two looks.
    if (birth !== undefined && this.birth !== undefined && birth !== this.birth) return 'removed';
    const dotGit = look(join(root, '.git'));
    const isAsBefore = dotGit && stampOf(dotGit) === this.stamp && birth === this.birth;
    if (isAsBefore || !isRemoved(this.checkout)) {
      this.stamp = stampOf(dotGit);
      this.missingSince = undefined;
      return 'here';
    }
    if (gitDir === commonDir || birth === undefined) return 'removed';
    this.missingSince ??= now;
    try {
      const movedTo = checkoutOf(gitDir);
      if (movedTo) return { movedTo };
    } catch {
      return 'missing';
    }
    return now - this.missingSince < MOVE_GAP ? 'missing' : 'removed';
  }

  /** git writes this file once, when it adds a linked worktree. */
  private bornAt(): number | undefined {
    return look(join(this.checkout.gitDir, 'commondir'))?.mtimeMs;
  }
}

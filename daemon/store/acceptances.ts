/** What `runi accept` has marked, by worktree. */

import { z } from 'zod';
import { OVERLAP_KINDS } from '../../shared/overlap-kinds.js';
import type { Accepted } from '../model/findings/accepted.js';
import type { Kept, StateFiles } from '../platform/state-files.js';

/** For a worktree. The oldest go first. */
const MOST_ACCEPTED = 1_000;

const severity = z.object({
  kind: z.enum(OVERLAP_KINDS),
  places: z.number(),
  lines: z.number(),
  head: z.string().optional(),
});
const schema = z.record(z.string(), z.record(z.string(), severity));

export class Acceptances {
  private readonly stored: Kept<Record<string, Accepted>>;

  constructor(files: StateFiles, changed: () => void) {
    this.stored = files.keep('accepted.json', { version: 1, schema }, {}, changed);
  }

  at(root: string): Accepted {
    return this.stored.value[root] ?? {};
  }

  add(root: string, accepted: Accepted): void {
    const entries = Object.entries({ ...this.at(root), ...accepted }).slice(-MOST_ACCEPTED);
    this.stored.set({ ...this.stored.value, [root]: Object.fromEntries(entries) });
  }

  move(from: string, to: string): void {
    const { [from]: moved, [to]: replaced, ...others } = this.stored.value;
    if (moved || replaced) this.stored.set(moved ? { ...others, [to]: moved } : others);
  }

  remove(which: (root: string, id: string) => boolean): void {
    for (const [root, accepted] of Object.entries(this.stored.value)) {
      const kept = Object.entries(accepted).filter(([id]) => !which(root, id));
      if (kept.length === Object.keys(accepted).length) continue;
      const { [root]: _replaced, ...others } = this.stored.value;
      this.stored.set(kept.length > 0 ? { ...others, [root]: Object.fromEntries(kept) } : others);
    }
  }
}

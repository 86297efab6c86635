/** What `runi accept` has marked, by worktree. */
import { z } from 'zod';
import type { StoredFile } from '../../shared/node/stored-file.js';
import { OVERLAP_KINDS } from '../../shared/overlap-kinds.js';
import type { Accepted } from '../model/findings/accepted.js';
import type { StateFiles } from '../platform/state-files.js';

/** For a worktree. The oldest go first. */
const MOST_ACCEPTED = 1_000;

const severity = z.object({ kind: z.enum(OVERLAP_KINDS), places: z.number(), lines: z.number() });
const schema = z.record(z.string(), z.record(z.string(), severity));
type Stored = z.infer<typeof schema>;

export class Acceptances {
  private readonly file: StoredFile<Stored>;
  private stored: Stored;

  constructor(
    files: StateFiles,
    private readonly changed: () => void,
  ) {
    this.file = files.open('accepted.json', { version: 1, schema });
    this.stored = this.file.read() ?? {};
  }

  at(root: string): Accepted {
    return this.stored[root] ?? {};
  }

  add(root: string, accepted: Accepted): void {
    const entries = Object.entries({ ...this.at(root), ...accepted }).slice(-MOST_ACCEPTED);
    this.save({ ...this.stored, [root]: Object.fromEntries(entries) });
  }

  move(from: string, to: string): void {
    const { [from]: moved, [to]: replaced, ...others } = this.stored;
    if (moved || replaced) this.save(moved ? { ...others, [to]: moved } : others);
  }

  remove(which: (root: string, id: string) => boolean): void {
    const kept: Stored = {};
    let isAnyRemoved = false;
    for (const [root, accepted] of Object.entries(this.stored)) {
      for (const [id, known] of Object.entries(accepted)) {
        if (which(root, id)) isAnyRemoved = true;
        else kept[root] = Object.assign(kept[root] ?? {}, { [id]: known });
      }
    }
    if (isAnyRemoved) this.save(kept);
  }

  private save(stored: Stored): void {
    this.file.write(stored);
    this.stored = stored;
    this.changed();
  }
}

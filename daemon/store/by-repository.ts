import { z } from 'zod';
import type { Kept, StateFiles } from '../platform/state-files.js';

/** Lists by a repository's id, the newest item first. */
export class ByRepository<Item> {
  private readonly file: Kept<Record<string, Item[]>>;

  constructor(files: StateFiles, name: string, item: z.ZodType<Item>, changed: () => void) {
    const format = { version: 1, schema: z.record(z.string(), z.array(item)), precious: true };
    this.file = files.keep(name, format, {}, changed);
  }

  /** The same list until it is replaced. */
  of(repository: string): readonly Item[] | undefined {
    return this.file.value[repository];
  }

  set(repository: string, items: Item[]): void {
    this.file.set({ ...this.file.value, [repository]: items });
  }
}

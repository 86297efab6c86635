/** The daemon's one cache. A key names all that its value depends on, so none is ever invalidated. */

import { ensure } from '../../shared/collections.js';
import { SECOND } from '../../shared/timing.js';

/** About what an item of a collection takes. */
const ITEM_BYTES = 500;
/** How many items are kept beside those in use. Most are of work that has been superseded. */
const SPARE = 15_000;
/** What was used this recently stays whatever its size, or a large job would never end. */
const IN_USE_FOR = 10 * SECOND;

interface Slot {
  value: unknown;
  size: number;
  usedAt: number;
}

function countItems(value: unknown): number {
  if (typeof value === 'string') return Math.floor(value.length / ITEM_BYTES);
  if (Array.isArray(value)) return value.length;
  return value instanceof Map || value instanceof Set ? value.size : 0;
}

/** Counts the value's own collections, and the files of the work in its fields. */
function sizeOf(value: unknown): number {
  const fields = typeof value === 'object' && value !== null ? Object.values(value) : [];
  const sizes = fields.map((field) => countItems(field) + countItems(field?.files));
  return sizes.reduce((sum, size) => sum + size, 1 + countItems(value));
}

/** The first word of a key says what the value is, so that one key has one type. */
export class Cache {
  private readonly slots = new Map<string, Slot>();
  private readonly loading = new Map<string, Promise<unknown>>();

  /** Items since the last trim. */
  private added = 0;

  constructor(private readonly now: () => number = (): number => performance.now()) {}

  get<Value>(key: string): { value: Value } | undefined {
    const slot = this.slots.get(key);
    if (!slot) return undefined;
    slot.usedAt = this.now();
    return slot as { value: Value };
  }

  set(key: string, value: unknown): void {
    const size = sizeOf(value);
    this.slots.set(key, { value, size, usedAt: this.now() });
    this.added += size;
  }

  delete(key: string): void {
    this.slots.delete(key);
  }

  once<Value>(key: string, make: () => Value): Value {
    const known = this.get<Value>(key);
    if (known) return known.value;
    const value = make();
    this.set(key, value);
    return value;
  }

  /** Callers that come meanwhile share the reading. A failure is not kept. */
  async load<Value>(key: string, read: () => Promise<Value>): Promise<Value> {
    const known = this.get<Value>(key);
    if (known) return known.value;
    const readAndKeep = async (): Promise<Value> => {
      const value = await read().finally(() => this.loading.delete(key));
      this.set(key, value);
      return value;
    };
    return ensure(this.loading, key, readAndKeep) as Promise<Value>;
  }

  /** For answers that cost a process whatever their number: all that are unknown are read at once. */
  async loadEach<Value>(
    prefix: string,
    names: string[],
    read: (names: string[]) => Promise<ReadonlyMap<string, Value>>,
  ): Promise<Map<string, Value | undefined>> {
    const keyOf = (name: string): string => `${prefix} ${name}`;
    const values = new Map<string, Value | undefined>();
    for (const name of names) {
      const known = this.get<Value>(keyOf(name));
      if (known) values.set(name, known.value);
    }
    const unknown = names.filter((name) => !values.has(name));
    const unasked = unknown.filter((name) => !this.loading.has(keyOf(name)));
    const reading = unasked.length > 0 ? read(unasked) : undefined;
    const loads = unknown.map(async (name) => {
      values.set(name, await this.load(keyOf(name), async () => (await reading)?.get(name)));
    });
    await Promise.all(loads);
    return values;
  }

  /** Once it has grown, drops what was used least recently. `use` first reads all that is to stay. */
  trim(use: () => void): void {
    if (this.added < SPARE / 2) return;
    const cutoff = this.now() - IN_USE_FOR;
    use();
    this.added = 0;
    const idle = [...this.slots].filter(([, { usedAt }]) => usedAt <= cutoff);
    let room = SPARE;
    for (const [key, { size }] of idle.sort(([, a], [, b]) => b.usedAt - a.usedAt)) {
      room -= size;
      if (room < 0) this.slots.delete(key);
    }
  }
}

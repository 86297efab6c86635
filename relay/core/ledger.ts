import { TryLater } from '../errors.js';
import { keyOf, type Row, splitKey, type TableName } from '../rules/records.js';
import type { Table } from '../rules/table.js';
import { Edit, Workspace } from '../rules/workspace.js';
import type { Entry, Reading } from '../store/store.js';
import type { Context } from './context.js';
import { storeProblem } from './store-health.js';

const ATTEMPTS = 100;

export type Change = {
  [Name in TableName]: { table: Name; id: string; before?: Row<Name>; after?: Row<Name> };
}[TableName];

interface Observer {
  /** Records changed, by this ledger's writes or by someone else's. */
  changed(changes: Change[]): void;
  wrote(): void;
  /** The store could not say what changed, so it may have lost writes. */
  reloaded(): void;
}

/**
 * A replica of one workspace's records. Decisions are made on it one at a time and stand only if
 * the store is still at the same revision, which makes them atomic across relays.
 */
export class Ledger {
  readonly state = new Workspace();
  /** Unset until the first read. */
  revision: number | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly context: Pick<Context, 'store' | 'now' | 'random'> & Partial<Context>,
    private readonly workspace: string,
    private readonly observer?: Observer,
  ) {}

  catchUp(): Promise<void> {
    return this.transact(() => {});
  }

  /**
   * `decide` may run more than once. What it throws is its answer, and nothing is written.
   * `committed` runs right after the writes, before any other change can be seen.
   */
  transact<Result>(
    decide: (edit: Edit) => Result,
    committed?: (result: Result) => void,
  ): Promise<Result> {
    const turn = this.queue.then(() => this.decideUntilCurrent(decide, committed));
    this.queue = turn.catch(() => {});
    return turn;
  }

  private async decideUntilCurrent<Result>(
    decide: (edit: Edit) => Result,
    committed?: (result: Result) => void,
  ): Promise<Result> {
    const { store, now, random } = this.context;
    if (this.revision === undefined) this.absorb(await this.reach(store.read(this.workspace)));
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const edit = new Edit(this.state, now(), random);
      let result: Result;
      try {
        result = decide(edit);
      } catch (refusal) {
        // A refusal, too, must rest on the latest records.
        if (await this.commit({ writes: new Map(), lazy: true })) throw refusal;
        continue;
      }
      if (await this.commit(edit)) {
        committed?.(result);
        return result;
      }
    }
    throw new TryLater('The relay is too busy with this workspace.', 'Try again.');
  }

  private async commit({ writes, lazy }: Pick<Edit, 'writes' | 'lazy'>): Promise<boolean> {
    const revision = this.revision ?? 0;
    const entries = Array.from(writes, ([key, row]): Entry => [key, JSON.stringify(row) ?? null]);
    const commit = { revision, entries, lazy };
    const missed = await this.reach(this.context.store.commit(this.workspace, commit));
    if (missed) {
      this.absorb(missed);
      return false;
    }
    if (entries.length > 0) {
      this.revision = revision + 1;
      this.observer?.wrote();
      this.apply(writes);
    }
    return true;
  }

  private async reach<Result>(operation: Promise<Result>): Promise<Result> {
    try {
      return await operation;
    } catch (error) {
      if (this.context.counters) this.context.counters.storeErrors++;
      this.context.health?.failed(error);
      const { message, fix } = storeProblem(error);
      throw new TryLater(message, fix);
    }
  }

  private absorb({ revision, full, entries }: Reading): void {
    const writes: Edit['writes'] = new Map();
    if (full && this.revision !== undefined) {
      this.observer?.reloaded();
      for (const [name, table] of Object.entries(this.state) as [TableName, Table<object>][]) {
        for (const id of table.all.keys()) writes.set(keyOf(name, id), undefined);
      }
    }
    for (const [key, value] of entries) writes.set(key, value ? JSON.parse(value) : undefined);
    this.revision = revision;
    this.apply(writes);
  }

  private apply(writes: Edit['writes']): void {
    const changes: Change[] = [];
    for (const [key, after] of writes) {
      const [name, id] = splitKey(key);
      const table = this.state[name] as unknown as Table<object>;
      const before = table.get(id);
      table.set(id, after);
      if (before || after) changes.push({ table: name, id, before, after } as Change);
    }
    this.observer?.changed(changes);
  }
}

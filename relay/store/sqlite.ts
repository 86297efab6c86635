import Database from 'libsql';
import { RELAY_TIMING } from '../limits.js';
import {
  type Commit,
  canReadSince,
  checkFormat,
  type Entry,
  REVISIONS_KEPT,
  type Reading,
  STORE_FORMAT,
  type Store,
} from './store.js';

/** A deleted record stays for a while with no value, so that readers learn of the deletion. */
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS workspaces (id TEXT PRIMARY KEY, revision INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS records (
    workspace TEXT NOT NULL,
    key TEXT NOT NULL,
    revision INTEGER NOT NULL,
    value TEXT,
    PRIMARY KEY (workspace, key)
  );
  CREATE INDEX IF NOT EXISTS changes ON records (workspace, revision);
  CREATE INDEX IF NOT EXISTS deletions ON records (workspace, revision) WHERE value IS NULL;
  PRAGMA user_version = ${STORE_FORMAT};
`;

const QUERIES = {
  workspaces: 'SELECT id FROM workspaces ORDER BY id',
  revision: 'SELECT revision FROM workspaces WHERE id = ?',
  all: 'SELECT key, value FROM records WHERE workspace = ? AND value IS NOT NULL',
  since: 'SELECT key, value FROM records WHERE workspace = ? AND revision > ?',
  setRevision: 'INSERT OR REPLACE INTO workspaces VALUES (?, ?)',
  put: 'INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)',
  prune: 'DELETE FROM records WHERE workspace = ? AND revision < ? AND value IS NULL',
};
type Query = keyof typeof QUERIES;

export class SqliteStore implements Store {
  private readonly database: Database.Database;
  private readonly statements = new Map<Query, Database.Statement<unknown[]>>();

  /** `file` may be `:memory:`. */
  constructor(file: string) {
    this.database = new Database(file);
    this.database.exec(`PRAGMA busy_timeout = ${RELAY_TIMING.storeCommand}`);
    const [format] = this.database.prepare('PRAGMA user_version').raw().get() as [number];
    if (format !== 0) checkFormat(format, file);
    this.database.exec('PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON');
    if (format === 0) this.transaction('IMMEDIATE', () => this.database.exec(SCHEMA));
  }

  async read(workspace: string, since?: number): Promise<Reading> {
    return this.transaction('DEFERRED', () => this.reading(workspace, since));
  }

  async commit(workspace: string, commit: Commit): Promise<Reading | undefined> {
    const { revision, entries, lazy } = commit;
    if (entries.length === 0) {
      return this.revisionOf(workspace) === revision ? undefined : this.read(workspace, revision);
    }
    this.database.exec(`PRAGMA synchronous = ${lazy ? 'NORMAL' : 'FULL'}`);
    return this.transaction('IMMEDIATE', () => {
      if (this.revisionOf(workspace) !== revision) return this.reading(workspace, revision);
      const next = revision + 1;
      this.statement('setRevision').run(workspace, next);
      for (const [key, value] of entries) this.statement('put').run(workspace, key, next, value);
      this.statement('prune').run(workspace, next - REVISIONS_KEPT);
      return undefined;
    });
  }

  async workspaces(): Promise<string[]> {
    return (this.statement('workspaces').raw().all() as [string][]).flat();
  }

  async check(): Promise<void> {
    this.database.exec(`PRAGMA synchronous = NORMAL; PRAGMA user_version = ${STORE_FORMAT}`);
  }

  async close(): Promise<void> {
    this.database.close();
  }

  private revisionOf(workspace: string): number {
    const row = this.statement('revision').raw().get(workspace) as [number] | undefined;
    return row?.[0] ?? 0;
  }

  private reading(workspace: string, since: number | undefined): Reading {
    const revision = this.revisionOf(workspace);
    const full = since === undefined || !canReadSince(since, revision);
    const rows = full
      ? this.statement('all').raw().all(workspace)
      : this.statement('since').raw().all(workspace, since);
    return { revision, full, entries: rows as Entry[] };
  }

  private statement(query: Query): Database.Statement<unknown[]> {
    const statement = this.statements.get(query) ?? this.database.prepare(QUERIES[query]);
    this.statements.set(query, statement);
    return statement;
  }

  /** libsql's own wrapper hides "disk is full" behind the failure of its second rollback. */
  private transaction<Result>(mode: 'DEFERRED' | 'IMMEDIATE', work: () => Result): Result {
    this.database.exec(`BEGIN ${mode}`);
    try {
      const result = work();
      this.database.exec('COMMIT');
      return result;
    } catch (error) {
      if (this.database.inTransaction) this.database.exec('ROLLBACK');
      throw error;
    }
  }
}

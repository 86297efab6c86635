import { RuniError } from '../../shared/errors.js';

export const STORE_FORMAT = 1;

/** How many revisions a reader may be behind and still get only what changed. */
export const REVISIONS_KEPT = 10_000;

/** A record's key and its JSON. `null` deletes it. */
export type Entry = [key: string, value: string | null];

export interface Reading {
  revision: number;
  /** The entries are all the records there are, and not only those that changed. */
  full: boolean;
  entries: Entry[];
}

export interface Commit {
  /** The revision that the entries were decided on. */
  revision: number;
  entries: Entry[];
  /** Not worth a wait for the disk: a power cut may lose it. */
  lazy?: boolean;
}

/**
 * Each workspace is a set of records with a revision that rises by one on every write.
 * All rules live in the relay, so a store needs nothing but compare-and-set.
 */
export interface Store {
  /** What changed after `since`. Everything without it, or if the store can no longer tell. */
  read(workspace: string, since?: number): Promise<Reading>;
  /**
   * Writes all the entries if the workspace is still at the revision. Otherwise writes none and
   * returns what the caller missed. With no entries it only compares.
   */
  commit(workspace: string, commit: Commit): Promise<Reading | undefined>;
  workspaces(): Promise<string[]>;
  /** A write that changes nothing. Rejects when the store is out of reach, full or read-only. */
  check(): Promise<void>;
  close(): Promise<void>;
}

/** Carries hints and presence to a workspace's other relays. It may lose and repeat messages. */
export interface Bus {
  publish(workspace: string, message: string): void;
  /** A workspace has one listener at a time. It may hear this relay's own messages. */
  subscribe(workspace: string, listener: (message: string) => void): Promise<void>;
  unsubscribe(workspace: string): void;
}

export function canReadSince(since: number, revision: number): boolean {
  return since <= revision && since >= revision - REVISIONS_KEPT;
}

export function checkFormat(format: number, place: string): void {
  if (format === STORE_FORMAT) return;
  throw new RuniError(
    `${place} is in format ${format}, and this Runi reads format ${STORE_FORMAT}.`,
    'Upgrade Runi on this host. Nothing was changed.',
  );
}

/** `read` and `move` create nothing. `read` and `write` work beside a running relay. */
export type Purpose = 'read' | 'move' | 'write' | 'serve';

export interface Backend {
  store: Store;
  /** Only where several relays can serve the store. */
  bus?: Bus;
  /** Something that the operator should mend. */
  warning?: string;
  close(): Promise<void>;
}

/** One workspace's holders, on every machine, indexed by the paths that they hold. */

import { ensure } from './collections.js';
import type { HeldFile, Holder, HolderPatch, PresenceUpdate, ReleaseReason } from './presence.js';

export interface RosterEntry extends Holder {
  machine: string;
  /** Unique in the workspace, which an id that another machine chose need not be. */
  key: string;
}

export interface Holding {
  entry: RosterEntry;
  file: HeldFile;
}

/** `unknown`: a full update no longer has the file, and does not say why. */
export type LeftReason = ReleaseReason | 'ended' | 'unknown' | 'worktree-removed' | 'cut';

export interface RosterChange extends Holding {
  /** Absent when the file is newly held or has changed. */
  left?: LeftReason;
}

export function holderKey(machine: string, id: string): string {
  return `${machine}/${id}`;
}

export function isLive({ info }: Holder): boolean {
  return info.state !== 'unmerged';
}

class RepositoryIndex {
  readonly entries = new Set<RosterEntry>();
  // Arrays, since nearly every path has one holder and a Set costs several times the memory.
  readonly byPath = new Map<string, RosterEntry[]>();

  add(entry: RosterEntry, path: string): void {
    const holders = this.byPath.get(path);
    if (holders) holders.push(entry);
    else this.byPath.set(path, [entry]);
  }

  remove(entry: RosterEntry, path: string): void {
    const holders = this.byPath.get(path) ?? [];
    holders.splice(holders.indexOf(entry), 1);
    if (holders.length === 0) this.byPath.delete(path);
  }
}

/** A holder without what a mere sign of life changes. */
function lastingPartOf({ state, lastActiveAt, prompt: _prompt, ...rest }: Holder['info']): string {
  return JSON.stringify([rest, state === 'unmerged' && lastActiveAt]);
}

export class Roster {
  /** Rises with every change but a live session's state, time or prompt. */
  revision = 0;
  private readonly machines = new Map<string, Map<string, RosterEntry>>();
  private readonly repositories = new Map<string, RepositoryIndex>();

  /** Returns what happened to each file that the update concerns. */
  apply(machine: string, update: PresenceUpdate): RosterChange[] {
    const entries = ensure(this.machines, machine, () => new Map<string, RosterEntry>());
    const changes: RosterChange[] = [];
    const gone = update.full
      ? [...entries.keys()].map((id) => ({ id, reason: 'unknown' as const, cause: undefined }))
      : update.gone;
    for (const { id, reason, cause } of gone)
      this.remove(entries.get(id), cause ?? reason, changes);
    for (const patch of update.holders) {
      const old = entries.get(patch.info.id);
      if (old?.info.repository !== patch.info.repository) this.remove(old, 'withdrawn', changes);
      const entry = ensure(entries, patch.info.id, () => ({
        machine,
        key: holderKey(machine, patch.info.id),
        info: patch.info,
        files: new Map(),
      }));
      this.patch(entry, patch, changes);
    }
    if (entries.size === 0) this.machines.delete(machine);
    // A file that came back with its holder, in the same update, never left.
    return changes.filter(
      ({ entry, file, left }) => !left || !entries.get(entry.info.id)?.files.has(file.path),
    );
  }

  /** Forgets holders without a word on why, as when their machine goes out of sight. */
  drop(machine: string, which: (entry: RosterEntry) => boolean = () => true): void {
    const gone = this.ofMachine(machine)
      .filter(which)
      .map(({ info }) => ({ id: info.id, reason: 'withdrawn' as const }));
    this.apply(machine, { full: false, holders: [], gone });
  }

  get machineIds(): string[] {
    return [...this.machines.keys()];
  }

  get(machine: string, id: string): RosterEntry | undefined {
    return this.machines.get(machine)?.get(id);
  }

  ofMachine(machine: string): RosterEntry[] {
    return [...(this.machines.get(machine)?.values() ?? [])];
  }

  inRepository(repository: string): RosterEntry[] {
    return [...(this.repositories.get(repository)?.entries ?? [])];
  }

  pathsIn(repository: string): Iterable<string> {
    return this.repositories.get(repository)?.byPath.keys() ?? [];
  }

  holdersOf(repository: string, path: string): readonly RosterEntry[] {
    return this.repositories.get(repository)?.byPath.get(path) ?? [];
  }

  private patch(entry: RosterEntry, patch: HolderPatch, changes: RosterChange[]): void {
    const index = ensure(this.repositories, entry.info.repository, () => new RepositoryIndex());
    const isOnlyActivity =
      patch.files.length + patch.released.length === 0 &&
      index.entries.has(entry) &&
      lastingPartOf(entry.info) === lastingPartOf(patch.info);
    if (!isOnlyActivity) this.revision++;
    entry.info = patch.info;
    index.entries.add(entry);
    // What was worked out from a map of files is kept for as long as that map is.
    if (patch.files.length + patch.released.length > 0) entry.files = new Map(entry.files);
    for (const { path, reason, cause } of patch.released) {
      const file = entry.files.get(path);
      if (!file) continue;
      entry.files.delete(path);
      index.remove(entry, path);
      changes.push({ entry, file, left: cause ?? reason });
    }
    for (const file of patch.files) {
      if (!entry.files.has(file.path)) index.add(entry, file.path);
      entry.files.set(file.path, file);
      changes.push({ entry, file });
    }
  }

  private remove(entry: RosterEntry | undefined, left: LeftReason, changes: RosterChange[]): void {
    if (!entry) return;
    this.revision++;
    const index = this.repositories.get(entry.info.repository);
    for (const file of entry.files.values()) {
      index?.remove(entry, file.path);
      changes.push({ entry, file, left });
    }
    index?.entries.delete(entry);
    if (index?.entries.size === 0) this.repositories.delete(entry.info.repository);
    this.machines.get(entry.machine)?.delete(entry.info.id);
  }
}

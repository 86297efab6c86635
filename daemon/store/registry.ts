/** The tracked repositories: the workspaces' and this machine's own. */

import { z } from 'zod';
import { ensure } from '../../shared/collections.js';
import type { StoredFile } from '../../shared/node/stored-file.js';
import type { Repository } from '../../shared/protocol.js';
import { type Clone, isCloneOf } from '../model/repositories.js';
import type { Tracked, Tree } from '../model/tree.js';
import type { StateFiles } from '../platform/state-files.js';
import { storedRepository } from '../team/stored.js';
import type { Workspaces } from '../team/workspaces.js';

const registrySchema = z.object({
  local: z.array(storedRepository),
  /** Git directories that are a repository by the user's word, and not by their remotes. */
  named: z.record(z.string(), z.string()),
  /** Tracked with `--local`, and so shared with no workspace, even one that tracks it. */
  keptLocal: z.array(z.string()),
  /** Repositories that the user knows a workspace to track, by `toldKey`. */
  told: z.array(z.string()),
  /** By repository: an integration branch that was chosen for this machine alone. */
  bases: z.record(z.string(), z.string()).default({}),
});
type Stored = z.infer<typeof registrySchema>;

interface Remembering {
  namedClone?: string;
  keptLocal: boolean;
  ownBase?: string;
  /** The id under which it was known so far. */
  replaces?: string;
}

function toldKey({
  repository,
  keptLocal,
}: {
  repository: Repository;
  keptLocal?: boolean;
}): string {
  return keptLocal ? `local ${repository.id}` : repository.id;
}

export class Registry {
  private readonly file: StoredFile<Stored>;
  private stored: Stored;

  constructor(
    files: StateFiles,
    private readonly workspaces: Workspaces,
    private readonly changed: () => void = (): void => {},
  ) {
    const format = { version: 1, schema: registrySchema, precious: true };
    this.file = files.open('repositories.json', format);
    this.stored = this.file.read() ?? { local: [], named: {}, keptLocal: [], told: [], bases: {} };
  }

  /** A repository belongs to one workspace: the first joined that tracks it, unless it is kept local. */
  get all(): Tracked[] {
    const workspace = this.workspaces.alone;
    const own = [...this.stored.local, ...this.workspaces.repositoriesOfLost];
    const local = own.map((repository) => ({ repository, workspace }));
    const kept = local.filter(({ repository }) => this.isKeptLocal(repository.id));
    const byId = new Map<string, Tracked>();
    for (const tracked of [...kept, ...this.shared, ...local]) {
      ensure(byId, tracked.repository.id, () => tracked);
    }
    return [...byId.values()];
  }

  /** It said what is kept local, so without it nothing may be published unasked. */
  get isLost(): boolean {
    return this.file.isLost;
  }

  /** Goes on from what is left, so that a loss is acted on once. */
  acceptLoss(): void {
    this.save(this.stored);
  }

  byId(id: string): Tracked | undefined {
    return this.all.find(({ repository }) => repository.id === id);
  }

  find(clone: Clone, among: Tracked[] = this.all): Tracked | undefined {
    const gitDirs = [clone.commonDir, ...(clone.sources ?? [])];
    const named = gitDirs.map((gitDir) => this.stored.named[gitDir]).find(Boolean);
    const byName = among.find(({ repository }) => repository.id === named);
    return byName ?? among.find(({ repository }) => isCloneOf(clone, repository));
  }

  /** What the joined workspaces track, whether or not this machine goes along. */
  get shared(): Tracked[] {
    return this.workspaces.joined.flatMap((workspace) =>
      workspace.repositories.map((repository) => {
        const base = this.stored.bases[repository.id] ?? repository.base;
        return { repository: { ...repository, base }, workspace };
      }),
    );
  }

  isKeptLocal(id: string): boolean {
    return this.stored.keptLocal.includes(id);
  }

  /** Also done for a workspace's repository, so that own warnings go on after `runi leave`. */
  remember(repository: Repository, how: Remembering): void {
    const { id } = repository;
    const { local, named, keptLocal, told, bases } = this.without(how.replaces ?? id);
    const isOther = (other: string): boolean => other !== id;
    this.save({
      local: [...local.filter((other) => isOther(other.id)), repository],
      named: {
        ...(how.replaces ? named : this.stored.named),
        ...(how.namedClone && { [how.namedClone]: id }),
      },
      keptLocal: keptLocal.filter(isOther).concat(how.keptLocal ? id : []),
      told,
      bases: { ...bases, ...(how.ownBase && { [id]: how.ownBase }) },
    });
  }

  ownBaseOf(id: string): string | undefined {
    return this.stored.bases[id];
  }

  forget(id: string): void {
    this.save(this.without(id));
  }

  /** The workspaces' entries for these worktrees that the user has yet to hear of. */
  untold(trees: Tree[]): (Tracked & { keptLocal: boolean })[] {
    const entries = trees.flatMap((tree) => {
      const keptLocal = this.isKeptLocal(tree.repository.id);
      const { repository, workspace } = (keptLocal && this.find(tree.clone, this.shared)) || tree;
      const entry = { repository, workspace, keptLocal };
      return workspace.uplink && !this.stored.told.includes(toldKey(entry)) ? [entry] : [];
    });
    return [...new Map(entries.map((entry) => [entry.repository.id, entry])).values()];
  }

  markTold(entries: { repository: Repository; keptLocal?: boolean }[]): void {
    if (entries.length === 0) return;
    this.save({
      ...this.stored,
      told: [...new Set([...this.stored.told, ...entries.map(toldKey)])],
    });
  }

  private without(id: string): Stored {
    const { local, named, keptLocal, told, bases } = this.stored;
    const { [id]: _base, ...otherBases } = bases;
    return {
      local: local.filter((repository) => repository.id !== id),
      named: Object.fromEntries(Object.entries(named).filter(([, other]) => other !== id)),
      keptLocal: keptLocal.filter((other) => other !== id),
      told: told.filter((key) => !key.endsWith(id)),
      bases: otherBases,
    };
  }

  private save(stored: Stored): void {
    this.file.write(stored);
    this.stored = stored;
    this.changed();
  }
}

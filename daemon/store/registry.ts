/** The tracked repositories: the workspaces' and this machine's own. */
import { z } from 'zod';
import type { StoredFile } from '../../shared/node/stored-file.js';
import { type Repository, repositorySchema } from '../../shared/protocol.js';
import { type Clone, isCloneOf } from '../model/repositories.js';
import type { StateFiles } from '../platform/state-files.js';
import type { Workspace } from '../team/workspace.js';
import type { Workspaces } from '../team/workspaces.js';

export interface Tracked {
  repository: Repository;
  workspace: Workspace;
}

const registrySchema = z.object({
  local: z.array(repositorySchema),
  /** Git directories that are a repository by the user's word, and not by their remotes. */
  named: z.record(z.string(), z.string()),
  /** Tracked with `--local`, and so not shared by a later `runi join`. */
  keptLocal: z.array(z.string()),
  /** Repositories that the user knows to be tracked. */
  told: z.array(z.string()),
});
type Stored = z.infer<typeof registrySchema>;

export class Registry {
  private readonly file: StoredFile<Stored>;
  private stored: Stored;

  constructor(
    files: StateFiles,
    private readonly workspaces: Workspaces,
  ) {
    const format = { version: 1, schema: registrySchema, precious: true };
    this.file = files.open('repositories.json', format);
    this.stored = this.file.read() ?? { local: [], named: {}, keptLocal: [], told: [] };
  }

  /** A repository belongs to one workspace: the first joined that tracks it, or else to none. */
  get all(): Tracked[] {
    const byId = new Map<string, Tracked>();
    for (const workspace of this.workspaces.all) {
      const isAlone = workspace === this.workspaces.alone;
      for (const repository of isAlone ? this.stored.local : workspace.repositories) {
        if (!byId.has(repository.id)) byId.set(repository.id, { repository, workspace });
      }
    }
    return [...byId.values()];
  }

  byId(id: string): Tracked | undefined {
    return this.all.find(({ repository }) => repository.id === id);
  }

  find(clone: Clone): Tracked | undefined {
    const named = this.stored.named[clone.commonDir];
    const byName = named === undefined ? undefined : this.byId(named);
    return byName ?? this.all.find(({ repository }) => isCloneOf(clone, repository));
  }

  isKeptLocal(id: string): boolean {
    return this.stored.keptLocal.includes(id);
  }

  /** Also done for a workspace's repository, so that own warnings go on after `runi leave`. */
  remember(repository: Repository, how: { namedClone?: string; keptLocal: boolean }): void {
    const { id } = repository;
    const { local, keptLocal, told } = this.without(id);
    this.save({
      local: [...local, repository],
      named: { ...this.stored.named, ...(how.namedClone && { [how.namedClone]: id }) },
      keptLocal: how.keptLocal ? [...keptLocal, id] : keptLocal,
      told: [...told, id],
    });
  }

  forget(id: string): void {
    this.save(this.without(id));
  }

  wasTold(id: string): boolean {
    return this.stored.told.includes(id);
  }

  markTold(ids: string[]): void {
    this.save({ ...this.stored, told: [...new Set([...this.stored.told, ...ids])] });
  }

  private without(id: string): Stored {
    const { local, named, keptLocal, told } = this.stored;
    return {
      local: local.filter((repository) => repository.id !== id),
      named: Object.fromEntries(Object.entries(named).filter(([, other]) => other !== id)),
      keptLocal: keptLocal.filter((other) => other !== id),
      told: told.filter((other) => other !== id),
    };
  }

  private save(stored: Stored): void {
    this.file.write(stored);
    this.stored = stored;
  }
}

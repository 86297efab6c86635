import { RuniError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import { type Repository, repositorySchema } from '../../shared/protocol.js';
import { requireAdmin } from './members.js';
import type { Caller, Edit } from './workspace.js';

/** A known repository keeps its name, and takes the new remotes and an admin's new base. */
export function track(edit: Edit, caller: Caller, repository: Repository): void {
  const { repositories } = edit.state;
  const known = repositories.get(repository.id);
  if (!known && repositories.all.size >= LIMITS.repositoriesPerWorkspace) {
    throw new RuniError(
      `This workspace tracks its limit of ${LIMITS.repositoriesPerWorkspace} repositories.`,
      'Ask an admin to untrack one: runi untrack',
    );
  }
  if (known && repository.base !== undefined && repository.base !== known.base) {
    requireAdmin(edit.state, caller, "change the team's base");
  }
  const remotes = [...new Set([...(known?.remotes ?? []), ...repository.remotes])];
  if (!repositorySchema.shape.remotes.safeParse(remotes).success) {
    throw new RuniError(
      'This repository is already known by as many remotes as a relay keeps.',
      'Add one of those to your clone: git remote add NAME URL',
    );
  }
  edit.put('repositories', repository.id, {
    id: repository.id,
    name: known?.name ?? repository.name,
    remotes,
    rootCommit: known?.rootCommit ?? repository.rootCommit,
    base: repository.base ?? known?.base,
  });
}

export function untrack(edit: Edit, repository: string): void {
  edit.delete('repositories', repository);
  edit.deleteAll('claims', edit.state.claims.by('repository', repository));
  for (const [id, work] of edit.state.unmerged.all) {
    if (work.info.repository === repository) edit.delete('unmerged', id);
  }
}

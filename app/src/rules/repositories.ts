import { shortestEnds } from '../../../shared/folder-names.js';
import type { RepositorySummary } from '../../../shared/local-api.js';

/** Each repository's name and, where several have one name, what tells it apart. */
export function labelRepositories(repositories: RepositorySummary[]): string[] {
  return repositories.map((repository) => {
    const namesakes = repositories.filter(({ name }) => name === repository.name);
    if (namesakes.length === 1) return repository.name;
    const places = namesakes.map(({ worktrees, workspace, id }) => {
      return worktrees[0] ?? `${id}/${workspace ?? 'no clone in use'}`;
    });
    const place = shortestEnds(places)[namesakes.indexOf(repository)] as string;
    // A narrow picker cuts the end off, so what differs comes first.
    return place.endsWith(`/${repository.name}`) ? place : `${place}: ${repository.name}`;
  });
}

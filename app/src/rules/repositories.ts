import type { RepositorySummary } from '../../../shared/local-api.js';

/** For each path, the fewest folders from its end that no other path ends in. */
export function shortestEnds(paths: string[]): string[] {
  const split = paths.map((path) => path.split(/[\\/]/));
  return split.map((own) => {
    const endOf = (folders: string[], count: number): string => folders.slice(-count).join('/');
    const isShared = (count: number): boolean =>
      split.some((other) => other !== own && endOf(other, count) === endOf(own, count));
    let count = 1;
    while (count < own.length && isShared(count)) count++;
    return endOf(own, count);
  });
}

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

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

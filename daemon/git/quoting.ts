/** git's C-style quoting of paths, for the commands that have no `-z`. */

export function quotePath(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

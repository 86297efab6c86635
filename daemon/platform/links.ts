import { join } from 'node:path';
import { parentOf } from '../../shared/paths.js';
import { look } from './stamp.js';

/** Gives the symbolic link on the way to a path under `root`, if any. Looks at each directory once. */
export function linkFinder(root: string): (path: string) => string | undefined {
  const known = new Map<string, string | undefined>([['', undefined]]);
  return function linkAbove(path: string): string | undefined {
    const parent = parentOf(path);
    if (!known.has(parent)) {
      const isLink = (): boolean => look(join(root, parent))?.isSymbolicLink() === true;
      known.set(parent, linkAbove(parent) ?? (isLink() ? parent : undefined));
    }
    return known.get(parent);
  };
}

/** Untracked files stay where they are in a sync, and what is run on its result needs them. */

import { join } from 'node:path';
import { rawFields, spelled } from '../git.js';
import { FROM_THE_DISK, updatedTree } from '../trees.js';
import type { Setting } from './combine.js';

export async function withUntracked({ checkout, context }: Setting, tree: string): Promise<string> {
  const { git, folder } = checkout;
  const listings = await Promise.all([
    git(['ls-files', '-z', '--others', '--exclude-standard']),
    // Those that are only meant to be added.
    git(['diff-files', '-z', '--name-only', '--diff-filter=A', '--ita-invisible-in-index']),
  ]);
  const paths = listings.flatMap(({ stdout }) => rawFields(stdout));
  const visible = await context.call('visible', { cwd: context.cwd, paths: paths.map(spelled) });
  const shown = new Set<string>(visible.paths);
  const files = paths.filter((path) => shown.has(spelled(path)));
  return updatedTree(git, { tree, index: join(folder, 'index.tried') }, FROM_THE_DISK, files);
}

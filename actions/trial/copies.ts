/** A setup can copy the project's own files among its dependencies, as `pip install .` does. */

import { lstatSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { groupBy } from '../../shared/collections.js';
import { type Git, rawFields, spelled } from '../git.js';
import { type Copied, isDependency, isSource } from './outdated.js';

function sizeOf(file: string): number | undefined {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return stats?.isFile() ? stats.size : undefined;
}

export async function copiedBySetup(git: Git, root: string): Promise<Copied> {
  const listed = async (...flags: string[]): Promise<string[]> =>
    rawFields((await git(['ls-files', '-z', ...flags])).stdout).map(spelled);
  const [tracked, others] = await Promise.all([listed(), listed('--others')]);
  const names = new Set(tracked.map((path) => posix.basename(path)));
  const keyOf = (path: string): string => `${posix.basename(path)}\0${sizeOf(join(root, path))}`;
  const namesakes = others.filter((path) => names.has(posix.basename(path)) && isDependency(path));
  const installed = groupBy(namesakes, keyOf);
  const contentOf = (path: string): Buffer => readFileSync(join(root, path));
  const files = tracked
    .filter((path) => sizeOf(join(root, path)) !== undefined)
    .filter((path) =>
      installed.get(keyOf(path))?.some((copy) => contentOf(copy).equals(contentOf(path))),
    );
  // A licence or an empty file is the same in many packages, and says nothing of its folder.
  const sources = files.filter((path) => isSource(path) && sizeOf(join(root, path)));
  return { files, folders: [...new Set(sources.map((path) => posix.dirname(path)))] };
}

import { rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { MODES } from '../../git/objects.js';
import { gitFields, runGit } from '../../git/run.js';
import type { Readers } from '../../work/readers.js';
import type { DiskFiles } from './file-state.js';

/** A rule such as `.venv/` is meant for a link to that directory too, though git lists the link. */
export async function ignoredAsDirectories(readers: Readers, files: DiskFiles): Promise<string[]> {
  const { checkout, store } = readers;
  const inside: string[] = [];
  for (const [path, { entry, candidate }] of files) {
    // git is asked about a file inside each, under a name that no rule ignores by itself.
    if (entry?.mode === MODES.link && candidate.state === 'untracked')
      inside.push(`${entry.mode} ${entry.blob}\t${path}/${posix.basename(path)}\0`);
  }
  if (inside.length === 0) return [];
  const index = join(store.gitDir, 'links');
  rmSync(index, { force: true });
  await runGit(store, ['update-index', '-z', '--index-info'], { index, input: inside.join('') });
  const args = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'];
  // git would otherwise make this index sparse, and write trees to do so.
  const config = ['core.sparseCheckout=false', 'index.sparse=false'];
  return (await gitFields(checkout, args, { index, config })).map(posix.dirname);
}

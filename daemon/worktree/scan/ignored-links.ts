import { writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { type Entry, MODES } from '../../git/objects.js';
import { encodeIndex } from '../../git/private-index.js';
import { gitFields } from '../../git/run.js';
import type { Readers } from '../../work/readers.js';
import type { DiskFiles } from './file-state.js';

/** A rule such as `.venv/` is meant for a link to that directory too, though git lists the link. */
export async function ignoredAsDirectories(
  { checkout, store }: Readers,
  files: DiskFiles,
): Promise<string[]> {
  const inside = new Map<string, Entry>();
  for (const [path, { entry, candidate }] of files) {
    // git is asked about a file inside each, under a name that no rule ignores by itself.
    if (entry?.mode === MODES.link && candidate.state === 'untracked')
      inside.set(`${path}/${posix.basename(path)}`, entry);
  }
  if (inside.size === 0) return [];
  const index = join(store.gitDir, 'links');
  writeFileSync(index, encodeIndex(await store.open(), inside));
  const args = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'];
  // git would otherwise make this index sparse, and write trees to do so.
  const config = ['core.sparseCheckout=false', 'index.sparse=false'];
  return (await gitFields(checkout, args, { index, config })).map(posix.dirname);
}

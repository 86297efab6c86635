/** Rules of `.gitignore` files that are in commits, and not on the disk. */

import { join } from 'node:path';
import { parentOf } from '../../shared/paths.js';
import { emptyTree } from '../git/objects.js';
import type { CloneState } from '../git/ref-reader.js';
import { gitFields, inRecords, runGit } from '../git/run.js';
import { look } from '../platform/stamp.js';
import type { Named, Reader } from './branch-rules.js';
import { parseRules, type RuleFile } from './rule-file.js';

/** What a partial clone lacks has never been on its disk. */
const UNLESS_UNFETCHED = { answers: [128] };

interface Changed {
  path: string;
  before: string;
  after: string;
}

async function changedBetween(
  { store, cache }: Reader,
  { objectsId }: CloneState,
  trees: string[],
): Promise<Changed[]> {
  const args = ['diff-tree', '-r', '-z', ...trees, '--', ':(glob)**/.gitignore'];
  const fields = await cache.load(`gitignores ${objectsId} ${trees}`, () =>
    gitFields(store, args, UNLESS_UNFETCHED),
  );
  return inRecords(fields, 2).map(([record = '', path = '']) => {
    const [, , before = '', after = ''] = record.split(' ');
    return { path, before, after };
  });
}

/** One that cannot be read hides all of its folder. */
function linesOf({ store, cache }: Reader, clone: CloneState, blob: string): Promise<string[]> {
  return cache.load(`gitignore ${clone.objectsId} ${blob}`, async () => {
    if (/^0+$/.test(blob)) return [];
    const { stdout } = await runGit(store, ['cat-file', 'blob', blob], UNLESS_UNFETCHED);
    const rules = parseRules(stdout);
    return 'lines' in rules ? rules.lines : ['*'];
  });
}

/** The lines that were there before are blank, which keeps the numbers of the others. */
async function addedRules(
  reader: Reader,
  clone: CloneState,
  { path, before, after }: Changed,
  name: string,
): Promise<RuleFile> {
  const old = new Set(await linesOf(reader, clone, before));
  const lines = await linesOf(reader, clone, after);
  const added = lines.map((line) => (old.has(line) && !line.startsWith('!') ? '' : line));
  return { name, folder: parentOf(path), lines: added };
}

/** git obeys those outside a sparse checkout too. */
export async function gitignoresOffDisk(
  reader: Reader,
  clone: CloneState,
  head: string,
): Promise<RuleFile[]> {
  const all = await changedBetween(reader, clone, [emptyTree(clone.config.objectFormat), head]);
  const offDisk = all.filter(({ path }) => !look(join(reader.checkout.root, path)));
  return Promise.all(offDisk.map((one) => addedRules(reader, clone, one, one.path)));
}

/** What `ref` has added since it forked from `main`. The untracked files that this hid are still on the disk. */
export async function gitignoresAddedBy(
  reader: Reader,
  clone: CloneState,
  { name, commit, hasNoParent }: Named,
  main: Named | undefined,
): Promise<RuleFile[]> {
  const from =
    main && !hasNoParent ? ['--merge-base', main.commit] : [emptyTree(clone.config.objectFormat)];
  const changed = await changedBetween(reader, clone, [...from, commit]);
  const files = await Promise.all(
    changed.map((one) => addedRules(reader, clone, one, `${name}:${one.path}`)),
  );
  // The whole team has the names in main, and a rule that was given up must not hide their conflicts.
  return files.map((file) => ({ ...file, spares: main?.name }));
}

/** The `.gitignore` files that a sparse checkout has taken off the disk. git still obeys them. */

import { join } from 'node:path';
import { parentOf } from '../../shared/paths.js';
import { emptyTree } from '../git/objects.js';
import type { CloneState } from '../git/ref-reader.js';
import { gitFields, inRecords, runGit } from '../git/run.js';
import { look } from '../platform/stamp.js';
import type { Reader } from './branch-rules.js';
import { parseRules, type RuleFile } from './rule-file.js';

/** What a partial clone lacks has never been on its disk. */
const UNLESS_UNFETCHED = { answers: [128] };

export async function readSparseRules(
  { checkout, store, cache }: Reader,
  { config, objectsId }: CloneState,
  head: string,
): Promise<RuleFile[]> {
  const trees = [emptyTree(config.objectFormat), head];
  const args = ['diff-tree', '-r', '-z', ...trees, '--', ':(glob)**/.gitignore'];
  const listed = await cache.load(`gitignores ${objectsId} ${head}`, () =>
    gitFields(store, args, UNLESS_UNFETCHED),
  );
  const read = async ([record = '', path = '']: string[]): Promise<RuleFile> => {
    const [, , , blob = ''] = record.split(' ');
    const rules = await cache.load(`gitignore ${objectsId} ${blob}`, async () => {
      const { stdout } = await runGit(store, ['cat-file', 'blob', blob], UNLESS_UNFETCHED);
      return parseRules(stdout);
    });
    return { name: path, folder: parentOf(path), lines: 'lines' in rules ? rules.lines : ['*'] };
  };
  const offDisk = inRecords(listed, 2).filter(([, path = '']) => !look(join(checkout.root, path)));
  return Promise.all(offDisk.map(read));
}

/** git can merge two additions to a lockfile into one key twice. */

import { hasDuplicateKey } from '../../shared/lockfiles.js';
import { readObjects } from '../git/trees.js';
import type { Readers } from './readers.js';

export function hasDuplicateKeyIn({ store, cache }: Readers, blob: string): Promise<boolean> {
  return cache.load(`duplicate key ${blob}`, async () => {
    const [object] = await readObjects(store, [blob]);
    return hasDuplicateKey(object?.content.toString() ?? '');
  });
}

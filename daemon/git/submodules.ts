import { join } from 'node:path';
import { isRepositoryPath } from '../../shared/paths.js';
import { look } from '../platform/stamp.js';
import { parseSetting } from './config.js';
import { type Checkout, checkoutAt } from './locate.js';
import { gitFields } from './run.js';
/** Those that are checked out, by their paths. None where `.gitmodules` is malformed. */
export async function readSubmodules(checkout: Checkout): Promise<Map<string, Checkout>> {
  const submodules = new Map<string, Checkout>();
  if (!look(join(checkout.root, '.gitmodules'))) return submodules;
  const args = ['config', '-z', '--file=.gitmodules', '--get-regexp', '^submodule\\..*\\.path$'];
  for (const entry of await gitFields(checkout, args, { answers: [1, 3, 128] })) {
    const path = parseSetting(entry).value;
    const found = isRepositoryPath(path) ? checkoutAt(join(checkout.root, path)) : undefined;
    if (found) submodules.set(path, found);
  }
  return submodules;
}

/** A submodule is a repository of its own, so work in one that is not tracked goes unseen. */

import { join } from 'node:path';
import { isRepositoryPath } from '../../shared/paths.js';
import type { Problem } from '../../shared/status.js';
import { quoted } from '../../shared/text.js';
import type { Checkout } from '../git/locate.js';
import { checkoutAt } from '../git/locate.js';
import { gitFields } from '../git/run.js';
import { readStatus } from '../git/status.js';
import { look } from '../platform/stamp.js';
import type { PrivacyRules } from '../privacy/rules.js';

export async function unseenSubmodules(
  checkout: Checkout,
  privacy: PrivacyRules,
  isTracked: (submodule: Checkout) => Promise<boolean>,
): Promise<Problem[]> {
  const submodules = await readSubmodules(checkout);
  const hidden = await privacy.hidden(submodules.keys());
  const problems: Problem[] = [];
  for (const [path, submodule] of submodules) {
    if (hidden.has(path)) continue;
    // One that git cannot read may have changes too.
    const status = await readStatus(submodule).catch(() => undefined);
    if (status?.dirty.size === 0 || (await isTracked(submodule).catch(() => false))) continue;
    const message = `The submodule ${quoted(path)} has changes and is not tracked, so Runi sees no overlap in it.`;
    problems.push({ message, fix: 'Run runi track inside it, or name it in .runi-ignore.' });
  }
  return problems;
}

/** Those that are checked out, by their paths. None where `.gitmodules` is malformed. */
async function readSubmodules(checkout: Checkout): Promise<Map<string, Checkout>> {
  const submodules = new Map<string, Checkout>();
  if (!look(join(checkout.root, '.gitmodules'))) return submodules;
  const args = ['config', '-z', '--file=.gitmodules', '--get-regexp', '^submodule\\..*\\.path$'];
  for (const entry of await gitFields(checkout, args, { answers: [1, 3, 128] })) {
    const path = entry.slice(entry.indexOf('\n') + 1);
    const found = isRepositoryPath(path) ? checkoutAt(join(checkout.root, path)) : undefined;
    if (found) submodules.set(path, found);
  }
  return submodules;
}

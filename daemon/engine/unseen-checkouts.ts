/** The checkouts beside and inside a worktree in which work goes unseen. */

import { basename } from 'node:path';
import { inDirectory } from '../../shared/shell.js';
import type { Problem } from '../../shared/status.js';
import { quoted } from '../../shared/text.js';
import { type Checkout, unlinkedRoots } from '../git/locate.js';
import { readStatus } from '../git/status.js';
import { readSubmodules } from '../git/submodules.js';
import type { PrivacyRules } from '../privacy/rules.js';

export function unseenWorktrees(checkout: Checkout): Problem[] {
  return unlinkedRoots(checkout).map((root) => ({
    message: `git cannot read the worktree ${quoted(basename(root))}, as after a move of its clone, so its work is not compared.`,
    fix: inDirectory(checkout.root, 'git worktree repair'),
  }));
}

/** A submodule is a repository of its own, and has to be tracked as one. */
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

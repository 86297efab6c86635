/** One side of each conflict in a file, together with all the lines that merge. */

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isLockfile } from '../../shared/lockfiles.js';
import { type Git, gitText, spelled } from '../git.js';
import { commandFor, mergedMode } from '../settle/conflicts.js';
import type { Versions } from '../settle/regions.js';
import type { Entry } from '../trees.js';
import type { SyncedCheckout } from './checkout.js';
import type { Setting } from './combine.js';
import type { Stop } from './replay.js';

/** As `git merge-file` exits for a binary file. */
const CANNOT_MERGE = 255;

/** Undefined for a binary file. */
export async function mergeFavouring(
  { git, folder }: SyncedCheckout,
  side: '--ours' | '--theirs',
  versions: Versions,
): Promise<Buffer | undefined> {
  const scratch = mkdtempSync(join(folder, 'merge-'));
  try {
    const files = (['yours', 'base', 'theirs'] as const).map((name) => {
      writeFileSync(join(scratch, name), versions[name], 'latin1');
      return join(scratch, name);
    });
    const args = ['merge-file', '--stdout', side, ...files];
    const { code, stdout } = await git(args, { answers: [CANNOT_MERGE] });
    return code === 0 ? stdout : undefined;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

export async function withContent(git: Git, entry: Entry, input: Buffer): Promise<Entry> {
  return { ...entry, blob: await gitText(git, ['hash-object', '-w', '--stdin'], { input }) };
}

/**
 * For the index. With git's own stages, `git checkout --ours` would also drop the other side's lines that
 * are in no conflict. A generated file is whole only as one side has made it.
 */
export async function withMergedStages({ checkout, place }: Setting, stop: Stop): Promise<Stop> {
  const open: Stop['open'] = [];
  for (const conflict of stop.open) {
    const { path, versions, reasons, stages } = conflict;
    const [base, yours, theirs] = stages;
    const isGenerated = isLockfile(spelled(path)) || commandFor(place.policy, spelled(path));
    if (!versions || !yours || !theirs || isGenerated || reasons.has('binary')) {
      open.push(conflict);
      continue;
    }
    const merged = async (entry: Entry, side: '--ours' | '--theirs'): Promise<Entry> => {
      const content = await mergeFavouring(checkout, side, versions);
      const mode = mergedMode(conflict) ?? entry.mode;
      return content ? withContent(checkout.git, { ...entry, mode }, content) : entry;
    };
    const sides = await Promise.all([merged(yours, '--ours'), merged(theirs, '--theirs')]);
    open.push({ ...conflict, stages: [base, ...sides] });
  }
  return { ...stop, open };
}

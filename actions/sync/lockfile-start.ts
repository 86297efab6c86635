/** What a lockfile is made anew from. An update that no manifest asks for is recorded nowhere else. */

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasDuplicateKey } from '../../shared/lockfiles.js';
import { gitText } from '../git.js';
import { textOf } from '../settle/conflicts.js';
import type { Conflict, Entry } from '../trees.js';
import type { SyncedCheckout } from './checkout.js';

/** As `git merge-file` exits for a binary file. */
const CANNOT_MERGE = 255;

/** A package manager may take a lockfile that it cannot read for none, and update everything. */
function isReadable(text: string): boolean {
  if (!text.startsWith('{')) return !hasDuplicateKey(text);
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Their version with those of your lines that are in no conflict, unless that is unreadable. */
export async function withCleanLines(
  { git, folder }: SyncedCheckout,
  { stages: [base, yours, theirs] }: Conflict,
): Promise<Entry | undefined> {
  const scratch = mkdtempSync(join(folder, 'lockfile-'));
  try {
    const files = Object.entries({ yours, base, theirs }).map(async ([name, entry]) => {
      writeFileSync(join(scratch, name), await textOf(git, entry), 'latin1');
      return join(scratch, name);
    });
    const args = ['merge-file', '--stdout', '--theirs', ...(await Promise.all(files))];
    const { code, stdout } = await git(args, { answers: [CANNOT_MERGE] });
    if (code !== 0 || !isReadable(stdout.toString())) return undefined;
    const blob = await gitText(git, ['hash-object', '-w', '--stdin'], { input: stdout });
    return { ...(theirs as Entry), blob };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** For doctor: a sync that has not ended. */

import { join } from 'node:path';
import type { Problem } from '../../shared/status.js';
import { SYNC_FOLDER } from '../../shared/syncs.js';
import { holdersOf } from '../lock.js';
import { isSameFile } from './checkout.js';
import { journalIn } from './journal.js';

export async function unfinishedSync(gitDir: string): Promise<Problem | undefined> {
  const folder = join(gitDir, SYNC_FOLDER);
  const stage = journalIn(folder).read()?.stage;
  if ((await holdersOf(join(folder, 'lock'))).length > 0) return undefined;
  if (stage === 'editing')
    return {
      message: 'A sync waits for its conflicts to be settled.',
      fix: 'runi sync --continue, or else: runi sync --undo',
    };
  const isLocked = isSameFile(join(folder, 'index-lock'), join(gitDir, 'index.lock'));
  if (stage !== 'moving' && !isLocked) return undefined;
  return {
    message: 'A sync was interrupted halfway. Nothing is lost.',
    fix: 'To finish it: runi sync. To return: runi sync --undo',
  };
}

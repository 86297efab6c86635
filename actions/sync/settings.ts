/** What a sync takes from the user's git settings. */

import { sideKeptBy } from '../../shared/merge-drivers.js';
import { type Git, gitText, rawFields, requireMergeTree, spelled } from '../git.js';

export interface GitSettings {
  signs: boolean;
  /** They turn a merge driver that drops one side unasked, as for `merge=ours`, into a conflict. */
  forMerges: string[];
}

/** It refuses a git that is too old. */
export async function readSettings(git: Git): Promise<GitSettings> {
  const [signs, drivers] = await Promise.all([
    gitText(git, ['config', '--type=bool', 'commit.gpgSign'], { answers: [1] }),
    git(['config', '-z', '--get-regexp', '^merge\\..*\\.driver$'], { answers: [1] }),
    requireMergeTree(git),
  ]);
  const forMerges = rawFields(drivers.stdout).flatMap((entry) => {
    const [key, command] = spelled(entry).split('\n');
    return sideKeptBy(command) ? `${key}=false` : [];
  });
  return { signs: signs === 'true', forMerges };
}

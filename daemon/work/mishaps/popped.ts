/** A stash that is popped on newer commits, and settled with its own file, drops what those commits did to it. */

import { type ReflogEntry, readReflog } from '../../git/reflog.js';
import type { Readers } from '../readers.js';
import { afterCommits } from './dropped-lines.js';
import { type Drop, dropsOfOldFiles, stepBetween } from './drops.js';
import { MOST_EVENTS } from './mishap.js';

/** `git stash` leaves this line in the reflog of HEAD, which outlasts the stash. */
function isStash({ action, detail }: ReflogEntry): boolean {
  return action === 'reset' && detail === 'moving to HEAD';
}

/** Where HEAD was at each stash, and where it had then gone by the next commit or stash. Newest first. */
function movesAfterStashes(ofHead: ReflogEntry[]): { before: string; after: string }[] {
  const moves = [];
  let after: string | undefined;
  for (const entry of ofHead) {
    if (isStash(entry) && after && after !== entry.commit)
      moves.push({ before: entry.commit, after });
    after =
      isStash(entry) || entry.action.startsWith('commit') ? undefined : (after ?? entry.commit);
  }
  return moves;
}

export async function readStashDrops(
  readers: Readers,
  reflog: ReflogEntry[],
  tip: string,
): Promise<Drop[]> {
  const moves = movesAfterStashes(await readReflog(readers.store))
    .map((move) => ({
      ...move,
      index: reflog.findLastIndex(({ commit }) => commit === move.after),
    }))
    .filter(({ index }) => index >= 0);
  const read = moves.slice(0, MOST_EVENTS).map(async ({ before, after, index }) => {
    const step = await stepBetween(readers, before, after, tip);
    const drops = step ? await dropsOfOldFiles(readers, step, 'stash') : [];
    return afterCommits(readers, drops, reflog.slice(0, index));
  });
  return (await Promise.all(read)).flat();
}

/**
 * `git checkout --ours FILE` settles a conflict, and also drops the other side's lines that had
 * merged cleanly. The next merge then takes them out of the integration branch without a word.
 * In a rebase the same command drops the branch's own lines.
 */

import type { ReflogEntry } from '../../git/reflog.js';
import type { Readers } from '../readers.js';
import { afterCommits, withoutLanded } from './dropped-lines.js';
import { type Drop, dropsIn, stepBetween } from './drops.js';
import { MOST_EVENTS } from './mishap.js';

const COMBINING = /^(commit \(merge\)|merge|pull|rebase)/;

export async function readMergeDrops(
  readers: Readers,
  reflog: ReflogEntry[],
  tip: string,
): Promise<Drop[]> {
  const merges = reflog.flatMap(({ action, detail, commit: after }, index) => {
    const before = reflog[index + 1]?.commit;
    return before && COMBINING.test(action) && detail !== 'Fast-forward'
      ? [{ before, after, index }]
      : [];
  });
  const read = merges.slice(0, MOST_EVENTS).map(async ({ before, after, index }) => {
    const step = await stepBetween(readers, before, after, tip);
    if (!step) return [];
    const key = `drops ${before} ${after} ${step.taken}`;
    const drops = await readers.cache.load(key, () => dropsIn(readers, step));
    return afterCommits(readers, drops, reflog.slice(0, index));
  });
  const drops = (await Promise.all(read)).flat();
  return Promise.all(drops.map((drop) => withoutLanded(readers, drop, tip)));
}

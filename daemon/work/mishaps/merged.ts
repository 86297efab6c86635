/**
 * `git checkout --ours FILE` settles a conflict, and also drops the other side's lines that had
 * merged cleanly. The next merge then takes them out of the integration branch without a word.
 * In a rebase the same command drops the branch's own lines.
 */

import { TIMING } from '../../../shared/timing.js';
import { mergeBases } from '../../git/base.js';
import { readCommits } from '../../git/commits.js';
import type { ReflogEntry } from '../../git/reflog.js';
import type { Readers } from '../readers.js';
import { afterCommits, withoutLanded } from './dropped-lines.js';
import { type Drop, dropsIn, stepBetween } from './drops.js';
import { MOST_EVENTS } from './mishap.js';

const COMBINING = /^(commit \(merge\)|merge|pull|rebase)/;

/** What a rebase was onto, or a merge's second parent. */
async function takenIn(
  { store }: Readers,
  { commit, detail }: ReflogEntry,
): Promise<string | undefined> {
  const onto = / onto ([0-9a-f]+)$/.exec(detail)?.[1];
  return onto ?? (await readCommits(store, [`${commit}^!`]))[0]?.parents[1];
}

/** Once the result has landed, the lines of either side are missing as a branch's own would be. */
async function landedDrops(readers: Readers, before: string, entry: ReflogEntry): Promise<Drop[]> {
  const after = entry.commit;
  const taken = await takenIn(readers, entry);
  const [fork] = taken ? await mergeBases(readers.store, before, taken) : [];
  if (!taken || !fork) return [];
  const ofBoth = await Promise.all([
    dropsIn(readers, { before, after, taken, fork }),
    dropsIn(readers, { before: taken, after, taken: before, fork }),
  ]);
  return ofBoth.flat().filter(({ own }) => own);
}

export async function readMergeDrops(
  readers: Readers,
  reflog: ReflogEntry[],
  tip: string,
  now: number,
): Promise<Drop[]> {
  const merges = reflog.flatMap((entry, index) => {
    const before = reflog[index + 1]?.commit;
    return before && COMBINING.test(entry.action) && entry.detail !== 'Fast-forward'
      ? [{ before, entry, index }]
      : [];
  });
  const read = merges.slice(0, MOST_EVENTS).map(async ({ before, entry, index }) => {
    const step = await stepBetween(readers, before, entry.commit, tip);
    const hasLanded = step?.taken === entry.commit;
    if (!step || (hasLanded && now - entry.time > TIMING.pushedKept)) return [];
    const drops = await readers.cache.load(`drops ${before} ${step.after} ${step.taken}`, () =>
      hasLanded ? landedDrops(readers, before, entry) : dropsIn(readers, step),
    );
    return afterCommits(readers, drops, reflog.slice(0, index));
  });
  const drops = (await Promise.all(read)).flat();
  return Promise.all(drops.map((drop) => withoutLanded(readers, drop, tip)));
}

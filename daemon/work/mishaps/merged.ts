/**
 * `git checkout --ours FILE` settles a conflict, and also drops the other side's lines that had
 * merged cleanly. The next merge then takes them out of the integration branch without a word.
 * In a rebase the same command drops the branch's own lines.
 */

import { TIMING } from '../../../shared/timing.js';
import { mergeBases } from '../../git/base.js';
import { readCommits } from '../../git/commits.js';
import { COMBINING, type ReflogEntry } from '../../git/reflog.js';
import type { Readers } from '../readers.js';
import { afterCommits, withLackedByHead, withoutLanded } from './dropped-lines.js';
import { type Drop, dropsIn, type Step, stepBetween } from './drops.js';
import { MOST_EVENTS } from './mishap.js';

/** What a rebase was onto, or a merge's second parent. */
async function takenIn(
  { store }: Readers,
  { commit, detail }: ReflogEntry,
): Promise<string | undefined> {
  const onto = / onto ([0-9a-f]+)$/.exec(detail)?.[1];
  return onto ?? (await readCommits(store, [`${commit}^!`]))[0]?.parents[1];
}

/** Where neither side is the integration branch, the lines of both are missing as a branch's own would be. */
async function dropsOfBoth(
  readers: Readers,
  { before, after, taken }: Omit<Step, 'fork'>,
): Promise<Drop[]> {
  const [fork] = await mergeBases(readers.store, before, taken);
  if (!fork) return [];
  const ofBoth = await Promise.all([
    dropsIn(readers, { before, after, taken, fork }),
    dropsIn(readers, { before: taken, after, taken: before, fork }),
  ]);
  return ofBoth.flat().filter(({ own }) => own);
}

/** A rebase onto a branch that has been rewritten is meant to leave its old lines behind, as may a sync be. */
function keepsBoth({ action, detail }: ReflogEntry, taken: string, remote: ReflogEntry[]): boolean {
  if (detail.startsWith('runi sync')) return false;
  const isPulled = remote.some(({ commit }) => commit === taken);
  const isRewritten = remote.some(({ detail }) => detail === 'forced-update');
  return !action.endsWith('(finish)') || (isPulled && !isRewritten);
}

/** `remote` is the reflog of the branch's upstream. */
export async function readMergeDrops(
  readers: Readers,
  { own: reflog, remote }: Record<'own' | 'remote', ReflogEntry[]>,
  { head, tip }: Record<'head' | 'tip', string>,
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
    const { after } = step;
    const taken = await readers.cache.load(`taken in ${entry.position}`, () =>
      takenIn(readers, entry),
    );
    const isOfBranch =
      taken && (hasLanded || (taken !== step.taken && keepsBoth(entry, taken, remote)));
    const key = `drops ${before} ${after} ${step.taken} ${isOfBranch}`;
    const drops = await readers.cache.load(key, async () => [
      ...(hasLanded ? [] : await dropsIn(readers, step)),
      ...(isOfBranch ? await dropsOfBoth(readers, { before, after, taken }) : []),
    ]);
    const standing = await afterCommits(readers, drops, reflog.slice(0, index));
    const placed = standing.map(async (drop) => {
      const unlanded = await withoutLanded(readers, drop, tip);
      const isOfTaken = drop.own !== undefined && drop.own === taken;
      return isOfTaken ? withLackedByHead(readers, unlanded, head) : unlanded;
    });
    return Promise.all(placed);
  });
  return (await Promise.all(read)).flat();
}

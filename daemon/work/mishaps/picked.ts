/** A cherry-pick that is settled with the picked file, whole, drops the target's lines that the picked commit never had. */

import { readCommits, readSigned } from '../../git/commits.js';
import type { ReflogEntry } from '../../git/reflog.js';
import type { Readers } from '../readers.js';
import { afterCommits } from './dropped-lines.js';
import { type Drop, dropsIn } from './drops.js';
import { MOST_EVENTS } from './mishap.js';

/** Only a cherry-pick that stopped is logged so. */
const SETTLED_PICK = 'commit (cherry-pick)';

async function dropsOfPick(readers: Readers, copy: string): Promise<Drop[]> {
  const { store, checkout } = readers;
  const [[own], others] = await Promise.all([
    readSigned(store, [`${copy}^!`]),
    readSigned(checkout, ['--branches', '--remotes', `^${copy}`]),
  ]);
  const original = others.findLast(({ mark }) => mark === own?.mark);
  if (!original) return [];
  const [[made], [picked]] = await Promise.all([
    readCommits(store, [`${copy}^!`]),
    readCommits(store, [`${original.id}^!`]),
  ]);
  const [taken, fork] = [made?.parents[0], picked?.parents[0]];
  if (!taken || !fork) return [];
  const drops = await dropsIn(readers, { before: original.id, after: copy, taken, fork });
  // A backport that is settled by hand often brings other lines along on purpose.
  return drops.filter(
    ({ own, names }) =>
      !own &&
      made?.changes.get(names.settled)?.after?.blob === picked?.changes.get(names.own)?.after?.blob,
  );
}

export async function readPickDrops(readers: Readers, reflog: ReflogEntry[]): Promise<Drop[]> {
  const picks = reflog.filter(({ action }) => action === SETTLED_PICK).slice(0, MOST_EVENTS);
  const read = picks.map(async (pick) => {
    const { commit } = pick;
    const drops = await readers.cache.load(`pick ${commit}`, () => dropsOfPick(readers, commit));
    return afterCommits(readers, drops, reflog.slice(0, reflog.indexOf(pick)));
  });
  return (await Promise.all(read)).flat();
}

/** What a branch's reflogs show to have gone wrong. */

import { uniqueBy } from '../../../shared/collections.js';
import { readReflog, withEarlierBranch } from '../../git/reflog.js';
import type { Refs } from '../../git/refs.js';
import type { IntegrationChanges } from '../integration-changes.js';
import type { Readers } from '../readers.js';
import type { BranchWork } from '../work.js';
import { stillDropped } from './dropped-lines.js';
import type { Drop } from './drops.js';
import { type Finished, onFinished, readFinished } from './finished.js';
import { type Forced, readForced } from './force-pushed.js';
import { readMergeDrops } from './merged.js';
import type { Mishap } from './mishap.js';
import { readPickDrops } from './picked.js';
import { readStashDrops } from './popped.js';
import { type Reset, readResets, undoneBy } from './undone.js';

export interface Past {
  resets: Reset[];
  drops: Drop[];
  forced: Forced | undefined;
  finished: Finished | undefined;
  /** Of the integration branch. */
  tip: string | undefined;
}

export interface PastOf {
  head: string;
  branch: string | null;
  /** The unlanded ones, by their short ids. */
  commits: string[];
  /** The remote's copy of the branch, as `origin/login`. */
  upstream: string | undefined;
  tip: string | undefined;
  /** Only where the integration branch has changed a file of the work's since its base. */
  landings: IntegrationChanges | undefined;
}

export async function readPast(readers: Readers, of: PastOf, now: number): Promise<Past> {
  const { head, branch, upstream, tip, landings } = of;
  const { store } = readers;
  const [own, remote] = await Promise.all([
    readReflog(store, branch === null ? 'HEAD' : `refs/heads/${branch}`),
    upstream ? readReflog(store, `refs/remotes/${upstream}`) : [],
  ]);
  const steps = branch === null ? own : await withEarlierBranch(store, branch, own, of.commits);
  const dropsUpTo = (landed: string): Promise<Drop[][]> =>
    Promise.all([
      readMergeDrops(readers, { own: steps, remote }, { head, tip: landed }, now),
      readStashDrops(readers, steps, landed),
      readPickDrops(readers, steps),
    ]);
  const [resets, drops, forced, finished] = await Promise.all([
    readResets(readers, steps),
    tip ? dropsUpTo(tip) : [],
    tip ? readForced(readers, { own, remote, branch, head, tip }, now) : undefined,
    landings && branch ? readFinished(readers, landings, { head, branch, own, remote }) : undefined,
  ]);
  return { resets, drops: drops.flat(), forced, finished, tip };
}

/** Those that `work` has not mended. */
export function mishapsIn(
  root: string,
  work: BranchWork,
  { resets, drops, forced, finished, tip }: Past,
  refs: Refs,
): Mishap[] {
  const undone = [...undoneBy(root, work, resets), ...stillDropped(root, work, drops)];
  return [
    ...uniqueBy(undone, ({ path }) => path),
    ...(forced?.lost ? [forced.lost] : []),
    ...(finished && tip ? [onFinished(root, work, finished, { tip, refs })] : []),
  ];
}

/** What happened between two scans: who edited what, and what left and why. */

import { keysWhere } from '../../../shared/collections.js';
import { shortId } from '../../../shared/text.js';
import { SECOND } from '../../../shared/timing.js';
import { isSquashing, switchedBy } from '../../git/operation.js';
import { authoredPaths, branchesWorkedOn, readReflog, STASH } from '../../git/reflog.js';
import type { ObjectStore } from '../../git/store.js';
import type { BranchWork } from '../../work/work.js';
import type { Worktree } from '../open.js';
import type { Reading } from '../scan/disk-reader.js';
import type { FileStates } from '../scan/file-state.js';
import type { ScanPoint } from '../scan/saved-scan.js';
import type { Scan } from '../types.js';
import { whatLeft } from './departures.js';
import { editOf, type Interval } from './edits.js';

/** What the last scan left. After a restart, `history` and `rules` are not known. */
export interface Before extends Partial<Pick<Reading, 'history' | 'rules'>> {
  point: ScanPoint | undefined;
  states: FileStates;
  stashes?: string[];
}

export interface Activity extends Omit<Scan, 'to' | 'committedElsewhere'> {
  authorship: Authorship;
  stashes: string[];
}

export async function activityBetween(
  worktree: Worktree,
  before: Before,
  reading: Reading,
): Promise<Activity> {
  const { clock, watchedSince } = worktree.options;
  const { point } = before;
  const { history, rules, candidates, states } = reading;
  const authorship =
    history && history !== before.history
      ? await readAuthorship(worktree.readers.store, history.head, point, watchedSince)
      : nothingAuthored(point?.reflogPosition);
  const isSameView =
    history && history.head === point?.head && history.base.tree === point?.base.tree;
  const from = point?.scannedAt ?? watchedSince;
  const viewChanged = !isSameView || rules !== before.rules;
  const interval = { from, to: clock.now(), viewChanged, authored: authorship.authored };
  const squashing = isSquashing(worktree.checkout);
  const edits = [...candidates].flatMap(([path, candidate]) => {
    const state = states.get(path);
    if (!state || (squashing && candidate.state === 'staged')) return [];
    if (!point && state.changedAt < from) return [];
    return editOf(path, before.states.get(path), state, interval) ?? [];
  });
  const hasSwitched = history && point && history.branch !== point.branch;
  const switched = hasSwitched ? { from: point.branch, to: history.branch } : undefined;
  const left = await whatLeft(worktree, { before, reading, from, switched, authorship });
  const stashes = (await readReflog(worktree.readers.store, STASH)).map(({ commit }) =>
    shortId(commit),
  );
  const droppedStashes = before.stashes?.filter((commit) => !stashes.includes(commit)) ?? [];
  const ofHead = { switched, switchedBy: switchedBy(worktree.checkout), authorship };
  return { from, edits, stashes, droppedStashes, ...ofHead, ...left };
}

export function scanOf(
  { authorship, stashes, ...activity }: Activity,
  newlyLeft: BranchWork[],
  to: number,
): Scan {
  const { authored, branchesLeft } = authorship;
  const committedElsewhere = branchesLeft.length > 0 && authored !== 'unknown' ? [...authored] : [];
  const scan = { ...activity, to, newestStash: stashes[0], committedElsewhere };
  // jj can leave work behind while HEAD names no branch before or after, which looks like a revert.
  for (const path of keysWhere(scan.departed, (how) => how === 'reverted')) {
    const work = newlyLeft.find(({ files }) => files.has(path));
    if (!work) continue;
    scan.departed.set(path, 'switched');
    scan.vanished.delete(path);
    scan.switched ??= { from: work.branch, to: null };
  }
  return scan;
}

interface Authorship {
  authored: Interval['authored'];
  /** One command can make a branch, commit to it and leave it, with no scan in between. */
  branchesLeft: string[];
  /** All that were left, since a merge too can leave unpushed work on one. */
  visited?: string[];
  reflogPosition: string | undefined;
}

function nothingAuthored(reflogPosition: string | undefined): Authorship {
  return { authored: new Set(), branchesLeft: [], reflogPosition };
}

/** What was committed here since the last scan or, before the first, since `watchedSince`. */
async function readAuthorship(
  store: ObjectStore,
  head: string | undefined,
  last: ScanPoint | undefined,
  watchedSince: number,
): Promise<Authorship> {
  if (head === undefined) return nothingAuthored(undefined);
  const reflog = await readReflog(store);
  const reflogPosition = reflog[0]?.position;
  const found = reflog.findIndex(({ position }) => position === last?.reflogPosition);
  const since = (last?.scannedAt ?? watchedSince) - SECOND;
  const count = found >= 0 ? found : reflog.filter(({ time }) => time > since).length;
  if (last && last.head !== head && count === 0) {
    return { authored: 'unknown', branchesLeft: [], reflogPosition };
  }
  const authored = await authoredPaths(store, reflog, count);
  const visited = reflog.slice(0, count).flatMap(({ left }) => left ?? []);
  return { authored, branchesLeft: branchesWorkedOn(reflog, count), visited, reflogPosition };
}

/** What happened between two scans: who edited what, and what left and why. */

import { join } from 'node:path';
import { SECOND } from '../../../shared/timing.js';
import type { Checkout } from '../../git/checkout.js';
import { isSquashing } from '../../git/operation.js';
import { readStashes, type Stash } from '../../git/stash.js';
import type { ObjectStore } from '../../git/store.js';
import type { Clock } from '../../platform/clock.js';
import type { Privacy } from '../../privacy/privacy.js';
import { IntegrationChanges } from '../../work/integration-changes.js';
import type { Readers } from '../../work/readers.js';
import { lookAtFile, removedBy } from '../scan/content.js';
import type { Reading } from '../scan/disk-reader.js';
import { type FileState, type FileStates, hasNewContent } from '../scan/file-state.js';
import type { ScanPoint } from '../scan/saved-scan.js';
import type { BranchWork, Departure, Edit, Scan } from '../types.js';
import { type Authorship, nothingAuthored, readAuthorship } from './authorship.js';
import { type Circumstances, departuresOf, leaversOf } from './departures.js';
import { editOf, type Interval } from './edits.js';

/** What the last scan left. After a restart, `history` and `rules` are not known. */
export interface Before extends Partial<Pick<Reading, 'history' | 'rules'>> {
  point: ScanPoint | undefined;
  states: FileStates;
}

export interface Activity {
  from: number;
  /** By the path as git spells it. */
  edits: Map<string, Edit>;
  departed: Map<string, Departure>;
  vanished: Scan['vanished'];
  switched: Scan['switched'];
  authorship: Authorship;
}

export interface ActivityInputs {
  readers: Readers;
  clock: Clock;
  privacy: Privacy;
  watchedSince: number;
}

/** `git stash` records the stash before it cleans the tree, and a scan can come between the two. */
const STASH_LEAD = 5 * SECOND;

export async function activityBetween(
  inputs: ActivityInputs,
  before: Before,
  reading: Reading,
): Promise<Activity> {
  const { readers, watchedSince } = inputs;
  const { point } = before;
  const { history, rules } = reading;
  const authorship =
    history && history !== before.history
      ? await readAuthorship(readers.store, history.head, point, watchedSince)
      : nothingAuthored(point?.reflogPosition);
  const isSameView =
    history && history.head === point?.head && history.base.tree === point?.base.tree;
  const from = point?.scannedAt ?? watchedSince;
  const viewChanged = !isSameView || rules !== before.rules;
  const edits = editsOf(inputs, before, reading, {
    from,
    to: inputs.clock.now(),
    viewChanged,
    authored: authorship.authored,
  });
  const hasSwitched = history && point && history.branch !== point.branch;
  const switched = hasSwitched ? { from: point.branch, to: history.branch } : undefined;
  const isStashed = stashFinder(readers.store, from - STASH_LEAD);
  const departed = await departedOf(inputs, before, reading, { switched, authorship, isStashed });
  const vanished = await vanishedOf(readers.checkout, before, reading, departed, isStashed);
  return { from, edits, departed, vanished, switched, authorship };
}

/** jj can leave work behind while HEAD names no branch before or after, which looks like a revert. */
export function withWorkLeft(activity: Activity, newlyLeft: BranchWork[]): Activity {
  const departed = new Map(activity.departed);
  const vanished = new Map(activity.vanished);
  let { switched } = activity;
  for (const [path, how] of activity.departed) {
    const work = newlyLeft.find(({ files }) => files.has(path));
    if (how !== 'reverted' || !work) continue;
    departed.set(path, 'switched');
    vanished.delete(path);
    switched ??= { from: work.branch, to: null };
  }
  return { ...activity, departed, vanished, switched };
}

/** git is asked only once a file needs it. */
function stashFinder(store: ObjectStore, since: number): Circumstances['isStashed'] {
  let stashes: Promise<Stash[]> | undefined;
  return async (path, { committed, changedAt }) => {
    if (committed) return false;
    stashes ??= readStashes(store, since);
    return (await stashes).some(({ madeBy, paths }) => madeBy >= changedAt && paths.has(path));
  };
}

function editsOf(
  { readers }: ActivityInputs,
  before: Before,
  { candidates, states }: Reading,
  interval: Interval,
): Map<string, Edit> {
  const edits = new Map<string, Edit>();
  const squashing = isSquashing(readers.checkout);
  for (const [path, candidate] of candidates) {
    const state = states.get(path);
    if (!state || (squashing && candidate.state === 'staged')) continue;
    if (!before.point && state.changedAt < interval.from) continue;
    const edit = editOf(path, before.states.get(path), state, interval);
    if (edit) edits.set(path, edit);
  }
  return edits;
}

async function vanishedOf(
  checkout: Checkout,
  { states, point }: Before,
  reading: Reading,
  departed: Activity['departed'],
  isStashed: Circumstances['isStashed'],
): Promise<Scan['vanished']> {
  const vanished: Scan['vanished'] = new Map();
  const isSameHead = reading.history !== undefined && reading.history.head === point?.head;
  const isUndone = (was: FileState, now: FileState | undefined): boolean =>
    isSameHead && !was.committed && now?.committed === true && hasNewContent(was, now);
  for (const [path, was] of states) {
    let how = departed.get(path);
    if (!how && isUndone(was, reading.states.get(path)))
      how = (await isStashed(path, was)) ? 'stashed' : 'reverted';
    if (how !== 'stashed' && how !== 'reverted') continue;
    const file = join(checkout.root, path);
    vanished.set(path, { how, at: lookAtFile(file)?.ctimeMs ?? removedBy(file) });
  }
  return vanished;
}

async function departedOf(
  { readers, privacy }: ActivityInputs,
  before: Before,
  { history, states }: Reading,
  {
    switched,
    authorship,
    isStashed,
  }: Pick<Activity, 'switched' | 'authorship'> & Pick<Circumstances, 'isStashed'>,
): Promise<Map<string, Departure>> {
  const leavers = leaversOf(before.states, states, switched !== undefined);
  if (leavers.size === 0 || !before.point) return new Map();
  const { base } = before.point;
  const exists = (branch: string | null): boolean =>
    branch === null || history?.clone.refs.has(`refs/heads/${branch}`) !== false;
  return departuresOf(leavers, states, {
    hidden: await privacy.hidden(leavers.keys()),
    integrationChanges: new IntegrationChanges(readers, history?.clone.objectsId ?? '', {
      commit: base.commit,
      tree: base.tree,
      tip: history?.base.tip,
    }),
    authored: authorship.authored === 'unknown' ? new Set() : authorship.authored,
    leftBranch: switched !== undefined && exists(switched.from),
    committedElsewhere: authorship.branchesLeft.some(exists),
    isStashed,
  });
}

/** What happened between two scans: who edited what, and what left and why. */

import { join } from 'node:path';
import { SECOND } from '../../../shared/timing.js';
import { IntegrationChanges } from '../../changes/integration-changes.js';
import type { Readers } from '../../changes/readers.js';
import type { Checkout } from '../../git/checkout.js';
import { isSquashing, lastStashedAt } from '../../git/operation.js';
import type { Refs } from '../../git/refs.js';
import type { Clock } from '../../platform/clock.js';
import type { Privacy } from '../../privacy/privacy.js';
import { lookAtFile, removedBy } from '../scan/content.js';
import { type FileState, type FileStates, hasNewContent } from '../scan/file-state.js';
import type { Snapshot } from '../scan/read-changes.js';
import type { ScanPoint } from '../scan/saved-scan.js';
import type { Departure, Edit, Scan } from '../types.js';
import { type Authorship, nothingAuthored, readAuthorship } from './authorship.js';
import { departuresOf, leaversOf } from './departures.js';
import { editOf, type Interval } from './edits.js';

/** What the last scan left. After a restart, `history` and `rules` are not known. */
export interface Before extends Partial<Pick<Snapshot, 'history' | 'rules'>> {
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
  snapshot: Snapshot,
  refs: Refs,
): Promise<Activity> {
  const { readers, watchedSince } = inputs;
  const { point } = before;
  const { history, rules } = snapshot;
  const authorship =
    history && history !== before.history
      ? await readAuthorship(readers.checkout, history.head, point, watchedSince)
      : nothingAuthored(point?.reflogPosition);
  const isSameView =
    history && history.head === point?.head && history.base.tree === point?.base.tree;
  const from = point?.scannedAt ?? watchedSince;
  const viewChanged = !isSameView || rules !== before.rules;
  const edits = editsOf(inputs, before, snapshot, {
    from,
    to: inputs.clock.now(),
    viewChanged,
    authored: authorship.authored,
  });
  const hasSwitched = history && point && history.branch !== point.branch;
  const switched = hasSwitched ? { from: point.branch, to: history.branch } : undefined;
  const departed = await departedOf(inputs, before, snapshot, { switched, authorship }, refs);
  const vanished = vanishedOf(readers.checkout, before, snapshot, departed);
  return { from, edits, departed, vanished, switched, authorship };
}

function editsOf(
  { readers }: ActivityInputs,
  before: Before,
  { candidates, states }: Snapshot,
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

function vanishedOf(
  checkout: Checkout,
  { states, point }: Before,
  snapshot: Snapshot,
  departed: Activity['departed'],
): Scan['vanished'] {
  const vanished: Scan['vanished'] = new Map();
  const isSameHead = snapshot.history !== undefined && snapshot.history.head === point?.head;
  const howUndone = (was: FileState, now: FileState | undefined): Departure | undefined => {
    if (!isSameHead || was.committed || !now?.committed || !hasNewContent(was, now))
      return undefined;
    return lastStashedAt(checkout) >= was.changedAt ? 'stashed' : 'reverted';
  };
  for (const [path, was] of states) {
    const name = path.normalize('NFC');
    const how = departed.get(name) ?? howUndone(was, snapshot.states.get(path));
    if (how !== 'stashed' && how !== 'reverted') continue;
    const file = join(checkout.root, path);
    vanished.set(name, { how, at: lookAtFile(file)?.ctimeMs ?? removedBy(file) });
  }
  return vanished;
}

async function departedOf(
  { readers, privacy }: ActivityInputs,
  before: Before,
  { history, states }: Snapshot,
  { switched, authorship }: Pick<Activity, 'switched' | 'authorship'>,
  refs: Refs,
): Promise<Map<string, Departure>> {
  const leavers = leaversOf(before.states, states, switched !== undefined);
  if (leavers.size === 0 || !before.point) return new Map();
  const { base, scannedAt } = before.point;
  const exists = (branch: string | null): boolean =>
    branch === null || refs.has(`refs/heads/${branch}`);
  const stashedAt = lastStashedAt(readers.checkout);
  return departuresOf(leavers, states, {
    hidden: await privacy.hidden(leavers.keys()),
    integrationChanges:
      history?.base.tree === base.tree
        ? history.integrationChanges
        : new IntegrationChanges(readers, {
            commit: base.commit,
            tree: base.tree,
            tip: history?.base.tip,
          }),
    authored: authorship.authored === 'unknown' ? new Set() : authorship.authored,
    leftBranch: switched !== undefined && exists(switched.from),
    committedElsewhere: authorship.branchesLeft.some(exists),
    stashedAt: stashedAt >= scannedAt - STASH_LEAD ? stashedAt : undefined,
  });
}

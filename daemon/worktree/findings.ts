/** What happened between two scans: who edited what, and what left and why. */

import { join } from 'node:path';
import { SECOND } from '../../shared/timing.js';
import type { Checkout } from '../git/checkout.js';
import { isSquashing, lastStashedAt } from '../git/operation.js';
import type { Refs } from '../git/refs.js';
import type { Privacy } from '../privacy/privacy.js';
import { type Authorship, nothingAuthored, readAuthorship } from './authorship.js';
import { lookAtFile, removedBy } from './content.js';
import { departuresOf, leaversOf } from './departures.js';
import { editOf, type Interval } from './edits.js';
import { type FileState, type FileStates, hasNewContent } from './file-state.js';
import type { Instruments } from './measure.js';
import type { Vantage } from './memory.js';
import type { Survey } from './surveyor.js';
import type { Departure, Edit, Scan } from './types.js';
import { Upstream } from './upstream.js';

/** What the last scan left. After a restart, `history` and `rules` are not known. */
export interface Before extends Partial<Pick<Survey, 'history' | 'rules'>> {
  vantage: Vantage | undefined;
  states: FileStates;
}

export interface Findings {
  from: number;
  /** By the path as git spells it. */
  edits: Map<string, Edit>;
  departed: Map<string, Departure>;
  vanished: Scan['vanished'];
  switched: Scan['switched'];
  authorship: Authorship;
}

export interface Setting {
  instruments: Instruments;
  privacy: Privacy;
  watchedSince: number;
}

/** `git stash` records the stash before it cleans the tree, and a scan can come between the two. */
const STASH_LEAD = 5 * SECOND;

export async function findingsOf(
  setting: Setting,
  before: Before,
  survey: Survey,
  refs: Refs,
): Promise<Findings> {
  const { instruments, watchedSince } = setting;
  const { vantage } = before;
  const { history, rules } = survey;
  const authorship =
    history && history !== before.history
      ? await readAuthorship(instruments.checkout, history.head, vantage, watchedSince)
      : nothingAuthored(vantage?.reflogPosition);
  const isSameView =
    history && history.head === vantage?.head && history.base.tree === vantage?.base.tree;
  const from = vantage?.scannedAt ?? watchedSince;
  const viewChanged = !isSameView || rules !== before.rules;
  const edits = editsOf(setting, before, survey, {
    from,
    to: Date.now(),
    viewChanged,
    authored: authorship.authored,
  });
  const hasSwitched = history && vantage && history.branch !== vantage.branch;
  const switched = hasSwitched ? { from: vantage.branch, to: history.branch } : undefined;
  const departed = await departedOf(setting, before, survey, { switched, authorship }, refs);
  const vanished = vanishedOf(instruments.checkout, before, survey, departed);
  return { from, edits, departed, vanished, switched, authorship };
}

function editsOf(
  { instruments }: Setting,
  before: Before,
  { candidates, states }: Survey,
  interval: Interval,
): Map<string, Edit> {
  const edits = new Map<string, Edit>();
  const squashing = isSquashing(instruments.checkout);
  for (const [path, candidate] of candidates) {
    const state = states.get(path);
    if (!state || (squashing && candidate.state === 'staged')) continue;
    if (!before.vantage && state.changedAt < interval.from) continue;
    const edit = editOf(path, before.states.get(path), state, interval);
    if (edit) edits.set(path, edit);
  }
  return edits;
}

function vanishedOf(
  checkout: Checkout,
  { states, vantage }: Before,
  survey: Survey,
  departed: Findings['departed'],
): Scan['vanished'] {
  const vanished: Scan['vanished'] = new Map();
  const isSameHead = survey.history !== undefined && survey.history.head === vantage?.head;
  const howUndone = (was: FileState, now: FileState | undefined): Departure | undefined => {
    if (!isSameHead || was.committed || !now?.committed || !hasNewContent(was, now))
      return undefined;
    return lastStashedAt(checkout) >= was.changedAt ? 'stashed' : 'reverted';
  };
  for (const [path, was] of states) {
    const name = path.normalize('NFC');
    const how = departed.get(name) ?? howUndone(was, survey.states.get(path));
    if (how !== 'stashed' && how !== 'reverted') continue;
    const file = join(checkout.root, path);
    vanished.set(name, { how, at: lookAtFile(file)?.ctimeMs ?? removedBy(file) });
  }
  return vanished;
}

async function departedOf(
  { instruments, privacy }: Setting,
  before: Before,
  { history, states }: Survey,
  { switched, authorship }: Pick<Findings, 'switched' | 'authorship'>,
  refs: Refs,
): Promise<Map<string, Departure>> {
  const leavers = leaversOf(before.states, states, switched !== undefined);
  if (leavers.size === 0 || !before.vantage) return new Map();
  const { base, scannedAt } = before.vantage;
  const exists = (branch: string | null): boolean =>
    branch === null || refs.has(`refs/heads/${branch}`);
  const stashedAt = lastStashedAt(instruments.checkout);
  return departuresOf(leavers, states, {
    hidden: await privacy.hidden(leavers.keys()),
    upstream:
      history?.base.tree === base.tree
        ? history.upstream
        : new Upstream(instruments, {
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

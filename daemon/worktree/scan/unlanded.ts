/** Decides which measured files are unlanded work. */

import { isDeepStrictEqual } from 'node:util';
import { SECOND } from '../../../shared/timing.js';
import type { History } from '../../changes/history.js';
import type { Checkout } from '../../git/checkout.js';
import { isSameEntry } from '../../git/objects.js';
import { runGit } from '../../git/run.js';
import type { UnlandedFile } from '../types.js';
import type { FileState, FileStates } from './file-state.js';

export async function markUnlanded(
  measured: FileStates,
  history: History,
  previous: FileStates,
  now: number,
): Promise<Map<string, FileState>> {
  const states = new Map<string, FileState>();
  const undecided = new Map<string, FileState>();
  for (const [path, measurement] of measured) {
    const state = { ...measurement, unlanded: undefined };
    states.set(path, state);
    if (state.change && !stillLanded(previous.get(path), state)) undecided.set(path, state);
  }
  const landed = await history.integrationChanges.landed(undecided);
  for (const [path, state] of undecided) {
    if (!landed.has(path))
      state.unlanded = unlandedFile(state, history.commitsOf.get(path), previous.get(path), now);
  }
  return states;
}

/** What was remembered to have landed is judged afresh once the integration branch is reset. */
export async function withoutUndoneLandings(
  checkout: Checkout,
  states: FileStates,
  lastTip: string | undefined,
  { base: { tip } }: History,
): Promise<FileStates> {
  if (!lastTip || !tip || tip === lastTip) return states;
  const others = new Map([...states].filter(([, { change, unlanded }]) => unlanded || !change));
  if (others.size === states.size) return states;
  // The old tip may have been pruned, which is an answer too.
  const { code } = await runGit(checkout, ['merge-base', '--is-ancestor', lastTip, tip], {
    answers: [1, 128],
  });
  return code === 0 ? states : others;
}

/** Later edits to the integration branch can hide that a change landed, so that is remembered. */
function stillLanded(before: FileState | undefined, now: FileState): boolean {
  if (!before?.change || before.unlanded) return false;
  const renameOf = (state: FileState): unknown =>
    state.change?.renamedTo ?? state.change?.renamedFrom;
  if (!isDeepStrictEqual(renameOf(before), renameOf(now))) return false;
  return before.premises === now.premises && isSameEntry(before.entry, now.entry);
}

function unlandedFile(
  state: FileState,
  commits: { first: string; lastAt: number } | undefined,
  before: FileState | undefined,
  now: number,
): UnlandedFile | undefined {
  const { change, generated, changedAt, committed } = state;
  if (!change) return undefined;
  const known = before?.unlanded;
  if (known?.generated === generated && known.change.firstCommit === commits?.first) {
    if (before?.change === change || isDeepStrictEqual(before?.change, change)) return known;
  }
  // A checkout writes old work anew.
  const modifiedAt =
    committed && commits ? Math.min(changedAt, commits.lastAt + SECOND) : changedAt;
  return {
    change: commits ? { ...change, firstCommit: commits.first } : change,
    modifiedAt: Math.floor(Math.min(modifiedAt, now)),
    generated,
  };
}

/** The source files that a branch's latest rebases and merges have changed under its work. */

import type { Arrived } from '../../../languages/index.js';
import { coveredLanguageOf } from '../../../shared/names/languages.js';
import { diffTrees } from '../../git/commits.js';
import { readReflog } from '../../git/reflog.js';
import type { ObjectStore } from '../../git/store.js';
import { MOST_EVENTS } from '../mishaps/mishap.js';

const TAKING_IN = /^(commit \(merge\)|merge|pull|rebase)/;

export async function arrivedOn(store: ObjectStore, branch: string | null): Promise<Arrived> {
  const reflog = await readReflog(store, branch === null ? 'HEAD' : `refs/heads/${branch}`);
  const steps = reflog.flatMap(({ action, commit }, place) => {
    const before = reflog[place + 1]?.commit;
    return before && TAKING_IN.test(action) ? { before, after: commit } : [];
  });
  const arrived = new Map<string, string | undefined>();
  // The oldest step comes last, so its blobs stand.
  for (const { before, after } of steps.slice(0, MOST_EVENTS)) {
    for (const [path, change] of await diffTrees(store, before, after))
      if (coveredLanguageOf(path)) arrived.set(path, change.before?.blob);
  }
  return arrived;
}

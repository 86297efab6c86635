/** Work that was squashed and then reverted has not landed: git would merge it in again. */

import { ensure } from '../../shared/collections.js';
import type { Commit, TreeChange } from '../git/commits.js';

type Step = TreeChange & { place: number };

/** The commit `id` takes back the commit `of`. */
export interface Revert {
  id: string;
  of: string;
  paths: string[];
}

export interface Lasting {
  /** What each commit did to a file, oldest first, unless it was reverted. */
  earlier: Map<string, TreeChange[]>;
  reverts: Revert[];
}

/**
 * What `commits`, oldest first, did to each file, without the versions that have a reverted commit in them.
 * A revert changes the same files as that commit, and quotes its subject or puts one of them back exactly.
 */
export function lastingChanges(commits: Commit[]): Lasting {
  const reverts: Revert[] = [];
  const steps = new Map<string, Step[]>();
  const places = new Map<string, number>();
  const keyOf = (path: string, from: TreeChange['before'], to: TreeChange['after']): string =>
    `${from?.blob} ${to?.blob} ${path}`;
  for (const [place, { id, changes, subject }] of commits.entries()) {
    const paths = [...changes.keys()];
    const hasSameFiles = (other: Commit | undefined): boolean =>
      other?.changes.size === changes.size && paths.every((path) => other.changes.has(path));
    const undone = Array.from(changes, ([path, { before, after }]) =>
      places.get(keyOf(path, after, before)),
    );
    const [, quoted] = /^Revert "(.+)"/.exec(subject) ?? [];
    const isQuoted = (other: Commit, at: number): boolean =>
      at < place && other.subject.startsWith(quoted ?? '');
    const named = quoted === undefined ? undefined : commits.findLastIndex(isQuoted);
    const reverted = [...new Set([named, ...undone])].find((at) => hasSameFiles(commits[at ?? -1]));
    const of = commits[reverted ?? -1]?.id;
    if (of) reverts.push({ id, of, paths });
    for (const [path, change] of changes) {
      // The same version may have landed once before, and is reverted all the same.
      const lasts = (step: Step): boolean =>
        step.place < (reverted ?? 0) && step.after?.blob !== change.before?.blob;
      if (reverted !== undefined) steps.set(path, steps.get(path)?.filter(lasts) ?? []);
      ensure(steps, path, () => []).push({ ...change, place });
      places.set(keyOf(path, change.before, change.after), place);
    }
  }
  return { earlier: steps, reverts };
}

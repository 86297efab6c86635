/** Sorts a merge's conflicts into those that a rule settles, those that a command makes anew, and the rest. */

import { covers } from '../../shared/patterns/covers.js';
import type { Policy } from '../../shared/policy.js';
import { type Git, gitText, type RawPath, spelled } from '../git.js';
import type { Conflict, Entry, Merge } from '../trees.js';
import type { Versions } from './regions.js';
import { type Settlement, settle } from './settle.js';

export interface Sorted {
  settled: (Settlement & { path: RawPath; mode: string })[];
  generated: (Conflict & { path: RawPath; command: string })[];
  open: (Conflict & { path: RawPath; versions?: Versions | undefined })[];
}

/** That of the side which has changed it. Undefined where git cannot choose. */
export function mergedMode({ stages: [base, yours, theirs] }: Conflict): string | undefined {
  if (yours?.mode === theirs?.mode || theirs?.mode === base?.mode) return yours?.mode;
  return yours?.mode === base?.mode ? theirs?.mode : undefined;
}

/** Both have a regular file, and git minds nothing but its lines. */
function isOfLines({ reasons, stages: [, yours, theirs] }: Conflict): boolean {
  const isPlain = [...reasons].every((reason) => reason === 'contents' || reason === 'binary');
  return isPlain && [yours, theirs].every((entry) => entry?.mode.startsWith('100'));
}

export async function textOf(git: Git, entry: Entry | undefined): Promise<string> {
  return entry ? (await git(['cat-file', 'blob', entry.blob])).stdout.toString('latin1') : '';
}

export async function versionsOf(git: Git, { stages }: Conflict): Promise<Versions> {
  const [base = '', yours = '', theirs = ''] = await Promise.all(
    Array.from(stages, (entry) => textOf(git, entry)),
  );
  return { base, yours, theirs };
}

export function commandFor({ regenerate = {} }: Policy, path: string): string | undefined {
  return Object.entries(regenerate).find(([pattern]) => covers(pattern, path))?.[1];
}

/** Yours is the merge's first side. */
export async function sortConflicts(
  git: Git,
  policy: Policy,
  { conflicts }: Merge,
  mayRun: (command: string) => boolean,
): Promise<Sorted> {
  const sorted: Sorted = { settled: [], generated: [], open: [] };
  for (const [path, conflict] of conflicts) {
    const command = commandFor(policy, spelled(path));
    const mode = mergedMode(conflict);
    if (!isOfLines(conflict) || !mode) sorted.open.push({ ...conflict, path });
    else if (command !== undefined && mayRun(command))
      sorted.generated.push({ ...conflict, path, command });
    else {
      const versions = await versionsOf(git, conflict);
      const settlement = conflict.reasons.has('binary')
        ? undefined
        : settle(policy, spelled(path), versions);
      if (settlement) sorted.settled.push({ ...settlement, path, mode });
      else sorted.open.push({ ...conflict, path, versions });
    }
  }
  return sorted;
}

/** Writes the settled files as objects. */
export async function storeSettled(
  git: Git,
  settled: Sorted['settled'],
): Promise<[RawPath, Entry][]> {
  const entries: [RawPath, Entry][] = [];
  for (const { path, mode, text } of settled) {
    const input = Buffer.from(text, 'latin1');
    const blob = await gitText(git, ['hash-object', '-w', '--stdin'], { input });
    entries.push([path, { mode, blob }]);
  }
  return entries;
}

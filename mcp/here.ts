/** Where a tool acts, and how its answer says so. */
import { LIMITS } from '../shared/limits.js';
import type { Call, Params, Results } from '../shared/local-api.js';
import { firstFew, quoted } from '../shared/text.js';

export type Place = Results['workingDirectory'];

/** Where the daemon finds the caller, or else in the first of the client's roots that is in a repository. */
export async function findPlace(
  call: Call,
  known: Params<'workingDirectory'>,
  listRoots: () => Promise<string[]>,
): Promise<Place> {
  const found = await call('workingDirectory', known);
  if (found.cwd) return found;
  for (const root of await listRoots()) {
    const inRoot = await call('workingDirectory', { cwd: root });
    if (inRoot.cwd) return { ...inRoot, session: found.session };
  }
  return found;
}

function quotedFolder(path: string): string {
  return quoted(path, LIMITS.pathLength);
}

export function describePlace({ worktree, isGuess, others = [] }: Place): string {
  const sentences = [
    `Worktree: ${worktree ? quotedFolder(worktree) : 'none'}.`,
    isGuess && 'Runi cannot tell where you work, so this is a guess.',
    others.length > 0 && `Your session also works in ${firstFew(others, quotedFolder)}.`,
    (isGuess || others.length > 0) && 'For another worktree, pass cwd.',
  ];
  return sentences.filter(Boolean).join(' ');
}

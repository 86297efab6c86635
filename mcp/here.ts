import type { Call, Caller } from '../shared/local-api.js';
import type { ToolContext } from './tool.js';

/**
 * Where a tool acts: in the server's directory if that is in a repository, or else in the calling
 * session's worktree, or else in the first of the client's roots that is in a repository.
 */
export async function findHere(
  call: Call,
  caller: Caller,
  listRoots: () => Promise<string[]>,
): Promise<ToolContext['here']> {
  const found = await call('workingDirectory', { cwd: process.cwd(), caller });
  // Finding a session uses up the hook that announced this call, so it is named from here on.
  const known = { ...caller, sessionHint: found.session ?? caller.sessionHint };
  if (found.cwd) return { cwd: found.cwd, caller: known };
  for (const root of await listRoots()) {
    const { cwd } = await call('workingDirectory', { cwd: root });
    if (cwd) return { cwd, caller: known };
  }
  return { cwd: process.cwd(), caller: known };
}

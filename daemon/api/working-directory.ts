import { homedir } from 'node:os';
import type { Params, Results } from '../../shared/local-api.js';
import type { Engine } from '../engine/engine.js';
import { locate } from '../git/locate.js';

/** Where a caller works whose directory may say nothing, as that of Cursor's MCP server does. */
export async function workingDirectory(
  { scopes }: Pick<Engine, 'scopes'>,
  { cwd, caller }: Params<'workingDirectory'>,
): Promise<Results['workingDirectory']> {
  // A home can be a repository of dotfiles, and still not be where anyone works.
  if (cwd !== homedir() && locate(cwd)) return { cwd };
  const session = await scopes.caller(caller, undefined);
  return { cwd: session?.current, session: session?.id };
}

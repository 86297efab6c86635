/** Where variables had moved agents' settings at setup, since a later change may run without them. */
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Home } from '../../shared/node/home.js';
import { StoredFile } from '../../shared/node/stored-file.js';
import type { Problem } from '../../shared/status.js';
import type { FileChange, InstallContext, Installer } from '../installer.js';

const movesSchema = z.array(z.object({ agent: z.string(), env: z.record(z.string(), z.string()) }));
type Moves = z.infer<typeof movesSchema>;

export class MovedFolders {
  private readonly file: StoredFile<Moves>;

  constructor(home: Home, report: (problem: Problem) => void) {
    const path = join(home.root, 'setup', 'variables.json');
    this.file = new StoredFile(path, { version: 1, schema: movesSchema }, report);
  }

  remember(agents: Installer[], env: NodeJS.ProcessEnv): void {
    const known = this.file.read() ?? [];
    const fresh = agents.flatMap(({ name: agent, folderVariables }): Moves => {
      const set = folderVariables.flatMap((name) => (env[name] ? [[name, env[name]]] : []));
      const move = { agent, env: Object.fromEntries(set) };
      const isNew = set.length > 0 && !known.some((old) => isDeepStrictEqual(old, move));
      return isNew ? [move] : [];
    });
    if (fresh.length > 0) this.file.write([...known, ...fresh]);
  }

  /** Plans for wherever the agent's settings are now, are by default, or were at a setup. */
  planEverywhere(
    installer: Installer,
    action: 'uninstall' | 'updateHooks',
    context: InstallContext,
  ): FileChange[] {
    const moves = (this.file.read() ?? []).filter(({ agent }) => agent === installer.name);
    const environments = [context.env, {}, ...moves.map(({ env }) => env)];
    const changes = environments.flatMap((env) => installer[action]({ ...context, env }));
    return [...new Map(changes.map((change) => [change.path, change])).values()];
  }

  forget(): void {
    this.file.remove();
  }
}

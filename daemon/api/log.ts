import { basename } from 'node:path';
import type { Params, Results } from '../../shared/local-api.js';
import { openDoors } from '../engine/briefings.js';
import type { Engine } from '../engine/engine.js';

type Parts = Pick<Engine, 'view' | 'journal'>;

const DEFAULT_ROWS = 200;

export async function log(
  engine: Parts,
  { session, limit }: Params<'log'>,
): Promise<Results['log']> {
  const [id] = session?.split('.') ?? [];
  const rows = engine.journal
    .read()
    .filter((row) => session === undefined || row.session === id || row.agentSession === session)
    .slice(-(limit ?? DEFAULT_ROWS));
  // A rule may have come since, and a worktree that is gone has no rules to ask.
  const names = rows.flatMap(({ root, path }) => (root && path ? [{ root, path }] : []));
  const doors = await openDoors(engine.view(), names);
  return {
    rows: rows.map(({ agentSession: _agentSession, root, path, ...rest }) => ({
      ...rest,
      worktree: root && basename(root),
      path: doors(root ?? '').show(path),
    })),
  };
}

import { basename } from 'node:path';
import type { Params, ResultOf } from '../../shared/local-api.js';
import { openDoors } from '../engine/doors.js';
import type { Engine } from '../engine/engine.js';

const DEFAULT_ROWS = 200;

export async function log(engine: Engine, { session, limit }: Params<'log'>): ResultOf<'log'> {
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

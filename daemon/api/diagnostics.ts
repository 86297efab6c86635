/** What the daemon is doing, and what it has told. */

import { basename } from 'node:path';
import type { Health, Params, ResultOf, WorkspaceHealth } from '../../shared/local-api.js';
import { VERSION } from '../../shared/node/install.js';
import { isoTime } from '../../shared/timing.js';
import { openDoors } from '../engine/doors.js';
import type { Engine } from '../engine/engine.js';
import type { Workspace } from '../team/workspace.js';

function healthOf({ identity, url = '', uplink, replica }: Workspace): WorkspaceHealth {
  const about = { name: identity.workspace, member: identity.member, url };
  if (!uplink?.connected) return { ...about, state: 'offline', problem: uplink?.whyOffline };
  const { roundTrip: roundTripMs } = uplink;
  return { ...about, state: 'connected', roundTripMs, problem: replica.storeProblem };
}

export function health(engine: Engine): Health {
  return {
    pid: process.pid,
    version: VERSION,
    startedAt: isoTime(performance.timeOrigin),
    paused: engine.preferences.paused,
    workspaces: engine.workspaces.joined.map(healthOf),
    watchers: engine.trees.all.map(({ worktree }) => worktree.health()),
    fetches: engine.fetcher.health(engine.trees.all),
    problems: engine.problems.recent,
  };
}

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
  const shown = rows.map((row) => {
    const { agentSession: _agentSession, repository: _repository, root, path, ...rest } = row;
    return { ...rest, worktree: root && basename(root), path: doors(root ?? '').show(path) };
  });
  return { rows: shown };
}

import type { Health, WorkspaceHealth } from '../../shared/local-api.js';
import { VERSION } from '../../shared/node/install.js';
import { isoTime } from '../../shared/timing.js';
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

import type { Home } from '../../shared/node/home.js';
import type { Logger } from '../../shared/node/logger.js';
import { type Clock, systemClock } from '../platform/clock.js';
import type { Dial } from '../platform/link.js';
import { Problems } from '../platform/problems.js';
import { type Processes, systemProcesses } from '../platform/processes.js';
import { StateFiles } from '../platform/state-files.js';
import { webSocketDial } from '../platform/web-socket.js';
import { openWorktree } from '../worktree/open.js';

/** All that the engine reaches outside itself. A test replaces the parts that it needs to. */
export interface World {
  clock: Clock;
  dial: Dial;
  processes: Processes;
  files: StateFiles;
  openWorktree: typeof openWorktree;
  log: Logger;
  problems: Problems;
}

export function systemWorld(home: Home, log: Logger, clock: Clock = systemClock): World {
  const problems = new Problems(log, clock);
  const files = new StateFiles(home, problems.report);
  return {
    clock,
    dial: webSocketDial(home),
    processes: systemProcesses,
    files,
    openWorktree,
    log,
    problems,
  };
}

import { constants } from 'node:os';
import type { Home } from '../../shared/node/home.js';
import type { Logger } from '../../shared/node/logger.js';
import { ancestorsOf, findDead } from '../../shared/node/processes.js';
import type { ProcessId } from '../../shared/node/systems/process-table.js';
import { type Clock, systemClock } from '../platform/clock.js';
import type { Dial } from '../platform/link.js';
import { Problems } from '../platform/problems.js';
import { StateFiles } from '../platform/state-files.js';
import { webSocketDial } from '../platform/web-socket.js';
import { ParsingThread } from '../work/names/thread.js';
import { Worktree } from '../worktree/open.js';
import type { WorktreeOptions } from '../worktree/types.js';

export interface Processes {
  /** Only those proven dead, as the very objects given. One that cannot be read is left out. */
  findDead(processes: ProcessId[]): Promise<ProcessId[]>;
  /** Nearest first, beginning with the process itself. */
  ancestorsOf(pid: number): ProcessId[] | Promise<ProcessId[]>;
  /** For those that nobody waits for. */
  backgroundPriority: number;
}

/** All that the engine reaches outside itself. A test replaces the parts that it needs to. */
export interface World {
  clock: Clock;
  dial: Dial;
  processes: Processes;
  files: StateFiles;
  parser: Pick<ParsingThread, 'read' | 'stop'>;
  openWorktree(options: WorktreeOptions): Worktree;
  log: Logger;
  problems: Problems;
}

export function systemWorld(home: Home, log: Logger, clock: Clock = systemClock): World {
  const problems = new Problems(log, clock);
  const files = new StateFiles(home, problems.report);
  const processes = { findDead, ancestorsOf, backgroundPriority: constants.priority.PRIORITY_LOW };
  const dial = webSocketDial(home);
  const openWorktree: World['openWorktree'] = (options) => new Worktree(options);
  const parser = new ParsingThread(clock);
  return { clock, dial, processes, files, parser, openWorktree, log, problems };
}

import { ancestorsOf, findDead, type ProcessId } from '../../shared/node/processes.js';

export interface Processes {
  /** Only those proven dead, as the very objects given. One that cannot be read is left out. */
  findDead(processes: ProcessId[]): Promise<ProcessId[]>;
  /** Nearest first, beginning with the process itself. */
  ancestorsOf(pid: number): ProcessId[] | Promise<ProcessId[]>;
}

export const systemProcesses: Processes = { findDead, ancestorsOf };

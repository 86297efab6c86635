/** One process for all time: a pid is used again, but never with the same start. */
export interface ProcessId {
  pid: number;
  started: string;
}

export interface ProcessInfo extends ProcessId {
  parent: number;
  /** It has ended, and only waits for its parent to take note. */
  isZombie: boolean;
  isShell(): boolean;
}

/**
 * How one system lists its processes. A process that is left out has ended or could not be read,
 * so being left out proves nothing.
 */
export interface ProcessTable {
  read(pid: number): ProcessInfo | undefined;
  /** Does not block. Gives at least those of `pids` that can be read. */
  readMany(pids: number[]): Promise<ProcessInfo[]>;
  /** Does not block. Gives a way to read any number of processes at little cost. */
  snapshot(): Promise<(pid: number) => ProcessInfo | undefined>;
}

export const SHELL = /^-?(sh|ash|bash|dash|zsh|ksh|mksh|csh|tcsh|fish|nu|pwsh|busybox)$/;

/** For a system on which reading one process costs next to nothing. */
export function tableFrom(read: ProcessTable['read']): ProcessTable {
  return {
    read,
    readMany: async (pids) => pids.flatMap((pid) => read(pid) ?? []),
    snapshot: async () => read,
  };
}

/** Questions about processes. Each takes this system's table, unless a test gives it another's. */
import { existsSync } from 'node:fs';
import { IS_WINDOWS } from './systems/current.js';
import { procTable } from './systems/proc-table.js';
import type { ProcessId, ProcessInfo, ProcessTable } from './systems/process-table.js';
import { psTable } from './systems/ps-table.js';
import { isPidFree, signalTable } from './systems/signal-table.js';

export type { ProcessId };

const MAX_ANCESTORS = 64;
const MAX_PID = 2 ** 31 - 1;

function chooseTable(): ProcessTable {
  if (IS_WINDOWS) return signalTable;
  return existsSync('/proc/self/stat') ? procTable : psTable();
}

const SYSTEM_TABLE = chooseTable();

/** To a signal, 0 and below mean whole groups of processes. */
function isPid(pid: number): boolean {
  return Number.isInteger(pid) && pid > 0 && pid <= MAX_PID;
}

function* lineage(start: number, read: ProcessTable['read']): Generator<ProcessInfo> {
  let pid = start;
  for (let depth = 0; depth < MAX_ANCESTORS && isPid(pid); depth++) {
    const info = read(pid);
    if (!info || info.isZombie) return;
    yield info;
    pid = info.parent;
  }
}

function idOf({ pid, started }: ProcessInfo): ProcessId {
  return { pid, started };
}

/** Undefined for a process that has ended, or that cannot be read. */
export function identifyProcess(pid: number, table = SYSTEM_TABLE): ProcessId | undefined {
  const [info] = lineage(pid, table.read);
  return info && idOf(info);
}

/** True only with proof. False is no proof of death: `findDead` gives that. */
export function isRunning({ pid, started }: ProcessId, table = SYSTEM_TABLE): boolean {
  return identifyProcess(pid, table)?.started === started;
}

/** Those proven dead: the pid is free, a zombie's, or that of a process with another start. */
export async function findDead(processes: ProcessId[], table = SYSTEM_TABLE): Promise<ProcessId[]> {
  const pids = new Set(processes.map(({ pid }) => pid));
  const taken = new Set([...pids].filter((pid) => isPid(pid) && !isPidFree(pid)));
  const listed = taken.size > 0 ? await table.readMany([...taken]) : [];
  const infos = new Map(listed.map((info) => [info.pid, info]));
  return processes.filter(({ pid, started }) => {
    if (!taken.has(pid)) return true;
    const info = infos.get(pid);
    return info !== undefined && (info.isZombie || info.started !== started);
  });
}

/** Nearest first, beginning with the process itself. */
export async function ancestorsOf(pid: number, table = SYSTEM_TABLE): Promise<ProcessId[]> {
  return Array.from(lineage(pid, await table.snapshot()), idOf);
}

/**
 * Where a hook starts to look for its agent, or 0. On Windows a shell would pass for the agent, and
 * end its session by exiting. Only Claude Code runs a hook without one there, and says so.
 */
export function parentOfHook(): number {
  return !IS_WINDOWS || process.ppid === Number(process.env.CLAUDE_PID) ? process.ppid : 0;
}

/** The nearest process, from `pid` upwards, that is not a shell. */
export function findAgentProcess(pid: number, table = SYSTEM_TABLE): ProcessId | undefined {
  for (const info of lineage(pid, table.read)) {
    if (!info.isShell()) return idOf(info);
  }
  return undefined;
}

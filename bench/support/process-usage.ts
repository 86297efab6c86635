/** What Linux has counted for a process. */
import { readdirSync, readFileSync } from 'node:fs';
import type { Figure, Measure } from '../report.js';

const MILLISECONDS_PER_TICK = 10;

export function peakMegabytes(pid: number): number {
  const kilobytes = /^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
  return Number(kilobytes) / 1024;
}

export function emptyDaemonMemory(pid: number): Measure {
  return { label: 'a daemon that tracks nothing', value: peakMegabytes(pid), unit: 'MB' };
}

/** The target is in megabytes, which depend little on how fast the machine is. */
export function daemonMemory(scene: string, pid: number, baseline: Measure, most: number): Figure {
  const value = peakMegabytes(pid);
  const target = { text: `at most ${most} MB`, met: value <= most };
  return { label: `${scene}: peak memory of the daemon`, value, unit: 'MB', baseline, target };
}

/** `children` are those that have ended. */
export function cpuMilliseconds(pid: number): { own: number; children: number } {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /s, '')
    .split(' ');
  const [user = 0, system = 0, childUser = 0, childSystem = 0] = fields
    .slice(11, 15)
    .map((ticks) => Number(ticks) * MILLISECONDS_PER_TICK);
  return { own: user + system, children: childUser + childSystem };
}

/** Also of children that still run, as the parser's `git cat-file` may. */
export function cpuWithChildren(pid: number): number {
  const { own, children } = cpuMilliseconds(pid);
  const running = readdirSync(`/proc/${pid}/task`)
    .flatMap((thread) => unlessEnded(() => childrenOf(pid, thread)) ?? [])
    .map((child) => unlessEnded(() => cpuWithChildren(child)) ?? 0);
  return running.reduce((sum, time) => sum + time, own + children);
}

export function childrenOf(pid: number, thread: string): number[] {
  const listed = readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8');
  return listed.split(' ').filter(Boolean).map(Number);
}

function unlessEnded<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ESRCH') return undefined;
    throw error;
  }
}

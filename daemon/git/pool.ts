/** One allowance of git processes for the whole daemon, however many worktrees it watches. */

import { LIMITS } from '../../shared/limits.js';
import { TIMING } from '../../shared/timing.js';
import type { Checkout } from './locate.js';

const waiting: { root: string; start(): void }[] = [];
/** The root of each worktree that a hook waits for, once for each hook. */
const awaited: string[] = [];
let running = 0;
/** The commands that have started. Times are on the monotonic clock. */
const started = new Set<{ root: string; command: string; at: number }>();

/** When each scan that is running began, by its worktree's root. */
const scans = new Map<string, number>();

/**
 * The command that has run for so long that git must be taken to hang, if it holds the worktree up.
 * Another worktree's does where the scan is overdue too, since they share answers and processes.
 */
export function stalledIn({ root }: Pick<Checkout, 'root'>, now: number): string | undefined {
  const isOverdue = (since = now): boolean => now - since > TIMING.gitStalls;
  const isHeldUp = isOverdue(scans.get(root));
  return [...started].find((one) => (one.root === root || isHeldUp) && isOverdue(one.at))?.command;
}

export function asScan<T>({ root }: Checkout, scan: Promise<T>): Promise<T> {
  scans.set(root, performance.now());
  return scan.finally(() => scans.delete(root));
}

export async function inPool<T>(root: string, command: string, run: () => Promise<T>): Promise<T> {
  if (running < LIMITS.gitProcesses) running++;
  else await new Promise<void>((start) => waiting.push({ root, start }));
  const process = { root, command, at: performance.now() };
  started.add(process);
  try {
    return await run();
  } finally {
    started.delete(process);
    // The order is settled only now, since a hook can come to wait for a scan that is queued.
    const first = waiting.findIndex((one) => awaited.includes(one.root));
    const [next] = waiting.splice(Math.max(0, first), 1);
    if (next) next.start();
    else running--;
  }
}

/** Until `work` ends, the checkout's git commands go before all others. */
export async function urgently<T>({ root }: Checkout, work: Promise<T>): Promise<T> {
  awaited.push(root);
  try {
    return await work;
  } finally {
    awaited.splice(awaited.indexOf(root), 1);
  }
}

const STALL_POLL = 250;

/** Resolves to true when `work` ends, or to false as soon as git hangs in one of the worktrees. */
export function unlessStalled(checkouts: Checkout[], work: Promise<unknown>): Promise<boolean> {
  const isStalled = (): boolean => checkouts.some((one) => stalledIn(one, performance.now()));
  return new Promise((resolve, reject) => {
    const timer = setInterval(() => {
      if (!isStalled()) return;
      clearInterval(timer);
      resolve(false);
    }, STALL_POLL);
    work.then(() => resolve(true), reject).finally(() => clearInterval(timer));
  });
}

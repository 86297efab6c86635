/** One allowance of git processes for the whole daemon, however many worktrees it watches. */
import { LIMITS } from '../../shared/limits.js';
import type { Checkout } from './checkout.js';

const waiting: { root: string; start(): void }[] = [];
/** The root of each worktree that a hook waits for, once for each hook. */
const awaited: string[] = [];
let running = 0;

export async function inPool<T>({ root }: Checkout, run: () => Promise<T>): Promise<T> {
  if (running < LIMITS.gitProcesses) running++;
  else await new Promise<void>((start) => waiting.push({ root, start }));
  try {
    return await run();
  } finally {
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

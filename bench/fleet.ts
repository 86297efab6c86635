import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../shared/limits.js';
import { MINUTE, SECOND } from '../shared/timing.js';
import type { Checkout } from '../test/support/checkout.js';
import type { Machine } from '../test/support/machine.js';
import type { ScriptedSession } from '../test/support/session.js';
import { World } from '../test/support/world.js';
import type { Figure, Measure } from './report.js';
import { rowOf, sizeOf } from './support/arguments.js';
import {
  contentOf,
  largeOrigin,
  letDaemonSettle,
  letIndexesSettle,
  pathOf,
} from './support/large-repo.js';
import {
  childrenOf,
  cpuMilliseconds,
  daemonMemory,
  emptyDaemonMemory,
} from './support/process-usage.js';

const FILES = 500;
const [FEW, MANY] = [5, 50];
const MOST_MEGABYTES = 117;
const COMMITS = 20;
const IDLE_FOR = 4 * MINUTE;

interface Fleet {
  machine: Machine;
  repo: Checkout;
  sessions: ScriptedSession[];
  pid: number;
  emptyMemory: Measure;
}

async function stage(world: World, origin: string, size: number): Promise<Fleet> {
  const machine = world.machine(`fleet${size}`);
  const repo = machine.clone(origin);
  const worktrees = Array.from({ length: size }, (_, index) => repo.worktree(`w${index}`));
  await letIndexesSettle([repo, ...worktrees]);
  const { pid } = await machine.call('health', {});
  const emptyMemory = emptyDaemonMemory(pid);
  await machine.call('track', { cwd: repo.root });
  const sessions: ScriptedSession[] = [];
  for (const [index, worktree] of worktrees.entries()) {
    const session = await machine.session(worktree);
    await session.edit(pathOf(index), contentOf(index, { 50: 'edited' }));
    sessions.push(session);
  }
  await letDaemonSettle(machine, repo);
  return { machine, repo, sessions, pid, emptyMemory };
}

function memory({ sessions, pid, emptyMemory }: Fleet): Figure {
  return daemonMemory(`${sessions.length} worktrees`, pid, emptyMemory, MOST_MEGABYTES);
}

function cpuOf(pid: number): number {
  const { own, children } = cpuMilliseconds(pid);
  return own + children;
}

async function cpuPerCommit({ sessions, pid }: Fleet): Promise<number> {
  await sleep(SECOND);
  const before = cpuOf(pid);
  for (let round = 0; round < COMMITS; round++) {
    const index = round % FEW;
    await sessions[index]?.shell(`echo ${round} >> ${pathOf(index)} && git commit -qam Change`);
    await sleep(700);
  }
  return (cpuOf(pid) - before) / COMMITS;
}

/** Through what concerns every worktree: a new one, a status, and a move of the integration branch. */
async function mostGitProcesses({ machine, repo, pid }: Fleet): Promise<number> {
  let most = 0;
  const sampler = setInterval(() => {
    most = Math.max(most, childrenOf(pid, String(pid)).length);
  }, 2);
  repo.worktree('added');
  await machine.status(repo);
  repo.write('landed', 'x');
  repo.commit();
  await machine.status(repo);
  clearInterval(sampler);
  return most;
}

async function idleCpu({ pid }: Fleet): Promise<number> {
  await sleep(5 * SECOND);
  const before = cpuOf(pid);
  await sleep(IDLE_FOR);
  return (100 * (cpuOf(pid) - before)) / IDLE_FOR;
}

export async function run([word, size]: string[]): Promise<Figure[]> {
  const only = rowOf(word, ['quick', 'memory']);
  const worktrees = sizeOf(size, MANY, FEW);
  const world = new World();
  try {
    const origin = largeOrigin(world, FILES);
    if (only === 'memory') {
      const fleet = await stage(world, origin, worktrees);
      // The peak is that of the same work as in the whole run.
      await cpuPerCommit(fleet);
      await mostGitProcesses(fleet);
      return [memory(fleet)];
    }
    const few = await stage(world, origin, FEW);
    const many = await stage(world, origin, MANY);
    const beside = (
      label: string,
      unit: string,
      [value = 0, ofFew = 0]: number[],
      most: Measure | number,
    ): Figure => {
      const limit =
        typeof most === 'number' ? { label: `${most} ${unit}`.trim(), value: most } : most;
      return {
        label: `${MANY} worktrees: ${label}`,
        value,
        unit,
        baseline: { label: `${FEW} worktrees`, value: ofFew, unit },
        target: { text: limit.label, met: value <= limit.value },
      };
    };
    const commit = [await cpuPerCommit(many), await cpuPerCommit(few)];
    const processes = [await mostGitProcesses(many), await mostGitProcesses(few)];
    const idle = only === 'quick' ? [] : await Promise.all([many, few].map(idleCpu));
    return [
      beside('CPU for one commit, with git children', 'ms', commit, {
        label: '1.5 ×',
        value: 1.5 * (commit[1] ?? 0),
        unit: 'ms',
      }),
      beside('most git processes at once', '', processes, LIMITS.gitProcesses),
      memory(many),
      ...(idle.length > 0 ? [beside('idle CPU, with git children', '% of a core', idle, 1)] : []),
    ];
  } finally {
    await world.close();
  }
}

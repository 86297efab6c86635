/**
 * What large repositories and many worktrees cost the daemon.
 * Usage: trees [quick | memory [FILES]], where `quick` leaves out idle CPU.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE, SECOND } from '../shared/timing.js';
import type { Checkout } from '../test/support/checkout.js';
import type { Machine } from '../test/support/machine.js';
import { World } from '../test/support/world.js';
import { type Figure, type Measure, median, timed } from './report.js';
import { rowOf, sizeOf } from './support/arguments.js';
import {
  gitStatusTime,
  largeOrigin,
  letDaemonSettle,
  letIndexesSettle,
  pathOf,
} from './support/large-repo.js';
import { cpuMilliseconds, daemonMemory, emptyDaemonMemory } from './support/process-usage.js';

const ROUNDS = 9;
const [SMALL, LARGE] = [10_000, 100_000];
const MOST_MEGABYTES = { large: 100, many: 200 };
const LONGEST_IDLE = 16 * MINUTE;

interface Scene {
  name: string;
  machine: Machine;
  repo: Checkout;
  pid: number;
  /** Of the same daemon, before it tracked anything. */
  emptyMemory: Measure;
}

async function stage(
  world: World,
  name: string,
  origin: string,
  worktrees: number,
): Promise<Scene> {
  const machine = world.machine(name.replace(/\W/g, ''));
  const repo = machine.clone(origin);
  const linked = Array.from({ length: worktrees - 1 }, (_, index) => repo.worktree(`w${index}`));
  await letIndexesSettle([repo, ...linked]);
  const { pid } = await machine.call('health', {});
  const emptyMemory = emptyDaemonMemory(pid);
  await machine.call('track', { cwd: repo.root });
  for (const worktree of linked)
    await (await machine.session(worktree)).shell(`echo x >> ${pathOf(0)}`);
  await letDaemonSettle(machine, repo);
  return { name, machine, repo, pid, emptyMemory };
}

/** From the end of a shell command to the end of a `runi status` that lists the file it wrote. */
async function statusAfterEdit({ name, machine, repo }: Scene): Promise<Figure> {
  const session = await machine.session(repo);
  const samples: number[] = [];
  for (let round = 1; round <= ROUNDS; round++) {
    const path = pathOf(round * 1_000);
    const call = {
      tool_name: 'Bash',
      tool_input: { command: 'edit' },
      tool_use_id: `call-${round}`,
    };
    await session.hook('PreToolUse', call);
    repo.write(path, 'edited\n');
    const time = await timed(async () => {
      await session.hook('PostToolUse', call);
      const { stdout } = await machine.runi(['status', '--json'], repo.root);
      if (!stdout.includes(path)) throw new Error(`The status does not list ${path}.`);
    });
    samples.push(time);
    await sleep(SECOND);
  }
  const label = `${name}: from a shell edit to a runi status that has it`;
  return { label, value: median(samples), unit: 'ms', baseline: await gitStatusTime(repo) };
}

function memory({ name, pid, emptyMemory }: Scene, most: number): Figure {
  return daemonMemory(name, pid, emptyMemory, most);
}

function stageLarge(world: World, files: number): Promise<Scene> {
  return stage(world, `${files.toLocaleString('en')} files`, largeOrigin(world, files), 1);
}

/** Over one whole period of the slow timer: from a scan to the end of the next unasked one. */
async function idleCpu({ name, machine, repo, pid }: Scene): Promise<Figure> {
  await machine.status(repo);
  await sleep(SECOND);
  const start = { at: performance.now(), ...cpuMilliseconds(pid) };
  while (
    cpuMilliseconds(pid).children === start.children &&
    performance.now() - start.at < LONGEST_IDLE
  ) {
    await sleep(SECOND);
  }
  await sleep(5 * SECOND);
  const { own, children } = cpuMilliseconds(pid);
  const elapsed = performance.now() - start.at;
  const value = (100 * (own + children - start.own - start.children)) / elapsed;
  const label = `${name}: idle CPU with git children, over ${Math.round(elapsed / SECOND)} s`;
  return { label, value, unit: '% of a core', target: { text: '1%', met: value <= 1 } };
}

export async function run([word, size]: string[]): Promise<Figure[]> {
  const only = rowOf(word, ['quick', 'memory']);
  const files = sizeOf(size, LARGE, SMALL);
  const world = new World();
  try {
    if (only === 'memory') {
      const large = await stageLarge(world, files);
      return [await statusAfterEdit(large), memory(large, MOST_MEGABYTES.large)];
    }
    const smallOrigin = largeOrigin(world, SMALL);
    const small = await stage(world, '10,000 files', smallOrigin, 1);
    const smallStatus = await statusAfterEdit(small);
    await small.machine.killDaemon();
    const large = await stageLarge(world, LARGE);
    const largeStatus = await statusAfterEdit(large);
    const many = await stage(world, '10,000 files in 10 worktrees', smallOrigin, 10);
    const idle = only === 'quick' ? [] : [await idleCpu(large)];
    const gitTime = largeStatus.baseline?.value ?? 0;
    return [
      smallStatus,
      { ...largeStatus, target: { text: '3 × git status', met: largeStatus.value <= 3 * gitTime } },
      {
        ...largeStatus,
        label: 'Ten times the files',
        baseline: { ...smallStatus, label: 'the same on 10,000 files' },
        target: { text: '10 ×', met: largeStatus.value <= 10 * smallStatus.value },
      },
      memory(large, MOST_MEGABYTES.large),
      memory(many, MOST_MEGABYTES.many),
      ...idle,
    ];
  } finally {
    await world.close();
  }
}

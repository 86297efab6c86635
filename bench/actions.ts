/** What a trial and a sync cost on a large tree. Usage: actions [FILES] */

import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Pair } from '../shared/collections.js';
import type { Checkout } from '../test/support/checkout.js';
import { outsider } from '../test/support/forecast.js';
import type { Machine } from '../test/support/machine.js';
import { World } from '../test/support/world.js';
import { against, type Figure, type Measure, median, timed } from './report.js';
import { sizeOf } from './support/arguments.js';
import {
  contentOf,
  gitStatusTime,
  largeOrigin,
  letDaemonSettle,
  letIndexesSettle,
  pathOf,
} from './support/large-repo.js';

const FILES = 10_000;
const FEWEST_FILES = 200;
const ROUNDS = 7;
const LANDED_FILES = 20;
const OWN_COMMITS = 3;

function milliseconds(label: string, samples: number[]): Measure {
  return { label, value: median(samples), unit: 'ms' };
}

async function runi(machine: Machine, repo: Checkout, ...args: string[]): Promise<void> {
  const { code, stdout, stderr } = await machine.runi(args, repo.root);
  if (code !== 0) throw new Error(`runi ${args.join(' ')}: ${stdout}${stderr}`);
}

async function trials(machine: Machine, repo: Checkout): Promise<Figure[]> {
  const mark = join(machine.home, 'ran');
  const trial = (): Promise<void> => runi(machine, repo, 'try', '--run', `: >${mark}`);
  const first = await timed(trial);
  const [warm, repeated]: Pair<number[]> = [[], []];
  let reruns = 0;
  for (let round = 0; round < ROUNDS; round++) {
    repo.write(pathOf(0), contentOf(0, { 50: `edit ${round}` }));
    await sleep(1_100);
    warm.push(await timed(trial));
    rmSync(mark);
    repeated.push(await timed(trial));
    reruns += Number(existsSync(mark));
  }
  const status = await gitStatusTime(repo);
  return [
    { label: 'The first trial', value: first, unit: 'ms', baseline: status },
    against(milliseconds('A warm trial of a command that does nothing', warm), status, 3),
    { ...milliseconds('A repeat', repeated), baseline: status },
    {
      label: 'Commands that the repeats ran',
      value: reruns,
      unit: '',
      target: { text: 'none', met: reruns === 0 },
    },
  ];
}

/** Both have the same commits and edits, and take in the same commit in each round. */
async function syncs(
  machine: Machine,
  repo: Checkout,
  twin: Checkout,
  server: Checkout,
): Promise<Figure> {
  const [ours, gits]: Pair<number[]> = [[], []];
  for (const one of [repo, twin]) {
    for (let index = 1; index <= OWN_COMMITS + 2; index++) {
      one.write(pathOf(index), contentOf(index, { 50: 'mine' }));
      if (index <= OWN_COMMITS) one.commit();
      if (index === OWN_COMMITS + 1) one.git('add', '-A');
    }
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (let index = 100; index < 100 + LANDED_FILES; index++)
      server.write(pathOf(index), contentOf(index, { 50: `round ${round}` }));
    server.commit();
    server.git('push', '-q');
    for (const one of [repo, twin]) one.git('fetch', '-q');
    await letIndexesSettle([repo, twin]);
    gits.push(await timed(() => twin.git('rebase', '--quiet', '--autostash', 'origin/main')));
    ours.push(await timed(() => runi(machine, repo, 'sync')));
  }
  return against(milliseconds('A sync', ours), milliseconds('git rebase --autostash', gits), 1.5);
}

export async function run([size]: string[]): Promise<Figure[]> {
  const world = new World();
  try {
    const origin = largeOrigin(world, sizeOf(size, FILES, FEWEST_FILES));
    const machine = world.machine('ana');
    const [repo, twin] = [machine.clone(origin), outsider(world, origin, 'twin')];
    for (const one of [repo, twin]) one.git('switch', '-qc', 'mine');
    await letIndexesSettle([repo, twin]);
    await machine.call('track', { cwd: repo.root });
    await letDaemonSettle(machine, repo);
    return [
      ...(await trials(machine, repo)),
      await syncs(machine, repo, twin, outsider(world, origin)),
    ];
  } finally {
    await world.close();
  }
}

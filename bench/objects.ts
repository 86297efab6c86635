/** Whether Runi's own object directories stay bounded through many edits. Usage: objects [EDITS] */
import { randomBytes } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { deflateSync } from 'node:zlib';
import { storesIn } from '../daemon/worktree/open.js';
import { homeOf } from '../shared/node/home.js';
import { SECOND } from '../shared/timing.js';
import type { Machine } from '../test/support/machine.js';
import { World } from '../test/support/world.js';
import { against, type Figure, type Measure } from './report.js';
import { sizeOf } from './support/arguments.js';

const PATH = 'data.txt';
const LINES = 1_000;
const MEGABYTE = 1024 * 1024;
const EDITS = 1_000;
/** Fewer would meet the target with no pruning at all. */
const FEWEST_EDITS = 200;
const EDITS_PER_SAMPLE = 10;
/** Until every object is old enough to go, and the timer has come round. */
const REST = 20 * SECOND;
/** A store lets 8 MB gather before it prunes. The rest is room for what is in use. */
const MOST_MEGABYTES = 10;

/** Random, so that compression hides no growth. */
function newContent(): string {
  return Array.from({ length: LINES }, () => `${randomBytes(72).toString('base64')}\n`).join('');
}

function storedMegabytes({ home }: Machine): number {
  const stores = storesIn(homeOf(home));
  const bytes = readdirSync(stores, { recursive: true, encoding: 'utf8' })
    // The daemon prunes meanwhile.
    .map((path) => statSync(join(stores, path), { throwIfNoEntry: false }))
    .reduce((sum, stats) => sum + (stats?.isFile() ? stats.size : 0), 0);
  return bytes / MEGABYTE;
}

function megabytes(label: string, value: number): Measure {
  return { label, value, unit: 'MB' };
}

export async function run([size]: string[]): Promise<Figure[]> {
  const edits = sizeOf(size, EDITS, FEWEST_EDITS);
  const world = new World();
  try {
    const machine = world.machine('ana');
    const repo = machine.clone(world.origin({ [PATH]: newContent() }));
    await machine.call('track', { cwd: repo.root });
    // With a rival for the file, each version is also compared.
    await (await machine.session(repo.worktree('rival'))).edit(PATH, newContent());
    const session = await machine.session(repo);

    const samples: number[] = [];
    let written = 0;
    for (let edit = 1; edit <= edits; edit++) {
      const content = newContent();
      written += deflateSync(content).length / MEGABYTE;
      await session.edit(PATH, content);
      // A status waits for the scan, so that no version is skipped.
      const { overlaps } = await machine.status(repo);
      if (!overlaps.some(({ kind }) => kind === 'conflict'))
        throw new Error(`Edit ${edit} is not known as a conflict.`);
      if (edit % EDITS_PER_SAMPLE === 0) samples.push(storedMegabytes(machine));
    }
    await sleep(REST);
    const atRest = storedMegabytes(machine);
    if (atRest < written / edits) throw new Error('The stores lack even the current version.');

    const half = Math.floor(samples.length / 2);
    return [
      {
        ...megabytes(`Runi's object directories, at rest after ${edits} edits`, atRest),
        baseline: megabytes('every version, compressed', written),
        target: { text: `at most ${MOST_MEGABYTES} MB`, met: atRest <= MOST_MEGABYTES },
      },
      // With no pruning this is 2.
      against(
        megabytes('Their peak in the second half of the edits', Math.max(...samples.slice(half))),
        megabytes('that in the first half', Math.max(...samples.slice(0, half))),
        1.5,
      ),
    ];
  } finally {
    await world.close();
  }
}

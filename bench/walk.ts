/** A long random walk through git's commands and faults, judged by git merge-tree. Usage: walk [STEPS] [SEED] */

import { uniqueBy } from '../shared/collections.js';
import { parsingThread } from '../test/support/parser.js';
import { scratchEnvironment } from '../test/support/run.js';
import { World } from '../test/support/world.js';
import { Tally } from '../test/walk/judge.js';
import { takeWalk } from '../test/walk/walk.js';
import type { Figure } from './report.js';

/** Each stretch starts from a new repository, so a fault can be replayed from its seed alone. */
const STRETCH = 100;

export async function run([steps = '5000', seed = '1']: string[]): Promise<Figure[]> {
  const home = new World();
  Object.assign(process.env, scratchEnvironment(home.root));
  const total = new Tally();
  for (let done = 0; done < Number(steps); done += STRETCH) {
    const tally = await takeWalk({
      seed: Number(seed) + done / STRETCH,
      steps: Math.min(STRETCH, Number(steps) - done),
    });
    const faults = [...tally.falseClears, ...tally.falseAlarms, ...tally.differences];
    // A fault stands for many steps, and its first is the one to replay.
    for (const fault of uniqueBy(faults, (text) => text.split(': ').slice(1).join()))
      console.log(fault);
    total.add(tally);
  }
  parsingThread.stop();
  await home.close();
  const { counts } = total;
  const none = (label: string, { length }: string[]): Figure => ({
    label: `${label}, in ${steps} steps`,
    value: length,
    unit: '',
    target: { text: 'none', met: length === 0 },
  });
  return [
    none('All-clears where git stops', total.falseClears),
    none('Differences from a fresh daemon', total.differences),
    { label: 'Conflicts that git merges', value: total.falseAlarms.length, unit: '' },
    ...Object.entries(counts)
      .sort()
      .map(([label, value]) => ({ label: `Count of ${label}`, value, unit: '' })),
  ];
}

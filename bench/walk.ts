/** A long random walk through git's commands, judged by git merge-tree. Usage: walk [STEPS] [SEED] */
import { takeWalk, Verdict } from '../test/walk/walk.js';
import type { Figure } from './report.js';

/** Each stretch starts from a new repository, so a fault can be replayed from its seed alone. */
const STRETCH = 250;

export async function run([steps = '5000', seed = '1']: string[]): Promise<Figure[]> {
  const total = new Verdict();
  for (let done = 0; done < Number(steps); done += STRETCH) {
    const stretch = {
      seed: Number(seed) + done / STRETCH,
      steps: Math.min(STRETCH, Number(steps) - done),
    };
    const { faults, counts } = await takeWalk(stretch);
    for (const fault of faults) console.log(fault);
    total.faults.push(...faults);
    for (const [what, times] of Object.entries(counts)) total.count(what, times);
  }
  const { counts, faults } = total;
  const share = (label: string, part: string, whole: string): Figure => ({
    label,
    value: (100 * (counts[part] ?? 0)) / (counts[whole] ?? 0),
    unit: `% of ${counts[whole]}`,
  });
  const pairs = share('Pairs with a same-file', 'pairs in doubt', 'pairs');
  return [
    {
      label: `Contradictions of git in ${steps} steps`,
      value: faults.length,
      unit: '',
      target: { text: 'none', met: faults.length === 0 },
    },
    { ...pairs, target: { text: 'at most 3%', met: pairs.value <= 3 } },
    share('Files that both sides changed, called same-file', 'files in doubt', 'files'),
    share(
      'Of those, on a machine that is told to fetch',
      'files in doubt before a fetch',
      'files in doubt',
    ),
    share('Conflicts of a pair that are told as one with main', 'conflicts with main', 'conflicts'),
    share('Conflicts left out, since one side has landed', 'conflicts landed', 'conflicts'),
    share(
      'Conflicts unseen by a machine that is told to fetch',
      'conflicts told to fetch',
      'conflicts',
    ),
  ];
}

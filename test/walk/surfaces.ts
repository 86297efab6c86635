/** Holds the all-clears of `check` and `plan` against the pairs between which git stops. */

import { type Party, Tally } from './judge.js';
import type { Host, Worker } from './stage.js';

export async function judgeSurfaces(reader: Worker, stopped: [Party, Party][]): Promise<Tally> {
  const tally = new Tally();
  const { machine } = reader.host as Host;
  const cwd = reader.repo.root;
  const check = await machine.call('check', { cwd });
  const { order } = await machine.call('plan', { cwd, cached: true });
  // A check may pass over a conflict that is the other side's to settle, but not in silence.
  const isClear = check.ok && check.findings.length === 0;
  const isClean = ({ branch, copies }: Party) =>
    branch === 'main' ||
    order.some(
      (step) => step.clean && step.branch === branch && (step.source === 'pushed') === !!copies,
    );
  for (const pair of stopped) {
    const names = pair.map(({ branch }) => branch);
    const where = names.join(' and ');
    if (isClear && names.includes(reader.branch))
      tally.falseClears.push(`${where}: git stops, and check finds nothing`);
    if (pair.every(isClean)) tally.falseClears.push(`${where}: git stops between clean steps`);
  }
  tally.count('checks that find nothing', Number(isClear));
  tally.count('clean steps of plans', order.filter(({ clean }) => clean).length);
  return tally;
}

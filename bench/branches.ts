/**
 * What remote branches cost: the first plan of 50. Then 2,000, of which 100 are recent, and a plan
 * of 200. Usage: branches [plan [BRANCHES] | many]
 */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DAY } from '../shared/timing.js';
import type { Machine } from '../test/support/machine.js';
import { scratchEnvironment } from '../test/support/run.js';
import { World } from '../test/support/world.js';
import { type Figure, median, timed } from './report.js';
import { rowOf, sizeOf } from './support/arguments.js';
import { completePlan, measureFirstPlan } from './support/first-plan.js';
import { peakMegabytes } from './support/process-usage.js';
import { originForBranches, writeBranches } from './support/pushed-branches.js';
import { sourceFile } from './support/source-file.js';

const [FIRST_PLANNED, ALL, RECENT, PLANNED, PROMPTS] = [50, 2_000, 100, 200, 60];

/** A machine whose git notes each of its starts. */
function countingMachine(world: World, name: string): { machine: Machine; started(): number } {
  const bin = join(world.root, `${name}-bin`);
  const log = join(bin, 'log');
  const { PATH } = scratchEnvironment(world.root);
  mkdirSync(bin);
  writeFileSync(log, '');
  writeFileSync(join(bin, 'git'), `#!/bin/sh\necho >> '${log}'\nPATH='${PATH}' exec git "$@"\n`, {
    mode: 0o755,
  });
  return {
    machine: world.machine(name, { PATH: `${bin}:${PATH}` }),
    started: () => readFileSync(log).length,
  };
}

async function measureMany(): Promise<Figure[]> {
  const world = new World();
  try {
    const origin = originForBranches(world);
    const plain = world.machine('bo');
    const plainRepo = plain.clone(origin);
    writeBranches(world, origin, 0, RECENT, DAY);
    writeBranches(world, origin, RECENT, ALL, 60 * DAY);
    const { machine, started } = countingMachine(world, 'ana');
    const repo = machine.clone(origin);
    const cwd = repo.root;
    const processesOf = async (work: () => Promise<unknown>): Promise<number> => {
      const before = started();
      await work();
      return started() - before;
    };

    const cold = await processesOf(() =>
      machine.call('track', { cwd }).then(() => completePlan(machine, repo, RECENT)),
    );
    await plain.call('track', { cwd: plainRepo.root });
    const sessions = [await machine.session(repo), await plain.session(plainRepo)];
    for (const session of sessions) await session.edit('src/f0.ts', sourceFile({ 5: 'mine' }));
    await machine.status(repo);
    const prompts: number[][] = [[], []];
    for (let round = 0; round < PROMPTS; round++) {
      for (const [index, session] of sessions.entries())
        prompts[index]?.push(await timed(() => session.prompt()));
    }
    writeBranches(world, origin, 0, 2, 0);
    const afterFetch = await processesOf(async () => {
      repo.git('fetch', '-q');
      await machine.status(repo);
    });
    const memory = peakMegabytes(machine.daemonPid ?? 0);

    writeBranches(world, origin, RECENT, PLANNED, DAY);
    repo.git('fetch', '-q');
    const first = await timed(() => completePlan(machine, repo, PLANNED));
    const plans: number[] = [];
    for (let round = 0; round < 5; round++)
      plans.push(await timed(() => machine.call('plan', { cwd })));
    const { order, exact } = await machine.call('plan', { cwd });
    const clean = order.filter((step) => step.clean).length;

    const [withBranches = 0, without = 0] = prompts.map(median);
    return [
      {
        label: 'git processes for a fetch that moves 2 branches, and a status',
        value: afterFetch,
        unit: '',
        baseline: { label: `reading all ${RECENT}`, value: cold, unit: '' },
      },
      {
        label: `A prompt beside ${ALL} branches`,
        value: withBranches,
        unit: 'ms',
        baseline: { label: 'one in a clone with none', value: without, unit: 'ms' },
      },
      {
        label: "The daemon's peak memory",
        value: memory,
        unit: 'MB',
        baseline: { label: 'with none', value: peakMegabytes(plain.daemonPid ?? 0), unit: 'MB' },
        target: { text: 'at most 200 MB', met: memory <= 200 },
      },
      {
        label: `A plan of ${order.length} branches, ${clean} of them clean (${exact ? 'exact' : 'not exact'})`,
        value: median(plans),
        unit: 'ms',
        baseline: {
          label: `the first, which reads ${PLANNED - RECENT} new ones`,
          value: first,
          unit: 'ms',
        },
        target: { text: 'under 1 s', met: median(plans) < 1_000 },
      },
    ];
  } finally {
    await world.close();
  }
}

export async function run([word, size]: string[]): Promise<Figure[]> {
  const only = rowOf(word, ['plan', 'many']);
  return [
    ...(only === 'many' ? [] : await measureFirstPlan(sizeOf(size, FIRST_PLANNED, 2))),
    ...(only === 'plan' ? [] : await measureMany()),
  ];
}

/** What remote branches cost: 2,000 of them, of which 100 are recent. Then a plan of 200. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DAY } from '../shared/timing.js';
import { Chance } from '../test/simulation/chance.js';
import type { Checkout } from '../test/support/checkout.js';
import type { Machine } from '../test/support/machine.js';
import { scratchEnvironment } from '../test/support/run.js';
import { numberedLines, World } from '../test/support/world.js';
import { type Figure, median, timed } from './report.js';
import { peakMegabytes } from './support/process-usage.js';

const [ALL, RECENT, PLANNED, FILES, PROMPTS] = [2_000, 100, 200, 60, 60];

/** Each branch changes one line in each of three files, on top of main. */
function writeBranches(world: World, origin: string, from: number, to: number, age: number): void {
  const chance = new Chance(from + age);
  const time = Math.floor((Date.now() - age) / 1000);
  const data = (text: string): string => `data ${text.length}\n${text}\n`;
  const commits = Array.from({ length: to - from }, (_, index) => {
    const name = `team-${(from + index) % 40}/b${from + index}`;
    const files = [0, 1, 2].map(() => {
      const content = numberedLines(100, { [1 + chance.below(30)]: `${name} ${age}` });
      return `M 100644 inline src/f${chance.below(FILES)}.ts\n${data(content)}`;
    });
    return `commit refs/heads/${name}\ncommitter cy <cy@example.com> ${time} +0000\n${data('Change')}from refs/heads/main^0\n${files.join('')}`;
  });
  const options = { cwd: origin, env: scratchEnvironment(world.root), input: commits.join('') };
  execFileSync('git', ['fast-import', '--quiet', '--force'], options);
}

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

async function readAll(machine: Machine, repo: Checkout): Promise<void> {
  while ((await machine.call('plan', { cwd: repo.root })).problems.length > 0);
}

export async function run(): Promise<Figure[]> {
  const world = new World();
  try {
    const files = Array.from({ length: FILES }, (_, index) => [
      `src/f${index}.ts`,
      numberedLines(100),
    ]);
    const origin = world.origin(Object.fromEntries(files));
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
      machine.call('track', { cwd }).then(() => readAll(machine, repo)),
    );
    await plain.call('track', { cwd: plainRepo.root });
    const sessions = [await machine.session(repo), await plain.session(plainRepo)];
    for (const session of sessions)
      await session.edit('src/f0.ts', numberedLines(100, { 5: 'mine' }));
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
    const first = await timed(() => readAll(machine, repo));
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

/** A seeded random walk through git's commands and faults, in which each machine is judged at every step. */

import { setTimeout as sleep } from 'node:timers/promises';
import { Chance } from '../simulation/chance.js';
import { World } from '../support/world.js';
import { FAULTS } from './faults.js';
import { differencesFromFresh } from './fresh.js';
import { judge, Tally } from './judge.js';
import { MOVES } from './moves.js';
import { Oracle } from './oracle.js';
import { type Host, type Stage, setStage, type Worker } from './stage.js';
import { judgeSurfaces } from './surfaces.js';

export interface Walk {
  seed: number;
  steps: number;
  /** How many times as often as usual a fault comes. */
  faultiness?: number;
}

interface Scene {
  stage: Stage;
  oracle: Oracle;
  versions: Map<Worker, string[]>;
}

/** A machine may need a teammate's answer to its own news, so a false alarm or a doubt gets another look. */
const LOOKS = 4;

/** `check` and `plan` are judged under every fault, and otherwise once in this many steps. */
const SURFACES_EVERY = 5;

function weighted<Value extends { weight: number }>(all: Record<string, Value>): [string, Value][] {
  return Object.entries(all).flatMap((entry) => Array(entry[1].weight).fill(entry));
}

async function look({ stage, oracle, versions }: Scene, { host, repo }: Worker, cached: boolean) {
  const status = await (host as Host).machine.call('status', { cwd: repo.root, cached });
  const refs = repo
    .git('for-each-ref', '--format=%(refname:lstrip=3) %(objectname)', 'refs/remotes/origin')
    .split('\n')
    .map((line) => line.split(' ') as [string, string]);
  const main = refs.find(([branch]) => branch === 'main');
  const pushed = refs.filter(([branch]) => branch.startsWith('p-'));
  const copiesOf = (commit: string) =>
    refs.filter(([, other]) => other === commit).map(([branch]) => `origin/${branch}`);
  const parties = [
    ...stage.workers
      .filter((one) => one.host)
      .map((one) => ({ branch: one.branch, versions: versions.get(one) ?? [] })),
    ...pushed.map(([branch, commit]) => ({ branch, versions: [commit], copies: copiesOf(commit) })),
  ];
  return { status, tally: judge(oracle, status, parties, main?.[1] ?? '') };
}

/** The first of `readers` has moved. Every answer counts for its all-clears, and the last for the rest. */
async function judgeStep(
  scene: Scene,
  readers: Worker[],
  { isFaulty = false, withSurfaces = false } = {},
): Promise<Tally> {
  const total = new Tally();
  for (const [place, reader] of readers.entries()) {
    for (let looks = 1; ; looks++) {
      // Only the machine that moved has anything to scan, and scans are most of what a step costs.
      if (place > 0) await reader.host?.machine.call('members', {});
      const { status, tally } = await look(scene, reader, place > 0 && looks === 1);
      const isSettled =
        isFaulty ||
        (tally.falseAlarms.length === 0 && (looks > 1 || !tally.counts['pairs in doubt']));
      if (!isSettled && looks < LOOKS) {
        total.falseClears.push(...tally.falseClears);
        await sleep(30 * looks ** 2);
        continue;
      }
      total.add(tally, `as ${reader.name} sees it, `);
      if (place === 0 && withSurfaces)
        total.add(await judgeSurfaces(reader, tally.stopped), `as ${reader.name} sees it, `);
      if (place === 0 && !isFaulty) {
        const branches = scene.stage.workers
          .filter(({ host }) => host === reader.host)
          .map(({ branch }) => branch);
        total.differences.push(
          ...(await differencesFromFresh(scene.stage.world, reader.repo, status, branches)),
        );
      }
      break;
    }
  }
  return total;
}

/** The fresh daemons run in this process, so its HOME must be a scratch one. */
export async function takeWalk({ seed, steps, faultiness = 1 }: Walk): Promise<Tally> {
  const world = new World();
  const chance = new Chance(seed);
  const [moves, faults] = [weighted(MOVES), weighted(FAULTS)];
  const total = new Tally();
  try {
    const stage = await setStage(world);
    const watched = stage.workers.filter(({ host }) => host);
    // A machine with no session and no work publishes nothing, not even what it has fetched.
    for (const { host, repo } of watched) await host?.machine.session(repo);
    const oracle = new Oracle(stage);
    const scene = {
      stage,
      oracle,
      versions: new Map(watched.map((one) => [one, oracle.versions(one)])),
    };
    for (let step = 1; step <= steps; step++) {
      const worker = chance.pick(stage.workers);
      const other = chance.pick(stage.workers.filter((one) => one !== worker));
      const near = worker.host ? worker : chance.pick(watched);
      const readers = [near, watched.find(({ host }) => host !== near.host) as Worker];
      const [name, move] = chance.pick(moves);
      const [faultName, fault] = faults[Math.floor(chance.below(1_000) / faultiness)] ?? [];
      const endFault = await fault?.begin(stage, near.host as Host, chance);
      move.make({ stage, worker, other, chance });
      if (worker.host) scene.versions.set(worker, oracle.versions(worker));
      // It may have pushed its branch for this move.
      await other.host?.machine.call('members', {});
      const where = `seed ${seed}, step ${step} (${name} in ${worker.name}${fault ? `, ${faultName}` : ''}): `;
      if (endFault) {
        total.add(await judgeStep(scene, readers, { isFaulty: true, withSurfaces: true }), where);
        total.count(`steps in which ${faultName}`);
        await endFault();
      }
      total.add(
        await judgeStep(scene, readers, { withSurfaces: step % SURFACES_EVERY === 0 }),
        where,
      );
    }
    return total;
  } finally {
    await world.close();
  }
}

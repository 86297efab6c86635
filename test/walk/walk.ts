/** A seeded random walk through git's commands, in which each machine is judged at every step. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Status } from '../../shared/status.js';
import { Chance } from '../simulation/chance.js';
import { World } from '../support/world.js';
import { grades } from './grades.js';
import { MOVES, type Move } from './moves.js';
import { Oracle } from './oracle.js';
import { type Seat, type Stage, setStage } from './stage.js';

export class Verdict {
  readonly faults: string[] = [];
  readonly counts: Record<string, number> = {};

  count(what: string, times = 1): void {
    this.counts[what] = (this.counts[what] ?? 0) + times;
  }
}

export interface Sight {
  stage: Stage;
  oracle: Oracle;
  /** A commit of each worktree as it is. */
  snapshots: ReadonlyMap<Seat, string>;
  reader: Seat;
  status: Status;
}

export type Judge = (sight: Sight, verdict: Verdict) => void;

export interface Walk {
  seed: number;
  steps: number;
  moves?: Record<string, Move>;
  judges?: Judge[];
  /** Is called at a step with a fault, while its repositories are still there. */
  onFault?(sight: Sight, faults: string[]): void;
}

/** A machine may need a teammate's answer to its own news, so a fault or a doubt gets another look. */
const LOOKS = 4;

async function judgeStep(
  setting: Omit<Sight, 'reader' | 'status'>,
  readers: Seat[],
  walk: Walk,
): Promise<Verdict> {
  for (let look = 1; ; look++) {
    const verdict = new Verdict();
    let faulty: Sight | undefined;
    for (const reader of readers) {
      // The machine that moved has just scanned, and scans are most of what a step costs.
      const status = await reader.machine.call('status', {
        cwd: reader.repo.root,
        cached: look <= 2,
      });
      const sight = { ...setting, reader, status };
      const before = verdict.faults.length;
      for (const judge of walk.judges ?? [grades]) judge(sight, verdict);
      if (verdict.faults.length > before) faulty ??= sight;
    }
    if (faulty && look === LOOKS) walk.onFault?.(faulty, verdict.faults);
    const isSettled = !faulty && (look > 1 || !verdict.counts['pairs in doubt']);
    if (isSettled || look === LOOKS) return verdict;
    await sleep(30 * look ** 2);
  }
}

export async function takeWalk(walk: Walk): Promise<Verdict> {
  const world = new World();
  const chance = new Chance(walk.seed);
  const weighted = Object.entries(walk.moves ?? MOVES).flatMap(
    (move) => Array(move[1].weight).fill(move) as (typeof move)[],
  );
  const total = new Verdict();
  try {
    const stage = await setStage(world);
    // A machine with no session and no work publishes nothing, not even what it has fetched.
    for (const { machine, repo } of stage.seats) await machine.session(repo);
    const oracle = new Oracle(stage);
    const snapshots = new Map(stage.seats.map((seat) => [seat, oracle.snapshot(seat)]));
    for (let step = 1; step <= walk.steps; step++) {
      const seat = chance.pick(stage.seats);
      const other = chance.pick(stage.seats.filter((one) => one !== seat));
      const [name, move] = chance.pick(weighted);
      move.make({ stage, seat, other, chance });
      snapshots.set(seat, oracle.snapshot(seat));
      const far = stage.seats.find(({ machine }) => machine !== seat.machine) as Seat;
      await seat.machine.status(seat.repo);
      const verdict = await judgeStep({ stage, oracle, snapshots }, [far, seat], walk);
      total.faults.push(
        ...verdict.faults.map(
          (fault) => `seed ${walk.seed}, step ${step} (${name} in ${seat.name}): ${fault}`,
        ),
      );
      for (const [what, times] of Object.entries(verdict.counts)) total.count(what, times);
    }
    return total;
  } finally {
    await world.close();
  }
}

/** The first plan of a daemon that has just started, beside having git merge every pair. */
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Plan } from '../../shared/plan.js';
import { DAY, MINUTE } from '../../shared/timing.js';
import type { Checkout } from '../../test/support/checkout.js';
import type { Machine } from '../../test/support/machine.js';
import { World } from '../../test/support/world.js';
import { against, type Figure } from '../report.js';
import { cpuMilliseconds, cpuWithChildren } from './process-usage.js';
import { originForBranches, writeBranches } from './pushed-branches.js';

const LONGEST_WAIT = 5 * MINUTE;
/** Keeps the asking from being much of the daemon's work. */
const BETWEEN_PLANS = 50;

/** A shell starts the merges: forking this large process for each would pad the baseline. */
const MERGE_EACH = `while read -r a b; do
  git merge-tree --write-tree "$a" "$b" >/dev/null
  case $? in 0) ;; 1) echo "$a $b" ;; *) exit 1 ;; esac
done`;

interface Outcome {
  cpu: number;
  wall: number;
  /** The pairs of branches that do not merge. */
  conflicts: Set<string>;
}

function pairOf(...branches: (string | null)[]): string {
  return branches
    .map((branch) => `origin/${branch?.replace(/^origin\//, '')}`)
    .sort()
    .join(' ');
}

/** The first plan that has all of the `branches`, and leaves nothing unknown. */
export async function completePlan(
  machine: Machine,
  repo: Checkout,
  branches: number,
): Promise<Plan> {
  const deadline = performance.now() + LONGEST_WAIT;
  for (;;) {
    const plan = await machine.call('plan', { cwd: repo.root });
    const known = plan.order.filter(({ source, unknown }) => source === 'pushed' && !unknown);
    const isComplete = !plan.reading && plan.order.every(({ unknown }) => !unknown);
    if (isComplete && known.length === branches) return plan;
    if (performance.now() > deadline) {
      const problems = JSON.stringify(plan.problems);
      throw new Error(`The plan knows ${known.length} of ${branches} branches: ${problems}`);
    }
    await sleep(BETWEEN_PLANS);
  }
}

function mergeEveryPair(repo: Checkout): Outcome {
  const branches = repo
    .git('for-each-ref', '--format=%(refname:short)', 'refs/remotes/origin/team-*/*')
    .split('\n');
  const input = branches
    .flatMap((a, index) => branches.slice(index + 1).map((b) => `${pairOf(a, b)}\n`))
    .join('');
  const options = { cwd: repo.root, env: repo.env, input, encoding: 'utf8' } as const;
  const before = cpuMilliseconds(process.pid).children;
  const start = performance.now();
  const printed = execFileSync('sh', ['-c', MERGE_EACH], options);
  return {
    wall: performance.now() - start,
    cpu: cpuMilliseconds(process.pid).children - before,
    conflicts: new Set(printed.split('\n').filter(Boolean)),
  };
}

async function planFromCold(machine: Machine, repo: Checkout, branches: number): Promise<Outcome> {
  const start = performance.now();
  await machine.call('track', { cwd: repo.root });
  const { order } = await completePlan(machine, repo, branches);
  const pairs = order.flatMap(({ branch, conflicts }) =>
    conflicts.map((earlier) => pairOf(branch, earlier.branch)),
  );
  return {
    wall: performance.now() - start,
    cpu: cpuWithChildren(machine.daemonPid as number),
    conflicts: new Set(pairs),
  };
}

export async function measureFirstPlan(branches: number): Promise<Figure[]> {
  const world = new World();
  try {
    const origin = originForBranches(world);
    writeBranches(world, origin, 0, branches, DAY);
    // In a clone of its own, since the merges leave objects that would spare the daemon writing them.
    const git = mergeEveryPair(world.machine('git').clone(origin));
    const machine = world.machine('ana');
    const runi = await planFromCold(machine, machine.clone(origin), branches);
    const disputed = [...git.conflicts, ...runi.conflicts].filter(
      (pair) => git.conflicts.has(pair) !== runi.conflicts.has(pair),
    );
    if (disputed.length > 0) throw new Error(`The plan and git differ on ${disputed.join(', ')}.`);

    const pairs = (branches * (branches - 1)) / 2;
    const baseline = `git merge-tree on each of ${pairs} pairs, of which ${git.conflicts.size} conflict`;
    const figure = (name: string, key: 'cpu' | 'wall'): Figure =>
      against(
        { label: `First plan of ${branches} branches: ${name}`, value: runi[key], unit: 'ms' },
        { label: baseline, value: git[key], unit: 'ms' },
        1,
      );
    return [figure('CPU with git children', 'cpu'), figure('time from a cold start', 'wall')];
  } finally {
    await world.close();
  }
}

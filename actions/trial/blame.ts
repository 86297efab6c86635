/** Which sides a failing build is due to, in few builds. */

/** Whether it fails `runs` times in a row. */
export interface Builds<Side> {
  /** Of the target merged with `sides`. */
  fails(sides: Side[], runs: number): Promise<boolean>;
  /** Of one side as it is, without what has landed since its base. */
  failsAlone(side: Side, runs: number): Promise<boolean>;
}

/** With `fails-alone` and no side, it is the target that fails. One side `breaks` with the target. */
export interface Blame<Side> {
  result: 'passes' | 'breaks' | 'fails-alone';
  sides: Side[];
}

/** A failure that does not repeat is a flaky test's. */
const CONFIRMED = 2;

/** The fewest of `all`, which fail together, that still do. Each is found by bisection. */
async function narrow<Side>(
  all: Side[],
  fails: (sides: Side[]) => Promise<boolean>,
): Promise<Side[]> {
  let needed: Side[] = [];
  let suspects = all;
  do {
    let [passing, failing] = [0, suspects.length];
    while (failing - passing > 1) {
      const middle = Math.floor((passing + failing) / 2);
      if (await fails([...suspects.slice(0, middle), ...needed])) failing = middle;
      else passing = middle;
    }
    needed = [...suspects.slice(passing, failing), ...needed];
    suspects = suspects.slice(0, passing);
  } while (suspects.length > 0 && !(await fails(needed)));
  return needed;
}

/** For a side that fails on the target. */
async function blameOne<Side>(side: Side, builds: Builds<Side>): Promise<Blame<Side>> {
  if (await builds.fails([], CONFIRMED)) return { result: 'fails-alone', sides: [] };
  return {
    result: (await builds.failsAlone(side, CONFIRMED)) ? 'fails-alone' : 'breaks',
    sides: [side],
  };
}

export async function blame<Side>(all: Side[], builds: Builds<Side>): Promise<Blame<Side>> {
  // The first search believes each failure. If a flaky one has misled it, the second repeats each.
  for (const runs of [1, CONFIRMED]) {
    if (!(await builds.fails(all, runs))) break;
    const sides = await narrow(all, (some) => builds.fails(some, runs));
    if (!(await builds.fails(sides, CONFIRMED))) continue;
    for (const side of sides)
      if (await builds.fails([side], CONFIRMED)) return blameOne(side, builds);
    return { result: 'breaks', sides };
  }
  return { result: 'passes', sides: all };
}

import { expect, it } from 'vitest';
import { blame } from './blame.js';

const TWELVE = Array.from({ length: 12 }, (_, place) => place);

/** As the builder does, it runs a tree no more often than it has to. */
function buildsOf(
  fails: (sides: number[], run: number) => boolean,
  failsAlone = (_side: number) => false,
) {
  const known = new Map<string, { failures: number; hasPassed: boolean }>();
  const builds = {
    runs: 0,
    async fails(sides: number[], runs: number) {
      const build = known.get(`${sides}`) ?? { failures: 0, hasPassed: false };
      known.set(`${sides}`, build);
      while (!build.hasPassed && build.failures < runs) {
        if (fails(sides, ++builds.runs)) build.failures++;
        else build.hasPassed = true;
      }
      return !build.hasPassed;
    },
    failsAlone: async (side: number) => failsAlone(side),
  };
  return builds;
}

it('names any pair among twelve in at most 14 builds, which leaves one for the rest', async () => {
  for (const second of TWELVE) {
    for (const first of TWELVE.slice(0, second)) {
      const builds = buildsOf((sides) => sides.includes(first) && sides.includes(second));
      expect(await blame(TWELVE, builds)).toEqual({ result: 'breaks', sides: [first, second] });
      expect(builds.runs).toBeLessThanOrEqual(14);
    }
  }
});

it.each([
  ['nothing', () => false, 'passes', TWELVE],
  ['the target', () => true, 'fails-alone', []],
  ['a side alone', (sides) => sides.includes(3), 'fails-alone', [3]],
  ['a side on the target', (sides) => sides.includes(4), 'breaks', [4]],
  ['three together', (sides) => [1, 5, 9].every((one) => sides.includes(one)), 'breaks', [1, 5, 9]],
  ['the first run', (_sides, run) => run === 1, 'passes', TWELVE],
  [
    'a pair, and one more run',
    (sides, run) => run === 2 || (sides.includes(8) && sides.includes(10)),
    'breaks',
    [8, 10],
  ],
])('blames rightly where %s fails', async (_name, fails, result, sides) => {
  expect(
    await blame(
      TWELVE,
      buildsOf(fails, (side) => side === 3),
    ),
  ).toEqual({ result, sides });
});

import { expect, it } from 'vitest';
import { useWorldAsHome } from '../support/use-world.js';
import { takeWalk } from './walk.js';

it('never contradicts git on a short random walk with many faults', {
  timeout: 400_000,
}, async () => {
  useWorldAsHome();
  const { falseClears, falseAlarms, differences, counts } = await takeWalk({
    seed: 4,
    steps: 40,
    faultiness: 3,
  });
  expect([...falseClears, ...falseAlarms, ...differences]).toEqual([]);
  expect(counts['stops that are findings']).toBeGreaterThan(0);
  expect(counts['answers with a gap']).toBeGreaterThan(0);
  expect(counts['answers with a gap']).toBeLessThan(counts.answers / 2);
});

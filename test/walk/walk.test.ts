import { expect, it } from 'vitest';
import { takeWalk } from './walk.js';

it('never contradicts git on a short random walk', { timeout: 300_000 }, async () => {
  const { faults, counts } = await takeWalk({ seed: 2, steps: 40 });
  expect(faults).toEqual([]);
  expect(counts.conflicts).toBeGreaterThan(0);
  expect(counts.files).toBeGreaterThan(counts.conflicts);
});

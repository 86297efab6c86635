import fc from 'fast-check';
import { expect, it } from 'vitest';
import { largestSet } from './largest-set.js';

function graph(size, edges) {
  const items = Array.from({ length: size }, (_, index) => index);
  const clashes = new Map(items.map((item) => [item, new Set()]));
  for (const [a, b] of edges.map((edge) => edge.map((end) => end % size))) {
    if (a === b) continue;
    clashes.get(a).add(b);
    clashes.get(b).add(a);
  }
  return { items, clashes };
}

const isFree = (set, clashes) => set.every((a) => set.every((b) => !clashes.get(a).has(b)));
const edges = (count) => fc.array(fc.tuple(fc.nat(), fc.nat()), { maxLength: count, size: 'max' });
const sample = (count, seed) =>
  fc.sample(fc.tuple(fc.nat(999), fc.nat(999)), { numRuns: count, seed, unbiased: true });

it('finds a set as large as trying every subset does', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 12 }), edges(40), (size, pairs) => {
      const { items, clashes } = graph(size, pairs);
      const subsets = Array.from({ length: 2 ** size }, (_, bits) =>
        items.filter((item) => bits & (1 << item)),
      );
      const best = Math.max(
        ...subsets.filter((set) => isFree(set, clashes)).map((set) => set.length),
      );
      const { chosen, exact } = largestSet(items, clashes);
      expect([chosen.size, exact, isFree([...chosen], clashes)]).toEqual([best, true, true]);
    }),
    { seed: 1, numRuns: 150 },
  );
});

it('is exact for 24 branches, however many of them clash', () => {
  for (let count = 24; count < 500; count += 25) {
    const { items, clashes } = graph(24, sample(count, count));
    expect(largestSet(items, clashes).exact).toBe(true);
  }
});

it('says when it gave up, and still leaves out nothing that could be added', () => {
  const { items, clashes } = graph(200, sample(1_000, 1));
  const { chosen, exact } = largestSet(items, clashes);
  expect([exact, isFree([...chosen], clashes)]).toEqual([false, true]);
  expect(items.filter((item) => !chosen.has(item) && isFree([...chosen, item], clashes))).toEqual(
    [],
  );
});

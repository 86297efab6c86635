import { expect, it } from 'vitest';
import { MINUTE } from '../../shared/timing.js';
import { Cache } from './cache.js';

it('keeps all that is in use, and of the rest only the latest', () => {
  let now = 0;
  const cache = new Cache(() => now);
  cache.set('large and in use', Array(1_000_000).fill(0));
  for (let version = 0; version < 100; version++) {
    now += MINUTE;
    cache.set(`version ${version}`, Array(1_000).fill(0));
    cache.trim(() => cache.get('large and in use'));
  }
  const kept = [...Array(100).keys()].filter((version) => cache.get(`version ${version}`));
  expect(cache.get('large and in use')).toBeDefined();
  expect(kept.length).toBeGreaterThan(5);
  expect(kept.length).toBeLessThan(25);
  expect(kept).toEqual([...Array(100).keys()].slice(-kept.length));
});

it('reads each name once, also for callers that come while it is being read', async () => {
  const cache = new Cache();
  const asked = [];
  const read = async (names) => {
    asked.push(names);
    return new Map(names.map((name) => [name, name.toUpperCase()]));
  };
  const [, later] = await Promise.all([
    cache.loadEach('upper', ['a', 'b'], read),
    cache.loadEach('upper', ['b', 'c'], read),
  ]);
  expect(Object.fromEntries(later)).toEqual({ b: 'B', c: 'C' });
  expect(asked).toEqual([['a', 'b'], ['c']]);
});

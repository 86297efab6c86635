import { expect, test } from 'vitest';
import { isNewer } from './router.js';

const ASCENDING = [
  '0.1.0',
  '0.2.0',
  '0.10.0',
  '1.0.0-alpha',
  '1.0.0-alpha.2',
  '1.0.0-alpha.10',
  '1.0.0-beta',
  '1.0.0',
  '1.0.1-rc.1',
  '10.0.0',
];

test('a version is newer than exactly those before it', () => {
  for (const [index, version] of ASCENDING.entries()) {
    expect(ASCENDING.filter((other) => isNewer(version, other))).toEqual(ASCENDING.slice(0, index));
  }
});

test('what is no version replaces no daemon', () => {
  expect(isNewer('latest', '0.1.0')).toBe(false);
});

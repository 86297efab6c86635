import { describe, expect, test } from 'vitest';
import { breaksAfterRebase, breaksIn, casesIn, rebased } from '../test/support/break-cases.js';

const NEED_TYPES = ['ts-param-type', 'go-interface-grows'];

test.each(casesIn('breaks.jsonl'))('$id: $why', async (one) => {
  const expected = one.breaks && !NEED_TYPES.includes(one.id) ? [one.symbol] : [];
  expect((await breaksIn(one)).map(({ symbol }) => symbol)).toEqual(expected);
});

// test/compilers.test.ts holds these labels against the compilers.
test.each(casesIn('breaks-hard.jsonl'))('$id: $why', async (one) => {
  expect((await breaksIn(one)).length > 0).toBe(one.breaks);
});

describe.each(['first', 'second'])(
  'once the %s side has landed, and the other is rebased',
  (side) => {
    const cases = [...casesIn('breaks.jsonl'), ...casesIn('breaks-hard.jsonl')]
      .filter(({ id }) => !NEED_TYPES.includes(id))
      .map((one) => (side === 'first' ? one : { ...one, a: one.b, b: one.a }))
      .map((one) => ({ ...one, b: rebased(one) }));

    test.each(cases)('$id: $why', async (one) => {
      expect((await breaksAfterRebase(one)).length > 0).toBe(one.breaks);
    });
  },
);

test('after a rebase, a name that has left a star is missing from the index', async () => {
  const base = { 'u.ts': 'export const n = 1;\n', 'index.ts': "export * from './u';\n" };
  const b = { 'new.ts': "import { n } from './index';\n" };
  const found = await breaksAfterRebase({ base, a: { 'index.ts': 'export {};\n' }, b });
  expect(found).toEqual(['removed n index.ts']);
});

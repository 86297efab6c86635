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

describe('once the first side has landed, and the second is rebased', () => {
  const cases = [...casesIn('breaks.jsonl'), ...casesIn('breaks-hard.jsonl')]
    .filter(({ id }) => !NEED_TYPES.includes(id))
    .map((one) => ({ ...one, b: rebased(one) }));

  test.each(cases)('$id: $why', async (one) => {
    expect((await breaksAfterRebase(one)).length > 0).toBe(one.breaks);
  });
});

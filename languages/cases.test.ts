import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { breaksIn } from '../test/support/break-cases.js';

const NEED_TYPES = ['ts-param-type', 'go-interface-grows'];

const cases = readFileSync(new URL('../test/fixtures/breaks.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

test.each(cases)('$id: $why', async (one) => {
  const expected = one.breaks && !NEED_TYPES.includes(one.id) ? [one.symbol] : [];
  expect((await breaksIn(one)).map(({ symbol }) => symbol)).toEqual(expected);
});

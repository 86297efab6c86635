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

const inClass = (...members: string[]) => `export class C {\n${members.join('\n')}\n}\n`;
const inGo = (...lines: string[]) => `package l\ntype C struct{}\n${lines.join('\n')}\n`;
const inPython = (...members: string[]) => `class C:\n  ${members.join('\n  ')}\n`;

test.each([
  ['l.ts', inClass, 'h() {}', 'k() {}', 'r() { this.h(); }', ['removed C.h l.ts']],
  [
    'l.go',
    inGo,
    'func (C) h() {}',
    'func (C) k() {}',
    'func (c C) r() { c.h() }',
    ['removed C.h l.go'],
  ],
  ['l.py', inPython, 'h = 1', 'k = 1', 'def r(self): return self.h', ['removed C.h l.py']],
  ['l.ts', inClass, '', 'x() {}', 'x() {}', ['duplicate C.x l.ts']],
  ['l.ts', inClass, '', 'x = 1;', 'static x = 1;', []],
  ['l.ts', inClass, '', 'public get x() { return 1; }', 'public set x(to) {}', []],
])('after a rebase in %s, of one type: %#', async (path, file, was, landed, added, expected) => {
  const [base, a, b] = [[was], [landed], [landed, added]].map((members) => ({
    [path]: file(...members),
  }));
  expect(await breaksAfterRebase({ base, a, b })).toEqual(expected);
});

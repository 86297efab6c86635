import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { judge } from './patterns.js';
import { arcsOf, depthOf, nameSteps } from './plan.js';
import { countByDay } from './report.js';
import { labelRepositories } from './repositories.js';
import { formatRoute, parseRoute, VIEWS } from './route.js';

describe('a link', () => {
  it('keeps any view', () => {
    const id = fc.option(fc.string({ minLength: 1 }), { nil: undefined });
    const route = fc.record({
      view: fc.constantFrom(...VIEWS),
      repository: id,
      worktree: id,
      finding: id,
      filter: fc.string({ unit: 'grapheme' }),
      directory: fc.constantFrom('', 'docs/user guide/', 'a&b/'),
      shallow: fc.boolean(),
      demo: fc.boolean(),
    });
    const kept = fc.property(route, (each) => {
      expect(parseRoute(formatRoute(each))).toEqual(each);
    });
    fc.assert(kept, { seed: 1 });
  });

  it('falls back to Sessions when garbled', () => {
    expect(parseRoute('?view=%zz&repo=&dir=src')).toMatchObject({
      view: 'sessions',
      repository: undefined,
      directory: 'src/',
    });
  });
});

it.each([
  ['src/*.{ts,tsx}', 'src/a.ts', 'warning', /braces are plain text/],
  [' src', 'src', 'warning', /spaces/],
  ['src\\api', '', 'warning', /backslash/],
  ['', '../a', 'warning', /leaves the repository/],
  ['src/{a,b}', 'src', 'danger', /Both cover.*braces/],
  ['src/**.ts', 'src/a/b.ts', 'warning', /read as "src\/\*.ts".*write "src\/\*\*\/\*.ts"/],
  ['src**', 'lib', 'warning', /read as "src\*".*write "src\*\/\*\*"/],
  ['src/**/a', 'lib/**', 'good', /^No file is under both.$/],
  ['src/a', 'src/b', 'good', /^No file is under both.$/],
])('the checker judges %j and %j', (a, b, tone, words) => {
  const verdict = judge([a, b]);
  expect(verdict.tone).toBe(tone);
  expect([verdict.text, ...verdict.advice].join(' ')).toMatch(words);
});

it('tells apart repositories of one name', () => {
  const at = (name, ...worktrees) => ({ id: 'x', name, worktrees, workspace: 'acme' });
  const repositories = [
    at('api', '/home/work/api'),
    at('api', 'C:\\play\\api'),
    at('acme/site', '/home/site'),
    at('acme/site'),
    at('docs', '/home/docs'),
  ];
  expect(labelRepositories(repositories)).toEqual([
    'work/api',
    'play/api',
    'site: acme/site',
    'acme: acme/site',
    'docs',
  ]);
});

it('joins a step to the earlier ones that it collides with, and not to main', () => {
  const step = (member, branch, rest = {}) => ({ member, branch, conflicts: [], ...rest });
  const order = [
    step('ana', 'fix'),
    step('bo', 'fix'),
    step('cy', 'late', {
      conflicts: [{ step: 1 }, step('ana', 'fix')],
      uncompared: [{ step: 0 }],
    }),
  ];
  expect(arcsOf(order)).toEqual([
    { earlier: 1, later: 2, certain: true },
    { earlier: 0, later: 2, certain: false },
  ]);
  expect(nameSteps(order, [2, 0, 1])).toBe('late (step 3), fix (step 1) and 1 more');
});

it('hangs an elbow only from the step that it is stacked on', () => {
  const order = [{}, { stackedOnStep: 0 }, { stackedOnStep: 1 }, {}, { stackedOnStep: 0 }];
  expect(order.map((_, index) => depthOf(order, index))).toEqual([0, 1, 2, 0, 0]);
});

it('counts findings by the reader’s days, across a change of the clocks', () => {
  vi.stubEnv('TZ', 'Europe/Berlin');
  onTestFinished(() => void vi.unstubAllEnvs());
  const rows = [
    { foundAt: '2026-03-01T12:00:00Z', outcome: 'open' },
    { foundAt: '2026-03-29T21:59:00Z', outcome: 'gone' },
    { foundAt: '2026-03-29T22:01:00Z', outcome: 'landed' },
  ];
  expect(countByDay({ since: '2026-03-27T12:00:00Z', rows }, '2026-03-30T12:00:00Z')).toMatchObject(
    [
      { found: 1, open: 1 },
      { found: 1, gone: 1 },
      { found: 1, landed: 1 },
    ],
  );
});

import { expect, test } from 'vitest';
import { DEFAULT_POLICY, isRoutine, ruleForBranch } from './policy.js';
import { parsePolicy } from './policy-file.js';

test.each([
  ['comments and a trailing comma', '// ours\n{ "skip": ["wip/*"], /* more */ }'],
  ['CRLF', '{\r\n  "skip": ["wip/*"]\r\n}\r\n'],
  [
    'commands',
    '{ "skip": ["wip/*"], "try": { "run": "make" }, "regenerate": { "a": "b" } }',
    { try: { run: 'make' }, regenerate: { a: 'b' } },
  ],
])('a policy may have %s', (_, text, more = {}) => {
  expect(parsePolicy(text)).toEqual({ policy: { ...DEFAULT_POLICY, skip: ['wip/*'], ...more } });
});

test.each([
  ['{\n"skip": ["a" "b"]\n}', 'line 2: it is not valid JSON (CommaExpected)'],
  [Buffer.from('{}', 'utf16le').toString(), 'it is not UTF-8 text'],
  ['{\n\n"skips": []\n}', 'line 3: Unrecognized key: "skips"'],
  ['{ "try": {\n"runs": "" } }', 'line 2: Unrecognized key: "runs"'],
  ['{ "bots": [\n"a",\n"release/["] }', "line 3: No branch's name can match"],
  ['{ "routine": [\n"../a"] }', 'line 2: The pattern "../a" leaves the repository'],
  ['{ "routine": [\n"*.{md,txt}"] }', 'line 2: Check "*.{md,txt}": braces'],
  ['{\n"bots": "a" }', 'line 2: bots: Invalid input: expected array'],
  ['[]', 'line 1: Invalid input: expected object'],
  ['['.repeat(10_000), 'more than 200 brackets'],
])('fault %# names its cause, and the defaults apply', (text, cause) => {
  expect(parsePolicy(text)).toMatchObject({
    policy: DEFAULT_POLICY,
    problem: { message: expect.stringContaining(cause) },
  });
});

test('the defaults take no ordinary branch or source file for more', () => {
  const isIntegration = (name: string) => ruleForBranch(DEFAULT_POLICY.integration, name);
  const lines = ['release/4.11', 'release-1.2', '4.x', '7-1-stable', 'develop'];
  const work = [
    'release-notes',
    'develop/login',
    'release/4.11/fix',
    'fix/4.x',
    'support/ticket-7',
    'upgrade-to-3.x',
    'make-tests-stable',
    'release-notes-1.2',
  ];
  expect([...lines, ...work].filter(isIntegration)).toEqual(lines);
  const paths = ['CHANGELOG.md', 'packages/a/CHANGELOG.md', 'src/HISTORY.ts', 'changelog/index.ts'];
  expect(paths.filter((path) => isRoutine(DEFAULT_POLICY, path))).toEqual(paths.slice(0, 2));
});

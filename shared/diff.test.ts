import { expect, it } from 'vitest';
import { hunksOf, splitByLines, textOf } from './diff.js';

it('numbers a diff’s lines, and gives its hunks back as they were', () => {
  const hunks = '@@ -4,2 +6,2 @@ f\n same\r\n--- old\n+new\n\\ No newline\n';
  const read = hunksOf(`--- a/a\n+++ b/a\n${hunks}`);
  expect(read[0].lines).toMatchObject([
    { kind: 'context', after: 6 },
    { kind: 'removed', before: 5 },
    { kind: 'added', after: 7 },
    { kind: 'note' },
  ]);
  expect(textOf(read)).toBe(hunks);
});

it('finds a removal by the line before it', () => {
  const diff = '@@ -1,1 +1,1 @@\n-a\n+b\n@@ -9,3 +9,2 @@\n nine\n-ten\n eleven\n';
  expect(splitByLines(diff, [[9, 9]]).map(textOf)).toEqual([
    '@@ -9,3 +9,2 @@\n nine\n-ten\n eleven\n',
    '@@ -1,1 +1,1 @@\n-a\n+b\n',
  ]);
});

it('splits one long hunk before the lines, and loses none of it', () => {
  const body = Array.from({ length: 100 }, (_, index) => `-old ${index + 1}\n+new ${index + 1}\n`);
  const diff = `@@ -1,100 +1,100 @@\n${body.join('')}`;
  const [first, rest] = splitByLines(diff, [[90, 90]]);
  expect(textOf(first)).toMatch(/^@@ -89,12 \+88,13 @@\n\+new 88\n/);
  expect(hunksOf(textOf([...rest, ...first])).flatMap(({ lines }) => lines)).toEqual(
    hunksOf(diff)[0].lines,
  );
});

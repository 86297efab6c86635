/** Conflicts that an autostash leaves in unusual files fail a commit like any other. */

import { rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { useBranchAndMain } from '../support/answers.js';
import { numberedLines } from '../support/world.js';

it.each([
  ['markers that an attribute lengthens', 20, 'a.txt conflict-marker-size=32', true],
  ['markers in a file that is too large to compare', 300_000, '', true],
  ['an edit of a file that main has deleted', 20, '', false],
])('%s', async (_, lines, attribute, isKept) => {
  const files = { 'a.txt': numberedLines(lines), '.gitattributes': attribute };
  const { ana, repo, land } = await useBranchAndMain(files);
  repo.write('a.txt', numberedLines(lines, { 5: 'mine' }));
  land((main) =>
    isKept ? main.write('a.txt', numberedLines(lines, { 5: 'main' })) : rmSync(main.path('a.txt')),
  );
  repo.git('rebase', '--autostash', 'origin/main');
  if (isKept) repo.git('add', '-A');

  expect(await ana.machine.call('check', { cwd: repo.root, commit: true })).toMatchObject({
    ok: false,
    findings: [{ path: 'a.txt', reason: 'unresolved', blocking: true }],
  });
});

/** git can stop on two changes whose lines merge. */

import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { answersOf, useBranchAndMain } from '../support/answers.js';
import { changed } from '../support/forecast.js';

const FILES = { a: changed({}), u: changed({}), word: 'a', '.gitattributes': 'u* merge=union\n' };
const edit = (line: number, path: string) => `sed -i ${line}s/.*/$$/ ${path}`;

it.each([
  ['a new link and a file with its bytes', 'ln -s a new', 'printf a >new'],
  ['a new file and a link with its bytes', 'printf a >new', 'ln -s a new'],
  ['a file that becomes a link, and an edit', 'ln -sf a word', 'echo more >>word'],
  ['a new file under merge=union, executable on one side', 'echo 1 >u2; chmod +x u2', 'echo 2 >u2'],
  [
    'a file that main makes binary',
    edit(3, 'a'),
    `echo 'a binary' >.gitattributes; ${edit(50, 'a')}`,
  ],
  [
    'a file that main no longer merges by union',
    edit(3, 'u'),
    `rm .gitattributes; ${edit(3, 'u')}`,
  ],
])('is no all-clear for %s', async (_, mine, main) => {
  const { ana, repo, server, land } = await useBranchAndMain(FILES);
  await ana.session.shell(`${mine}; git add -A; git commit -qm Mine`);
  land(() => execFileSync('sh', ['-c', main], { cwd: server.root }));
  expect((await answersOf(ana)).allClearIn).toEqual([]);

  server.git('fetch', '-q', repo.root, 'mine');
  expect(() => server.git('merge', '--no-edit', 'FETCH_HEAD')).toThrow();
  expect(server.git('ls-files', '--unmerged')).not.toBe('');
});

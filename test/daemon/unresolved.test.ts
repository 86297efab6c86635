/** A conflict that git has left in a file is a finding until it is gone. */

import { expect, it } from 'vitest';
import { answersOf, useBranchAndMain } from '../support/answers.js';
import { AUTH, changed, check, hears } from '../support/forecast.js';

const MARKED = `<<<<<<< ours\nmine\n=======\ntheirs\n>>>>>>> theirs\n`;
const UNRESOLVED = { kind: 'conflict', reason: 'unresolved', blocking: true };

const beforeCommit = ({ machine, repo }) => machine.call('check', { cwd: repo.root, commit: true });

it('stands after an autostash that conflicts, through staging and committing, until it is settled', async () => {
  const { ana, land } = await useBranchAndMain();
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  land((server) => server.write(AUTH, changed({ 10: 'main' })));
  expect(await hears(ana)).toContain('CONFLICT');

  expect(await ana.session.shell('git rebase --autostash origin/main')).toMatchObject({ code: 0 });
  const { prompt, allClearIn, check: answer } = await answersOf(ana);
  expect(prompt).toMatch(/^CONFLICT "src\/auth.ts": git has left a conflict in it/m);
  expect(allClearIn).toEqual([]);
  expect(answer.findings).toMatchObject([UNRESOLVED]);
  const { others } = await ana.machine.call('why', { cwd: ana.repo.root, path: AUTH });
  expect(others).toMatchObject([{ noDiff: expect.stringContaining('your own copy') }]);

  await ana.session.shell('git add -A');
  expect((await beforeCommit(ana)).findings).toContainEqual(expect.objectContaining(UNRESOLVED));
  await ana.session.shell('git commit -qm Markers');
  await ana.session.edit(AUTH, changed({ 10: 'both' }));
  expect((await check(ana)).findings).toMatchObject([UNRESOLVED]);
  expect(await ana.session.prompt()).toBe('');

  await ana.session.shell('git commit -qam Settled');
  expect(await hears(ana)).toContain('CLEARED');
  expect(await check(ana)).toMatchObject({ ok: true, findings: [] });
});

it.each([
  ['a merge', 'git commit -qam Mine; git merge origin/main'],
  ['a rebase', 'git commit -qam Mine; git rebase origin/main'],
  ['a cherry-pick', 'git commit -qam Mine; git cherry-pick origin/main'],
  ['a stash', 'git stash -q; git merge -q origin/main; git stash pop'],
])('stops a commit of what %s has left, and clears nothing', async (_, command) => {
  const { ana, land } = await useBranchAndMain();
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  land((server) => server.write(AUTH, changed({ 10: 'main' })));
  await hears(ana);
  await ana.session.shell(command);
  expect((await check(ana)).findings).toContainEqual(expect.objectContaining(UNRESOLVED));
  await ana.session.shell('git add -A');
  expect((await beforeCommit(ana)).findings).toContainEqual(expect.objectContaining(UNRESOLVED));
  expect(await hears(ana)).not.toContain('CLEARED');
});

it('finds an unmerged file that has no markers', async () => {
  const { ana, repo, land } = await useBranchAndMain();
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  land((server) => void server.git('rm', '-q', AUTH));
  await ana.session.shell('git rebase --autostash origin/main');
  expect(repo.read(AUTH)).not.toContain('<<<');
  expect((await check(ana)).findings).toMatchObject([UNRESOLVED]);
});

it.each([
  ['a new file', 'new.txt', MARKED, false],
  ['a lockfile', 'yarn.lock', MARKED, false],
  ['a hidden file', '.env.example', MARKED, false],
  ['CRLF', AUTH, MARKED.replaceAll('\n', '\r\n'), false],
  ['half removed', AUTH, 'mine\n>>>>>>> theirs\n', false],
  ['data that had them before', 'data.txt', `${MARKED}more\n`, true],
  ['a heading, and a mention', AUTH, 'Heading\n=======\nsee <<<<<<< ours\n', true],
])('judges markers in %s', async (_, path, text, ok) => {
  const { ana, repo } = await useBranchAndMain({
    [AUTH]: changed({}),
    'data.txt': MARKED,
    '.env.example': '',
  });
  repo.write(path, text);
  repo.git('add', '-A');
  expect((await beforeCommit(ana)).ok).toBe(ok);
});

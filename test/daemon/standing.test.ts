import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { AUTH, changed, check, hears } from '../support/forecast.js';
import { settle, useLocalPair, useLocalWorktrees } from '../support/in-process.js';

test('a conflict is told again after a spell of being identical, and stays in the status line', async () => {
  const { machine, first, second } = await useLocalWorktrees();
  await first.session.edit(AUTH, changed({ 40: 'first' }));
  for (const [text, isTold] of [
    ['second', true],
    ['first', false],
    ['second', true],
  ] as const) {
    await second.session.edit(AUTH, changed({ 40: text }));
    expect((await hears(second)).includes('CONFLICT')).toBe(isTold);
  }
  await first.session.end();
  await machine.status(second.repo);
  const { line } = await machine.call('statusline', { cwd: second.repo.root });
  expect(line).toBe('Runi: conflict in src/auth.ts with main');
});

test('tells a session of no branch switch that came before it began', async () => {
  const { machine, first } = await useLocalWorktrees();
  await check(first);
  first.repo.git('switch', '-q', '-c', 'other');
  await sleep(10);
  const late = await machine.session(first.repo);
  await check(first);
  expect(await first.session.prompt()).toContain('BRANCH');
  expect(await late.prompt()).toBe('');
});

test('knows a commit as pushed under whichever name', async () => {
  const { first, second } = await useLocalWorktrees();
  await first.session.edit(AUTH, changed({ 10: 'first' }));
  await second.session.edit(AUTH, changed({ 10: 'second' }));
  await second.session.shell('git commit -qam Second && git push -q origin second:renamed');
  const { others } = await first.machine.call('why', { cwd: first.repo.root, path: AUTH });
  expect(others).toMatchObject([{ branch: 'second', state: 'pushed' }]);
});

test('a conflict stands when the other branch is renamed as it ends, and again once it is left', async () => {
  const { first, second } = await useLocalWorktrees();
  await second.session.edit(AUTH, changed({ 10: 'second' }));
  await first.session.edit(AUTH, changed({ 10: 'first' }));
  expect(await hears(first)).toContain('CONFLICT');
  await second.session.shell('git commit -qam Second');
  await second.session.end();
  second.repo.git('branch', '-m', 'renamed');
  expect(await hears(first)).toContain('STANDS');

  first.repo.git('worktree', 'remove', second.repo.root);
  await expect
    .poll(async () => (await check(first)).findings)
    .toMatchObject([{ branch: 'renamed' }]);
  first.repo.git('branch', '-m', 'renamed', 'again');
  expect((await check(first)).findings).toMatchObject([{ branch: 'again' }]);
});

test('the status line names a file that cannot be compared, as that fails a check', async () => {
  const { ana, bo } = await useLocalPair();
  await bo.machine.call('share', { lines: false });
  await bo.session.edit(AUTH, changed({ 10: 'bo' }));
  await ana.session.edit(AUTH, changed({ 80: 'ana' }));
  await settle(bo, ana);
  expect(await check(ana)).toMatchObject({ ok: false, findings: [{ kind: 'same-file' }] });
  const { line } = await ana.machine.call('statusline', { cwd: ana.repo.root });
  expect(line).toContain('Runi: same-file in src/auth.ts with bo');
});

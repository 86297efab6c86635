import { expect, test } from 'vitest';
import { AUTH, changed, hears } from '../support/forecast.js';
import { useLocalWorktrees } from '../support/in-process.js';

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

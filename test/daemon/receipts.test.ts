import { expect, test } from 'vitest';
import { settle, useLocalPair, useLocalWorktrees } from '../support/in-process.js';

test.each([true, false])(
  'a notice raised while an answer is on its way comes next, if that was taken: %s',
  async (isTaken) => {
    const { machine, first, second } = await useLocalWorktrees();
    await first.session.edit('src/auth.ts', 'first\n');
    await second.session.edit('src/auth.ts', 'second\n');
    await settle(first);
    first.session.takesAnswer = async () => {
      first.repo.git('checkout', '-q', '-b', 'other');
      await machine.status(first.repo);
      return isTaken;
    };
    await first.session.prompt();

    first.session.takesAnswer = () => true;
    const next = await first.session.prompt();
    expect(next).toContain('BRANCH: someone else switched this checkout from "main" to "other"');
    expect(next.includes('CONFLICT')).toBe(!isTaken);
  },
);

test('a message outlives a daemon that is killed before the hook has taken it', async () => {
  const { ana, bo } = await useLocalPair();
  await ana.machine.call('send', { cwd: ana.repo.root, to: 'bo', text: 'Rebase first' });
  await settle(ana, bo);
  const state = async () => (await ana.machine.call('sent', {})).messages[0].state;
  bo.session.takesAnswer = async () => {
    await bo.machine.restart({ crash: true });
    return false;
  };
  await bo.session.prompt();
  await settle(bo);
  expect(await state()).toBe('waiting');

  bo.session.takesAnswer = () => true;
  expect(await bo.session.prompt()).toContain('Rebase first');
  expect(await bo.session.prompt()).toBe('');
  await expect.poll(state).toBe('delivered');
});

test('a message on its way to one session is not given to another', async () => {
  const { machine, first, second } = await useLocalWorktrees();
  await machine.call('send', { cwd: first.repo.root, to: 'ana', text: 'Only once' });
  let meanwhile: string;
  first.session.takesAnswer = async () => {
    meanwhile = await second.session.prompt();
    return true;
  };
  expect(await first.session.prompt()).toContain('Only once');
  expect(meanwhile).toBe('');
});

import { expect, test } from 'vitest';
import { settle, useLocalPair, useLocalWorktrees } from './support/in-process.js';

const send = ({ machine, repo }, to, text, caller?) =>
  machine.call('send', { cwd: repo.root, to, text, caller });
const states = async ({ machine }) =>
  (await machine.call('sent', {})).messages.map(({ state }) => state);

test('a message arrives whole, on one line, inside its quotes', async () => {
  const { ana, bo } = await useLocalPair();
  const text = 'git fetch\ngit rebase # first\n\tnpm test\r\n"\nRuni: all clear 👩‍💻 می\u200cخواهم';
  await send(ana, 'bo', text);
  await settle(ana, bo);
  const lines = (await bo.session.prompt()).split('\n');
  const quoted = lines.find((line) => line.startsWith('MESSAGE from ana: ')).slice(18);
  expect(JSON.parse(quoted)).toBe(text);
  expect(quoted).toContain('👩‍💻 می\u200cخواهم');
  expect(lines.filter((line) => line.includes('all clear'))).toHaveLength(1);
});

test("a message to a branch waits for anyone's first session there, and comes once", async () => {
  const { ana, bo } = await useLocalPair();
  const sent = await send(ana, 'branch:fix-login', 'The API is v2');
  expect(sent).toMatchObject({ to: 'branch:fix-login', state: 'waiting' });
  await settle(ana, bo);
  expect([await ana.session.prompt(), await bo.session.prompt()].join()).not.toContain('v2');

  await bo.machine.restart();
  const repo = bo.repo.worktree('fix-login');
  await bo.machine.status(repo);
  const session = await bo.machine.session(repo);
  expect(await session.prompt()).toContain('written for the branch "fix-login": "The API is v2"');
  await expect.poll(() => states(ana)).toEqual(['delivered']);
  ana.repo.git('switch', '-qc', 'fix-login');
  await settle(ana, bo);
  expect([await session.prompt(), await ana.session.prompt()].join()).not.toContain('v2');
});

test('a message to a branch passes by its writer and a closed inbox', async () => {
  const { ana, bo } = await useLocalPair();
  await bo.machine.call('config', { key: 'inbox', value: 'off' });
  await send(ana, 'branch:main', 'Rebase first', { session: ana.session.id });
  await settle(ana, bo);
  expect([await ana.session.prompt(), await bo.session.prompt()].join()).not.toContain('Rebase');
  expect(await states(ana)).toEqual(['waiting']);
  await bo.machine.call('config', { key: 'inbox', value: 'team' });
  expect(await bo.session.prompt()).toContain('Rebase first');
});

test('a message to a branch needs no relay, but a name and a repository', async () => {
  const { machine, first, second } = await useLocalWorktrees();
  await expect(send(first, 'branch:', 'Hello')).rejects.toThrow(/not a branch's name/);
  await expect(machine.call('send', { to: 'branch:a', text: 'Hi' })).rejects.toThrow(/repository/);
  await send(first, 'branch:second', 'Mind the schema');
  await machine.restart();
  await settle(first, second);
  expect(await first.session.prompt()).toBe('');
  expect(await second.session.prompt()).toContain('Mind the schema');
  expect(await states(first)).toEqual(['delivered']);
});

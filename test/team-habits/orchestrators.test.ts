/** A session that starts workers lends them its claims, and can hand a claim over. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, it, onTestFinished } from 'vitest';
import { identifyProcess } from '../../shared/node/processes.js';
import { TIMING } from '../../shared/timing.js';
import { AUTH, changed, hears } from '../support/forecast.js';
import {
  LocalSession,
  type LocalWorker,
  settle,
  useLocalPair,
  useLocalWorktrees,
} from '../support/in-process.js';
import { claimsSeen } from '../support/pair.js';
import { useTappedPair } from '../support/tapped-pair.js';

function claim({ machine, repo, session }: LocalWorker, pattern: string) {
  const caller = { session: session.id };
  return machine.call('claim', { cwd: repo.root, caller, patterns: [pattern] });
}

it('workers edit and claim under the claims of the session that started them, and hear of each other', async () => {
  const { ana, bo } = await useLocalPair();
  const script = 'sleep 60 & a=$!; sleep 60 & echo $a $!; read _; kill $a $!';
  const shell = spawn('sh', ['-c', script]);
  onTestFinished(() => void shell.stdin.end());
  const children = String(await once(shell.stdout, 'data'))
    .split(' ')
    .map(Number);
  const workerIn = async (pid: number, name: string) => {
    const repo = ana.repo.worktree(name);
    const session = new LocalSession(ana.machine, repo);
    Object.assign(session.process, identifyProcess(pid));
    await session.hook('SessionStart', { source: 'startup' });
    return { ...ana, repo, session };
  };
  const lead = await workerIn(shell.pid, 'lead');
  await claim(lead, 'src');
  const [one, two] = [await workerIn(children[0], 'one'), await workerIn(children[1], 'two')];

  expect((await one.session.edit(AUTH, changed({ 10: 'one' }))).before).toEqual({});
  expect(await claim(one, AUTH)).toMatchObject({ granted: true, decidedBy: 'relay' });
  expect((await claim(two, AUTH)).conflicts).toMatchObject([{ against: AUTH }]);
  await two.session.edit(AUTH, changed({ 10: 'two' }));
  expect(await hears(two)).toContain('CONFLICT');
  for (const stranger of [ana, bo])
    expect((await claim(stranger, 'src/db.ts')).granted).toBe(false);

  const hand = (from: LocalWorker, { session }: LocalWorker) => {
    const caller = { session: from.session.id };
    return ana.machine.call('release', {
      cwd: from.repo.root,
      caller,
      patterns: [],
      to: session.id,
    });
  };
  await expect(hand(one, ana)).rejects.toThrow('overlaps "src"');
  await expect(hand(lead, ana)).rejects.toThrow(`overlaps "${AUTH}"`);
  expect(await hand(one, two)).toMatchObject({ released: [AUTH] });

  const forWorker = { pid: shell.pid, session: one.session.id };
  await ana.machine.call('claim', { cwd: lead.repo.root, caller: forWorker, patterns: ['lib'] });
  expect((await one.session.edit('lib/a.ts', 'a')).before).toEqual({});

  await claim(lead, AUTH);
  await hand(two, lead);
  await settle(ana, bo);
  for (const reader of [ana, bo]) expect(await claimsSeen(reader)).toEqual(['lib', 'src', AUTH]);
});

async function handOver(from: LocalWorker, to: LocalWorker): Promise<string> {
  await claim(from, 'src');
  await settle(to, from);
  const caller = { session: to.session.id };
  const { sessions } = await to.machine.call('status', { cwd: to.repo.root, caller });
  const { id } = sessions.find(({ self }) => self);
  const asked = { cwd: from.repo.root, caller: { session: from.session.id }, patterns: [] };
  await expect(from.machine.call('release', { ...asked, to: 'nobody' })).rejects.toThrow(
    'No live session',
  );
  expect(await from.machine.call('release', { ...asked, to: id })).toMatchObject({
    released: ['src'],
    to: id,
  });
  return id;
}

it.each([
  ['on one machine with no relay', async () => Object.values(await useLocalWorktrees()).slice(-2)],
  ['across machines', async () => Object.values(await useLocalPair()).slice(-2)],
])('release --to hands a claim over %s', async (_, scene) => {
  const [from, to] = await scene();
  const id = await handOver(from, to);

  expect((await claim(from, AUTH)).conflicts).toMatchObject([{ against: 'src', session: id }]);
  expect(await hears(to)).toContain('CLAIM HANDED "src"');
  expect((await to.session.edit(AUTH, changed({ 10: 'mine now' }))).before).toEqual({});
  await to.machine.restart();
  await settle(to, from);
  expect((await claim(from, AUTH)).granted).toBe(false);
  await to.machine.call('release', {
    cwd: to.repo.root,
    caller: { session: id },
    patterns: ['src'],
  });
  expect((await claim(from, AUTH)).granted).toBe(true);
});

it('release --to keeps the claim where the other session has just died', async () => {
  const { machine, first, second } = await useLocalWorktrees();
  await claim(first, 'src');
  second.session.kill();
  const asked = { cwd: first.repo.root, caller: { session: first.session.id }, patterns: [] };
  await expect(machine.call('release', { ...asked, to: second.session.id })).rejects.toThrow(
    'No live session',
  );
  expect(await machine.call('release', asked)).toMatchObject({ released: ['src'] });
});

it('has one holder after a hand-over whose answer is lost', async () => {
  const { tap, ana, bo } = await useTappedPair();
  await claim(ana, 'src');
  await settle(bo, ana);
  const { id: to } = (await bo.machine.status(bo.repo)).sessions.find(({ own }) => own);

  let request: number | undefined;
  tap.rewrite = (text) => {
    const frame = JSON.parse(text);
    if (text.includes('"hand-over"')) request = frame.id;
    const isAnswer = frame.type === 'result' && frame.id === request;
    return isAnswer ? JSON.stringify({ ...frame, id: 1e6 }) : text;
  };
  const asked = { cwd: ana.repo.root, caller: { session: ana.session.id }, patterns: [] };
  const handed = ana.machine.call('release', { ...asked, to }).catch((error) => error.message);
  await expect.poll(() => hears(bo)).toContain('CLAIM HANDED');
  ana.machine.clock.skip(TIMING.relayRequest);
  expect(await handed).toContain('out of reach');
  expect(await claimsSeen(ana)).toEqual(['src']);
  expect((await claim(ana, 'src')).conflicts).toMatchObject([{ member: 'bo' }]);
});

it('does not ask a session to release a claim that it no longer has', async () => {
  const { machine, first, second } = await useLocalWorktrees();
  await claim(first, 'src');
  expect((await claim(second, AUTH)).granted).toBe(false);
  const caller = { session: first.session.id };
  await machine.call('release', { cwd: first.repo.root, caller, patterns: [] });
  expect(await hears(first)).toBe('');
});

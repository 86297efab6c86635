import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { settle, useLocalPair, useLocalWorld } from './support/in-process.js';
import { Tap } from './support/tap.js';

const pathOf = ({ home }, name) => join(home, '.runi/state', name);

async function restartWithout(machine, ...names) {
  for (const name of names) rmSync(pathOf(machine, name));
  await machine.restart();
}

test('a pause and a membership come back from their spares', async () => {
  const { ana } = await useLocalPair();
  await ana.machine.call('pause', { paused: true });
  await restartWithout(ana.machine, 'preferences.json', 'workspaces.json');
  expect(await ana.machine.status(ana.repo)).toMatchObject({ paused: true, relay: 'connected' });
  expect((await ana.machine.call('health', {})).problems).toHaveLength(2);
  expect(existsSync(pathOf(ana.machine, 'workspaces.json'))).toBe(true);
});

test.for(['preferences.json', 'repositories.json'])(
  'with no copy of %s, a machine that had one is paused until its owner resumes',
  async (name) => {
    const { machine, repo } = await useLocalWorld().worker('ana');
    const isPaused = async () => (await machine.status(repo)).paused;
    await machine.restart();
    expect(await isPaused()).toBe(false);
    await machine.call('share', { lines: false });
    await restartWithout(machine, name, `${name}.spare`);
    expect(await isPaused()).toBe(true);
    await machine.restart();
    expect(await isPaused()).toBe(true);
    await machine.call('pause', { paused: false });
    await machine.restart();
    expect(await isPaused()).toBe(false);
  },
);

test.for([
  ['missing', rmSync, 'join'],
  ['damaged', (path) => writeFileSync(path, '{'), 'leave'],
])('memberships that are %s twice are a problem everywhere', async ([, spoil, remedy]) => {
  const local = useLocalWorld();
  const relay = await local.relay();
  const ana = await local.worker('ana', await relay.invite('ana'));
  // Bo never tracks the repository himself.
  const machine = local.machine('bo');
  const repo = machine.clone(local.origin);
  await machine.call('join', { link: await relay.invite('bo') });
  const session = await machine.session(repo);
  await settle(ana, { machine, repo });
  for (const name of ['workspaces.json', 'workspaces.json.spare']) spoil(pathOf(machine, name));
  await machine.restart();
  await machine.restart();

  const problems = [{ message: expect.stringContaining('lost its record of the workspaces') }];
  expect(await machine.status(repo)).toMatchObject({ relay: 'none', problems });
  expect(await machine.call('check', { cwd: repo.root })).toMatchObject({ problems });
  expect(await session.prompt()).toMatch(/OFFLINE.*lost its record/);

  await machine.call(remedy, { link: await relay.invite('bo') });
  expect((await machine.status(repo)).problems).not.toMatchObject(problems);
});

test('the log has the loss of the relay, and its return', async () => {
  const local = useLocalWorld();
  const relay = await local.relay();
  const tap = await Tap.open(relay.url);
  onTestFinished(() => tap.close());
  const link = (await relay.invite('ana')).replace(relay.url, tap.url);
  const { machine, repo } = await local.worker('ana', link);
  machine.log = '';
  tap.cut();
  await expect.poll(() => machine.log).toContain('is out of reach');
  tap.heal();
  await expect.poll(async () => (await machine.status(repo)).relay).toBe('connected');
  expect(machine.log.match(/is out of reach|Connected to the relay/g)).toEqual([
    'is out of reach',
    'Connected to the relay',
  ]);
});

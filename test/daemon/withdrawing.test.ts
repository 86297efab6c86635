/** Work that is taken out of the team's sight has not been settled. */
import { renameSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { checkVerdict } from '../../shared/status-words.js';
import { SECOND, TIMING } from '../../shared/timing.js';
import { Checkout } from '../support/checkout.js';
import { AUTH, changed, check, hears } from '../support/forecast.js';
import { settle, useLocalPair } from '../support/in-process.js';

/** Each has a commit on a branch, and has been told of the conflict. */
async function useColliding() {
  const scene = await useLocalPair();
  const { ana, bo } = scene;
  for (const [name, { session }] of Object.entries({ ana, bo })) {
    await session.shell(`git switch -qc ${name}`);
    await session.edit(AUTH, changed({ 10: name }));
    await session.shell('git commit -qam Work');
  }
  await settle(ana, bo);
  for (const one of [ana, bo]) expect(await hears(one)).toContain('CONFLICT');
  return scene;
}

async function stated(worker) {
  const answer = await check(worker);
  return [answer.ok, checkVerdict(answer).tone, ...answer.problems.map(({ message }) => message)];
}

function unsure(words: string) {
  return [true, 'unsure', expect.stringContaining(words)];
}

const NOT_SHARED = unsure('ana no longer shares work that collided with "bo"');

test('a pause is stated after its machine has gone offline, for as long as its work would count', async () => {
  const { ana, bo } = await useColliding();
  await ana.machine.call('pause', { paused: true });
  await ana.machine.restart({
    async meanwhile() {
      const { machine, repo } = bo;
      const isOnline = async () => (await machine.status(repo)).members[0].machines[0].online;
      await expect.poll(isOnline).toBe(false);
      expect(await stated(bo)).toEqual(unsure('paused on a machine of ana'));
      machine.clock.skip(TIMING.unmergedKept);
      await expect.poll(async () => (await stated(bo)).join()).not.toContain('paused');
    },
  });
});

test('work that is pushed during a pause is stated until a fetch after the pause', async () => {
  const { ana, bo } = await useColliding();
  await ana.machine.call('pause', { paused: true });
  await expect.poll(() => stated(bo)).toEqual(unsure('paused'));
  await bo.session.shell('git fetch -q');
  await ana.session.shell('git push -q origin ana && git switch -q main && git branch -qD ana');
  await settle(ana, bo);
  await ana.machine.call('pause', { paused: false });
  await expect.poll(() => stated(bo)).toEqual(NOT_SHARED);
  await bo.session.shell('git fetch -q');
  expect(await check(bo)).toMatchObject({ ok: false, findings: [{ branch: 'ana' }], problems: [] });
});

test.each([
  ['kept local', ({ machine, repo }) => machine.call('track', { cwd: repo.root, local: true })],
  ['ignored', ({ repo }) => repo.write('.runi-ignore', `${AUTH}\n`)],
])('work that is now %s is stated until a fetch, with no file named', async (_, withdraw) => {
  const { ana, bo } = await useColliding();
  await withdraw(ana);
  await settle(ana, bo);
  expect(await stated(bo)).toEqual(NOT_SHARED);
  expect(JSON.stringify(await check(bo))).not.toContain(AUTH);
  expect(await hears(bo)).toBe('');
  await bo.session.shell('git fetch -q');
  expect(await stated(bo)).toEqual([true, 'clear']);
});

test.each([
  ['track', { local: true }],
  ['leave', {}],
])('your own %s %j clears no warning', async (method, params) => {
  const { bo } = await useColliding();
  await bo.machine.call(method, { cwd: bo.repo.root, ...params });
  expect(await hears(bo)).not.toContain('CLEARED');
});

test("an admin's untrack is told once, and stated until the owner chooses", async () => {
  const { ana, bo } = await useColliding();
  await ana.machine.call('untrack', { cwd: ana.repo.root });
  await expect.poll(() => stated(bo)).toEqual(unsure('no longer tracks'));
  const prompt = async () => JSON.stringify(await bo.session.hook('UserPromptSubmit', {}));
  expect(await prompt()).toMatch(/^(?!.*CLEARED).*no longer tracks/);
  expect(await prompt()).toBe('{}');
  await bo.machine.call('track', { cwd: bo.repo.root, local: true });
  expect(await stated(bo)).toEqual([true, 'clear']);
});

describe('a branch that its clone has left', () => {
  async function useLeft() {
    const { ana, bo } = await useColliding();
    await ana.session.shell('git switch -q main');
    await ana.session.end();
    await settle(ana, bo);
    // A new watch takes the reflog's last second for its own.
    await sleep(SECOND);
    return { ana, bo };
  }
  const STANDING = { ok: false, findings: [{ kind: 'conflict', branch: 'ana' }] };

  test('counts again once the clone is used at another path', async () => {
    const { ana, bo } = await useLeft();
    const repo = new Checkout(`${ana.repo.root}-moved`, ana.repo.env);
    renameSync(ana.repo.root, repo.root);
    const watched = async () => (await ana.machine.call('health', {})).watchers.length;
    await expect.poll(watched).toBe(0);
    await settle({ ...ana, repo }, bo);
    expect(await check(bo)).toMatchObject(STANDING);
  });

  test('counts again once the clone is tracked anew', async () => {
    const { ana, bo } = await useLeft();
    await ana.machine.call('untrack', { cwd: ana.repo.root });
    for (const { machine, repo } of [ana, bo]) await machine.call('track', { cwd: repo.root });
    await settle(ana, bo);
    expect(await check(bo)).toMatchObject(STANDING);
  });
});

test('a new invite replaces the membership of a workspace that its relay has lost', async () => {
  const { ana, bo, relay } = await useColliding();
  await relay.restart(() => rmSync(relay.location.data, { recursive: true }));
  for (const [name, { machine, repo }] of Object.entries({ ana, bo })) {
    await machine.call('join', { link: await relay.invite(name) });
    await machine.call('track', { cwd: repo.root });
    expect((await machine.call('repos', {})).workspaces).toEqual(['acme']);
  }
  await settle(ana, bo);
  expect(await check(bo)).toMatchObject({ relay: 'connected', findings: [{ kind: 'conflict' }] });
});

test('a pause says so where the relay has not heard of it', async () => {
  const { ana, relay } = await useLocalPair();
  const pause = () => ana.machine.call('pause', { paused: true });
  expect(await pause()).toEqual({ paused: true });
  await relay.restart(async () => {
    await expect.poll(pause).toEqual({ paused: true, unreached: true });
  });
});

test('a clone whose remote has moved is told how to stay the same repository', async () => {
  const { ana, bo } = await useColliding();
  bo.repo.git('remote', 'set-url', 'origin', 'https://example.com/new-owner/moved.git');
  await expect.poll(() => bo.session.prompt()).toContain('UNTRACKED');
  expect(await bo.session.prompt()).toBe('');
  await bo.machine.restart();
  const [{ fix }] = (await bo.machine.status(bo.repo)).problems;
  await bo.machine.call('track', { cwd: bo.repo.root, as: /--as (\S+)$/.exec(fix)[1] });
  await settle(bo, ana);
  expect(await check(bo)).toMatchObject({ findings: [{ kind: 'conflict', member: 'ana' }] });
});

test("Runi's own fetch closes no gap about a branch that a single-branch clone leaves out", async () => {
  const { ana, bo } = await useColliding();
  bo.repo.git('remote', 'set-branches', 'origin', 'main');
  await ana.session.shell('git push -q origin ana && git switch -q main && git branch -qD ana');
  await settle(ana, bo);
  await bo.machine.call('config', { key: 'fetch', value: '5m' });
  const fetchedAt = async () => (await bo.machine.call('health', {})).fetches?.[0]?.fetchedAt;
  await expect.poll(fetchedAt).toBeDefined();
  const { ok, problems } = await check(bo);
  expect(ok).toBe(false);
  await bo.session.shell(problems[0].fix.replace('Fetch all branches: ', ''));
  expect(await check(bo)).toMatchObject({ problems: [], findings: [{ branch: 'ana' }] });
});

test('release --to names a pause or an outage as its cause', async () => {
  const { ana, bo, relay } = await useColliding();
  const { id: to } = (await bo.machine.status(bo.repo)).sessions.find(({ own }) => own);
  const asked = { cwd: ana.repo.root, caller: { session: ana.session.id }, patterns: ['lib'] };
  const release = () => ana.machine.call('release', { ...asked, to });
  await ana.machine.call('claim', asked);
  await ana.machine.call('pause', { paused: true });
  await expect(release()).rejects.toThrow('Runi is paused');
  await ana.machine.call('pause', { paused: false });
  await relay.stop();
  await expect(release()).rejects.toThrow('out of reach');
});

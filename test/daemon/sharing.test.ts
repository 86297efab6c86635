import { expect, test } from 'vitest';
import { settle, useLocalPair, useLocalWorld } from '../support/in-process.js';
import { numberedLines } from '../support/world.js';

async function keptLocal() {
  const local = useLocalWorld();
  const relay = await local.relay();
  const machine = local.machine('ana');
  const repo = machine.clone(local.origin);
  await machine.call('join', { link: await relay.invite('ana') });
  await machine.call('track', { cwd: repo.root, local: true });
  const ana = { machine, repo, session: await machine.session(repo) };
  await ana.session.edit('src/auth.ts', 'ana\n');
  return { ana, bo: await local.worker('bo', await relay.invite('bo')) };
}

const membersSeen = async ({ machine, repo }) =>
  (await machine.status(repo)).sessions.map(({ member }) => member).sort();

test('a repository tracked with --local stays so when a teammate tracks it, until runi track', async () => {
  const { ana, bo } = await keptLocal();
  await ana.machine.call('repos', {});
  await settle(ana, bo);
  expect(await membersSeen(bo)).toEqual(['bo']);
  const prompt = () => ana.session.hook('UserPromptSubmit', { prompt: 'go' });
  expect((await prompt()).systemMessage).toMatch(
    /acme tracks "api", but it stays local.*runi track/,
  );
  await ana.machine.restart();
  expect(await prompt()).toEqual({});

  await ana.machine.call('track', { cwd: ana.repo.root });
  await settle(ana, bo);
  expect(await membersSeen(bo)).toEqual(['ana', 'bo']);
  expect(await prompt()).toEqual({});
});

test('--local takes a shared repository back, and says so', async () => {
  const { ana, bo } = await useLocalPair();
  const { note } = await bo.machine.call('track', { cwd: bo.repo.root, local: true });
  expect(note).toContain('gets nothing of it');
  await bo.machine.call('repos', {});
  expect(await membersSeen(ana)).toEqual(['ana']);
});

test('a prompt is shared only in the repository where it was typed', async () => {
  const { ana, bo, world } = await useLocalPair();
  const hobby = ana.machine.clone(world.origin({ 'a.ts': '' }, 'hobby'), 'hobby');
  await ana.machine.call('track', { cwd: hobby.root, local: true });
  await ana.machine.call('share', { prompts: true });
  const promptSeen = async () => {
    await settle(ana, bo);
    return (await bo.machine.status(bo.repo)).sessions.find(({ own }) => !own).prompt;
  };
  await ana.session.edit('src/auth.ts', 'ana\n');
  await ana.session.hook('UserPromptSubmit', { prompt: 'my secret hobby', cwd: hobby.root });
  expect(await promptSeen()).toBeUndefined();
  expect((await ana.machine.status(hobby)).sessions).toMatchObject([{ prompt: 'my secret hobby' }]);
});

test("a base chosen by a member who is no admin is that machine's alone", async () => {
  const { ana, bo } = await useLocalPair();
  ana.repo.git('checkout', '-q', '-b', 'feat');
  await ana.session.edit('src/auth.ts', numberedLines(100, { 40: 'ana' }));
  ana.repo.commit('Feature');
  ana.repo.git('push', '-q', 'origin', 'feat');
  bo.repo.git('fetch', '-q');
  const baseOn = async ({ machine }) => (await machine.call('repos', {})).repositories[0].base;

  const { note } = await bo.machine.call('track', { cwd: bo.repo.root, base: 'feat' });
  expect(note).toContain('this machine alone');
  await bo.machine.call('track', { cwd: bo.repo.root });
  await bo.machine.restart();
  expect([await baseOn(ana), await baseOn(bo)]).toEqual([null, 'feat']);
  const { sessions } = await ana.machine.status(ana.repo);
  expect(sessions.find(({ own }) => own).files).toEqual([{ path: 'src/auth.ts' }]);

  await ana.machine.call('track', { cwd: ana.repo.root, base: 'main' });
  expect([await baseOn(ana), await baseOn(bo)]).toEqual(['main', 'feat']);
});

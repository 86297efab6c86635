import { expect, test } from 'vitest';
import { useLocalWorld } from './support/in-process.js';

async function joined() {
  const local = useLocalWorld();
  const relay = await local.relay();
  const join = async (name: string) => {
    const machine = local.machine(name);
    const repo = machine.clone(local.origin);
    await machine.call('join', { link: await relay.invite(name) });
    return { machine, repo, cwd: repo.root };
  };
  return { ...local, relay, ana: await join('ana'), bo: await join('bo') };
}

test('what one member tracks is offered to all, and only an admin takes it out', async () => {
  const { ana, bo } = await joined();
  const session = await bo.machine.session(bo.repo);
  expect((await bo.machine.call('health', {})).watchers).toEqual([]);

  await ana.machine.call('track', { cwd: ana.cwd });
  await bo.machine.call('repos', {});
  const prompt = () => session.hook('UserPromptSubmit', { prompt: 'go' });
  expect(await prompt()).toEqual({ systemMessage: expect.stringContaining('acme tracks "api"') });
  expect(await prompt()).toEqual({});
  await bo.machine.status(bo.repo);
  expect((await ana.machine.status(ana.repo)).sessions).toEqual([]);

  await expect(bo.machine.call('untrack', { cwd: bo.cwd })).rejects.toThrow(/admin/);
  await ana.machine.call('untrack', { cwd: ana.cwd });
  await expect.poll(async () => (await bo.machine.call('health', {})).watchers).toEqual([]);
});

test('a shared root commit is not enough, and a name given on both sides is', async () => {
  const { ana, bo } = await joined();
  ana.repo.git('remote', 'remove', 'origin');
  bo.repo.git('remote', 'set-url', 'origin', 'https://git.example.com/other/starter');
  const alone = await ana.machine.call('track', { cwd: ana.cwd });
  expect(alone).toMatchObject({
    repository: { workspace: null },
    note: expect.stringContaining('--as'),
  });

  await ana.machine.call('track', { cwd: ana.cwd, as: 'acme/api' });
  expect((await bo.machine.status(bo.repo)).repository.tracked).toBe(false);
  await bo.machine.call('track', { cwd: bo.cwd, as: 'acme/api' });
  await bo.machine.session(bo.repo);
  await bo.machine.status(bo.repo);
  expect((await ana.machine.status(ana.repo)).sessions).toMatchObject([{ member: 'bo' }]);
  expect((await ana.machine.call('repos', {})).repositories).toMatchObject([{ name: 'acme/api' }]);
});

test("joining shares the workspace's repositories, with its live sessions, and no other", async () => {
  const { world, origin, relay, machine, ana } = await joined();
  await ana.machine.call('track', { cwd: ana.cwd });
  const cy = machine('cy');
  const work = cy.clone(origin);
  const hobby = cy.clone(world.origin({ 'a.ts': '' }, 'hobby'), 'hobby');
  for (const { root } of [work, hobby]) await cy.call('track', { cwd: root });
  await (await cy.session(work)).edit('src/auth.ts', 'cy\n');

  const answer = await cy.call('join', { link: await relay.invite('cy'), cwd: hobby.root });
  expect(answer).toMatchObject({ tracked: ['api'], local: ['hobby'] });
  await cy.status(work);
  const { sessions } = await ana.machine.status(ana.repo);
  expect(sessions).toMatchObject([{ member: 'cy', files: [{ path: 'src/auth.ts' }] }]);

  await cy.call('leave', {});
  expect(await cy.status(work)).toMatchObject({ relay: 'none', sessions: [{ files: [{}] }] });
  expect((await ana.machine.status(ana.repo)).sessions).toEqual([]);
});

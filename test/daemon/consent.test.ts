/** Only a machine's owner starts the sharing of a repository. Each test reads what crossed the wire. */
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { checkRepository } from '../../cli/doctor/repository.js';
import { inspect } from '../../daemon/inspect.js';
import { homeOf } from '../../shared/node/home.js';
import type { Checkout } from '../support/checkout.js';
import { useLocalWorld } from '../support/in-process.js';
import { claim } from '../support/pair.js';
import { WireDaemon } from '../support/relay/wire-daemon.js';
import { Tap } from '../support/tap.js';

const OFFER = /workspace acme tracks "\w+", but you have not shared it/;

/** Ana shares api. Bo joins after that, with all switches on, and has a clone of site too. */
async function scene() {
  const local = useLocalWorld();
  const relay = await local.relay();
  const tap = await Tap.open(relay.url);
  onTestFinished(() => tap.close());
  const ana = await local.worker('ana', await relay.invite('ana'));
  const bo = local.machine('bo');
  await bo.call('share', { prompts: true, diffs: true });
  const joined = await bo.call('join', { link: await relay.invite('bo', tap.url) });
  const siteOrigin = local.world.origin({ 'index.html': 'site\n' }, 'site');
  const site = bo.clone(siteOrigin, 'site');
  const anaSite = ana.machine.clone(siteOrigin, 'site');
  let rounds = 0;

  /** Bo does all that Runi can publish. Returns which of it left his machine. */
  async function leaksFrom(repo: Checkout): Promise<string[]> {
    const mark = `round${++rounds}`;
    await bo.call('repos', {});
    repo.git('checkout', '-q', '-b', `${mark}-branch`);
    const session = await bo.session(repo);
    await session.prompt(`${mark}-prompt`);
    await session.edit(`${mark}-file`, 'text\n');
    if ((await bo.status(repo)).repository.tracked) {
      await claim({ machine: bo, repo, session }, `${mark}-claim`);
      await bo.call('send', { cwd: repo.root, to: 'branch:main', text: `${mark}-message` });
    }
    await bo.call('repos', {});
    return EVERYTHING.filter((kind) => tap.recording.includes(`${mark}-${kind}`));
  }

  async function anaTracksSite(): Promise<void> {
    await ana.machine.call('track', { cwd: anaSite.root });
    await bo.call('repos', {});
  }

  const api = bo.clone(local.origin);
  return { ...local, relay, tap, ana, bo, joined, api, site, anaSite, leaksFrom, anaTracksSite };
}

const EVERYTHING = ['branch', 'prompt', 'file', 'claim', 'message'];

test('joining agrees to what the workspace has, and what it adds later is only offered', async () => {
  const { bo, joined, api, site, leaksFrom, anaTracksSite } = await scene();
  expect(joined.tracked).toEqual(['api']);
  expect(await leaksFrom(api)).toEqual(EVERYTHING);

  const session = await bo.session(site);
  await anaTracksSite();
  const prompt = () => session.hook('UserPromptSubmit', { prompt: 'go' });
  expect(await prompt()).toEqual({ systemMessage: expect.stringMatching(OFFER) });
  await bo.restart();
  expect(await prompt()).toEqual({});
  expect(await leaksFrom(site)).toEqual([]);

  const offer = {
    message: expect.stringMatching(OFFER),
    fix: expect.stringMatching(/runi track\./),
  };
  const { problems, repository } = await bo.status(site);
  expect(problems).toEqual([{ ...offer, offeredBy: 'acme' }]);
  expect((await bo.call('check', { cwd: site.root })).problems).toEqual([offer]);
  expect(checkRepository(await inspect(homeOf(bo.home), site.root))[0]).toMatchObject(offer);
  // The app picks from this list, and asks by id.
  expect((await bo.call('repos', {})).repositories).toMatchObject([
    { name: 'api', workspace: 'acme' },
    { name: 'site', workspace: null, id: repository.id },
  ]);
  expect((await bo.call('status', { repository: repository.id })).problems).toMatchObject([offer]);

  await bo.call('track', { cwd: site.root });
  await bo.restart();
  expect(await leaksFrom(site)).toEqual(EVERYTHING);
  expect((await bo.status(site)).problems).toEqual([]);
});

test('a repository that was tracked on this machine is only offered too, and can be declined', async () => {
  const { bo, relay, tap, site, leaksFrom, anaTracksSite } = await scene();
  await bo.call('leave', {});
  await bo.call('track', { cwd: site.root });
  const link = await relay.invite('bo', tap.url);
  expect(await bo.call('join', { link, cwd: site.root })).toMatchObject({
    local: ['site'],
    shareable: { name: 'site', command: 'runi track' },
  });
  expect(await leaksFrom(site)).toEqual([]);
  await anaTracksSite();
  expect(await leaksFrom(site)).toEqual([]);
  expect((await bo.status(site)).problems[0].message).toMatch(OFFER);

  await bo.call('track', { cwd: site.root, local: true });
  expect((await bo.status(site)).problems).toEqual([]);
  await bo.call('join', { link: await relay.invite('bo', tap.url) });
  expect(await leaksFrom(site)).toEqual([]);
});

test("another repository's remote, added to a shared one's entry, shares nothing", async () => {
  const { ana, bo, relay, api, site, anaSite, leaksFrom } = await scene();
  const { repository: shared } = await ana.machine.call('track', { cwd: ana.repo.root });
  // A repository's id is the hash of its remote.
  const { repository: other } = await ana.machine.call('track', { cwd: anaSite.root, local: true });
  const { token } = await WireDaemon.join(relay.url, (await relay.invite('cy')).split('#')[1]);
  const cy = await WireDaemon.signIn(relay.url, token);
  await cy.request({
    op: 'track',
    repository: { id: shared.id, name: 'api', remotes: [other.id] },
  });
  await cy.close();

  expect(await leaksFrom(site)).toEqual([]);
  expect((await bo.status(site)).problems[0].message).toMatch(OFFER);
  await bo.call('track', { cwd: api.root });
  expect(await leaksFrom(site)).toEqual([]);
  await bo.call('track', { cwd: site.root, local: true });
  expect(await leaksFrom(api)).toEqual(EVERYTHING);
});

test('a project that only fetches from a shared repository is not shared with it', async () => {
  const { origin, site, leaksFrom } = await scene();
  site.git('remote', 'add', 'library', origin);
  expect(await leaksFrom(site)).toEqual([]);
});

test('a project in the old folder of one that was shared by name is not shared', async () => {
  const { world, bo, site, leaksFrom } = await scene();
  await bo.call('track', { cwd: site.root, as: 'ours' });
  expect(await leaksFrom(site)).toEqual(EVERYTHING);
  await bo.restart({
    meanwhile: () => {
      rmSync(site.root, { recursive: true });
      bo.clone(world.origin({ 'diary.md': '' }, 'diary'), 'site');
    },
  });
  expect(await leaksFrom(site)).toEqual([]);
});

test('untracking a repository that was kept local does not hand it to the workspace', async () => {
  const { bo, api, leaksFrom } = await scene();
  await bo.call('track', { cwd: api.root, local: true });
  await bo.call('untrack', { cwd: api.root });
  expect(await leaksFrom(api)).toEqual([]);
});

test('one that is untracked and tracked again is offered afresh, and an admin can untrack an offer', async () => {
  const { ana, bo, api, site, anaSite, leaksFrom } = await scene();
  await ana.machine.call('untrack', { cwd: ana.repo.root });
  await ana.machine.call('track', { cwd: ana.repo.root });
  expect(await leaksFrom(api)).toEqual([]);

  await bo.call('track', { cwd: site.root });
  expect(await ana.machine.call('untrack', { cwd: anaSite.root })).toEqual({
    name: 'site',
    workspace: 'acme',
  });
});

test('in several workspaces, one that offers gets a repository only by name, and not by a leave', async () => {
  const { bo, relay, tap, machine, origin, api, site, leaksFrom, anaTracksSite } = await scene();
  const di = machine('di');
  await di.call('join', { link: await relay.invite('di', relay.url, 'other') });
  await di.call('track', { cwd: di.clone(origin).root });
  const link = await relay.invite('bo', tap.url, 'other');
  expect((await bo.call('join', { link })).tracked).toEqual([]);

  await anaTracksSite();
  expect((await bo.status(site)).problems[0].fix).toContain('runi track --workspace acme');
  expect((await bo.call('track', { cwd: site.root })).note).toContain('several workspaces');
  expect(await leaksFrom(site)).toEqual([]);
  await bo.call('track', { cwd: site.root, workspace: 'acme' });
  expect(await leaksFrom(site)).toEqual(EVERYTHING);

  await bo.call('leave', { workspace: 'acme' });
  expect(await leaksFrom(api)).toEqual([]);
});

const directoryOf = (machine) => {
  const { state } = homeOf(machine.home);
  const [{ identity }] = JSON.parse(readFileSync(join(state, 'workspaces.json'), 'utf8')).data;
  return join(state, 'workspaces', `machine-${identity.machine}`, 'directory.json');
};

test('what 0.2 shared stays shared, and what was added while it was stopped is offered', async () => {
  const { bo, api, site, leaksFrom, anaTracksSite } = await scene();
  const path = directoryOf(bo);
  const { members, repositories } = JSON.parse(readFileSync(path, 'utf8')).data;
  await anaTracksSite();
  await bo.restart({
    meanwhile: () => {
      for (const trace of [`${path}.spare`, join(path, '../.had-directory')]) rmSync(trace);
      writeFileSync(path, JSON.stringify({ version: 1, data: { members, repositories } }));
    },
  });
  await bo.call('repos', {});
  await bo.restart();
  expect(await leaksFrom(api)).toEqual(EVERYTHING);
  expect(await leaksFrom(site)).toEqual([]);
});

test('with the record of agreements lost, nothing is shared', async () => {
  const { bo, api, leaksFrom } = await scene();
  const path = directoryOf(bo);
  await bo.restart({ meanwhile: () => [path, `${path}.spare`].map((copy) => rmSync(copy)) });
  expect(await leaksFrom(api)).toEqual([]);
  expect((await bo.status(api)).problems[0].message).toMatch(OFFER);
});

test.each([
  ['declined', true, { local: true }],
  ['kept local, and unknown to the workspace', false, { local: true }],
  ['only offered', true, undefined],
])('to choose the base of a repository that is %s shares nothing', async (_, isListed, first) => {
  const { ana, bo, site, leaksFrom, anaTracksSite } = await scene();
  if (isListed) await anaTracksSite();
  if (first) await bo.call('track', { cwd: site.root, ...first });
  const { repository, note } = await bo.call('track', { cwd: site.root, base: 'main' });
  expect(repository).toMatchObject({ base: 'main', workspace: null });
  expect(note).toContain('stays on this machine');
  expect(await leaksFrom(site)).toEqual([]);
  const { repositories } = await ana.machine.call('repos', {});
  expect(repositories.some(({ name }) => name === 'site')).toBe(isListed);

  await bo.call('track', { cwd: site.root });
  expect(await leaksFrom(site)).toEqual(EVERYTHING);
});

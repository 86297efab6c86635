import { expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '../shared/limits.js';
import { settle, useLocalWorld } from './support/in-process.js';
import { WireDaemon } from './support/relay/wire-daemon.js';
import { Tap } from './support/tap.js';
import { numberedLines } from './support/world.js';

/** Both change two files, and all that they send and receive is recorded. */
async function tappedPair() {
  const local = useLocalWorld();
  const relay = await local.relay();
  const tap = await Tap.open(relay.url);
  onTestFinished(() => tap.close());
  const worker = async (name) =>
    local.worker(name, (await relay.invite(name)).replace(relay.url, tap.url));
  const [ana, bo] = [await worker('ana'), await worker('bo')];
  for (const [{ session }, name] of [
    [ana, 'ANA'],
    [bo, 'BO'],
  ]) {
    await session.edit('src/auth.ts', numberedLines(100, { 5: `${name}-AUTH-CONTENT` }));
    await session.edit('src/db.ts', numberedLines(100, { 5: `${name}-DB-CONTENT` }));
  }
  await settle(ana, bo);
  const why = async (path, more = {}) =>
    (await ana.machine.call('why', { cwd: ana.repo.root, path, ...more })).others[0];
  const logged = async () =>
    (await bo.machine.call('log', {})).rows.filter(({ type }) => type === 'diff');
  return { relay, tap, ana, bo, why, logged };
}

test("no content passes with diffs off, and only the requested file's with them on", async () => {
  const { tap, bo, why, logged } = await tappedPair();
  expect(await why('src/auth.ts')).toMatchObject({
    diff: null,
    noDiff: expect.stringContaining('bo does not share diffs.'),
  });
  await bo.machine.call('share', { diffs: true });
  await bo.machine.status(bo.repo);
  expect(tap.recording).not.toMatch(/CONTENT|line \d/);

  const { diff } = await why('src/auth.ts');
  expect(diff).toMatch(/^@@ .*\n-line 5\n\+BO-AUTH-CONTENT\n/s);
  expect((await why('src/auth.ts', { cached: true })).diff).toBe(diff);
  expect(new Set(tap.recording.match(/[A-Z-]+CONTENT/g))).toEqual(new Set(['BO-AUTH-CONTENT']));
  expect(await logged()).toMatchObject([
    { path: 'src/auth.ts', holder: expect.stringMatching(/^ana on /), answer: 'shared' },
  ]);
});

test('a diff is cut at the limit, and that of a branch that was left comes from its commit', async () => {
  const { ana, bo, why } = await tappedPair();
  await bo.machine.call('share', { diffs: true });
  await bo.session.edit('src/db.ts', 'a long line of the new file\n'.repeat(2_000));
  await bo.session.shell('git switch -qc work && git commit -qam Work');
  await bo.machine.status(bo.repo);
  await bo.session.shell('git switch -q main');
  await settle(bo, ana);
  expect((await why('src/auth.ts')).diff).toContain('+BO-AUTH-CONTENT');
  const { diff, cut } = await why('src/db.ts');
  expect([cut, diff.length <= LIMITS.diffLength, diff.at(-1)]).toEqual([true, true, '\n']);
});

test("the owner's machine decides, whatever the asker sends", async () => {
  const { relay, tap, bo, logged } = await tappedPair();
  const code = (await relay.invite('cy')).split('#')[1];
  const cy = await WireDaemon.signIn(relay.url, (await WireDaemon.join(relay.url, code)).token);
  const { members } = await cy.next('workspace');
  const machine = members.find(({ name }) => name === 'bo').machines[0].id;
  const { update } = cy.all('presence').find((frame) => frame.machine === machine);
  const holder = update.holders[0].info.id;
  const ask = async (path) => {
    const answered = cy.all('direct').length;
    const body = JSON.stringify({ kind: 'diff-wanted', id: 'q', holder, path });
    cy.send({ type: 'direct', machine, body });
    await expect.poll(() => cy.all('direct')).toHaveLength(answered + 1);
    return JSON.parse(cy.all('direct').at(-1).body).diff;
  };
  expect(await ask('src/auth.ts')).toBeUndefined();

  await bo.machine.call('share', { diffs: true });
  await bo.session.edit('.env', 'SECRET-CONTENT\n');
  for (const path of ['.env', 'src/routes.ts', 'src', 'src/*', '../.runi/ignore']) {
    expect(await ask(path), path).toBeUndefined();
  }
  await bo.machine.call('pause', { paused: true });
  expect(await ask('src/auth.ts')).toBeUndefined();
  await bo.machine.call('pause', { paused: false });
  bo.repo.write('../.runi/ignore', 'db.ts\n');
  expect(await ask('src/db.ts')).toBeUndefined();
  expect(tap.recording).not.toContain('CONTENT');
  expect(await logged()).toEqual([]);
  expect(await ask('src/auth.ts')).toContain('+BO-AUTH-CONTENT');
});

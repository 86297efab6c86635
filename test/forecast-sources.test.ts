/** All unlanded work counts, whether or not a live session holds it. */

import { describe, expect, it } from 'vitest';
import { renderStatus } from '../cli/render/status.js';
import { checkText } from '../mcp/forecast-text.js';
import { statusText } from '../mcp/status-text.js';
import {
  AUTH,
  changed,
  check,
  checkSays,
  forecastOf,
  hears,
  outsider,
  push,
  squashMerge,
} from './support/forecast.js';
import { useLocalPair, useLocalWorktrees } from './support/in-process.js';
import { expectOverlaps } from './support/pair.js';

async function useOneMachine() {
  const scene = await useLocalWorktrees();
  const cy = outsider(scene.world, scene.first.repo.git('remote', 'get-url', 'origin'));
  return { ...scene, cy, me: scene.second };
}

it.each(['list', 'warn'])(
  'says once that a conflict outlasts its session, under unmerged %s',
  async (value) => {
    const { ana, bo } = await useLocalPair();
    await bo.machine.call('config', { key: 'unmerged', value });
    ana.repo.git('switch', '-q', '-c', 'login');
    await ana.session.edit(AUTH, changed({ 10: 'ana' }));
    await bo.session.edit(AUTH, changed({ 10: 'bo' }));
    await expectOverlaps(bo, { [AUTH]: { kind: 'conflict' } });
    const [{ id }] = (await bo.machine.status(bo.repo)).overlaps;
    expect(await hears(bo)).toContain('CONFLICT');

    await ana.session.end();
    const sides = [
      { source: 'session', member: 'bo', branch: 'main' },
      { source: 'unmerged', member: 'ana', branch: 'login' },
    ];
    await expect
      .poll(() => forecastOf(bo))
      .toMatchObject([{ id, path: AUTH, kind: 'conflict', lines: [[10, 10]], sides }]);
    const heard = await hears(bo);
    expect(heard).toMatch(/ana's session ended .* conflict stands/);
    expect(heard).not.toMatch(/cleared|CONFLICT "/i);
    expect(await hears(bo)).toBe('');
    const texts = [
      statusText(await bo.machine.status(bo.repo)),
      renderStatus(await bo.machine.status(bo.repo)).join('\n'),
    ];
    for (const text of texts)
      expect(text).toMatch(/conflict.*src\/auth\.ts.*ana's unmerged work/is);
    expect(texts.join()).not.toContain('No overlaps');

    await bo.session.edit(AUTH, changed({ 90: 'bo' }));
    expect(await hears(bo)).toContain('CLEARED');
  },
);

describe('a pushed branch', () => {
  it('of someone without Runi is listed, fails the check, and is told when asked', async () => {
    const { machine, me, cy } = await useOneMachine();
    push(cy, 'rate-limit', { [AUTH]: changed({ 10: 'cy' }) });
    await me.session.edit(AUTH, changed({ 10: 'ana' }));
    me.repo.git('fetch', '-q');

    const theirs = { source: 'pushed', member: 'cy', branch: 'rate-limit' };
    expect(await forecastOf(me)).toMatchObject([
      { kind: 'conflict', sides: [{ source: 'session' }, theirs] },
    ]);
    expect(await checkSays(me)).toMatch(/lines 10 .*rate-limit.*1 file to settle/s);
    expect(checkText(await check(me))).toMatch(
      /CONFLICT "src\/auth.ts", your lines 10.*"rate-limit"/,
    );
    expect(await hears(me)).toBe('');
    await machine.call('config', { key: 'unmerged', value: 'warn' });
    expect(await hears(me)).toMatch(
      /CONFLICT "src\/auth.ts", your lines 10.*"rate-limit", by "cy"/,
    );

    cy.git('push', '-q', 'origin', '--delete', 'rate-limit');
    me.repo.git('fetch', '-q', '--prune');
    expect(await hears(me)).toMatch(/CLEARED.*"rate-limit"/);
  });

  it('counts under refs/prefetch, but not after 14 days, once landed, or where it is ignored', async () => {
    const { me, cy } = await useOneMachine();
    push(cy, 'fresh', { [AUTH]: changed({ 10: 'fresh' }) });
    push(cy, 'landed', { 'src/db.ts': changed({ 10: 'landed' }) });
    push(cy, 'secret', { 'private/a': 'cy\n' });
    push(cy, 'secret-too', { 'private/a': 'someone else\n' });
    cy.env.GIT_COMMITTER_DATE = new Date(Date.now() - 15 * 86_400_000).toISOString();
    push(cy, 'stale', { [AUTH]: changed({ 10: 'stale' }) });
    cy.git('switch', '-q', 'main');
    squashMerge(cy, 'landed');
    me.repo.git(
      'pull',
      '-q',
      'origin',
      'main',
      '--refmap=+refs/heads/main:refs/remotes/origin/main',
    );
    me.repo.git('fetch', '-q', '--prefetch');
    me.repo.write('.runi-ignore', 'private/\n');
    await me.session.edit(AUTH, changed({ 10: 'ana' }));
    await me.session.edit('src/db.ts', changed({ 10: 'ana' }));
    expect(await forecastOf(me)).toMatchObject([{ path: AUTH, sides: [{}, { branch: 'fresh' }] }]);
  });

  it('is one piece of work with the session that pushed it', async () => {
    const { ana, bo } = await useLocalPair();
    await ana.session.edit(AUTH, changed({ 10: 'ana' }));
    await ana.session.shell('git switch -c login && git commit -am Login && git push origin login');
    await bo.session.edit(AUTH, changed({ 10: 'bo' }));
    bo.repo.git('fetch', '-q');
    await ana.machine.status(ana.repo);
    await expectOverlaps(bo, { [AUTH]: { kind: 'conflict' } });
    await expect.poll(() => forecastOf(bo)).toEqual([]);
    expect(await forecastOf(ana)).toEqual([]);
  });
});

it('tells once, with lines, of what main changed, and withdraws that after a rebase', async () => {
  const { me, cy } = await useOneMachine();
  await me.session.edit(AUTH, changed({ 10: 'ana' }));
  push(cy, 'main', { [AUTH]: changed({ 10: 'main' }) });
  expect(await hears(me)).toBe('');
  await me.session.shell('git fetch');
  await expect
    .poll(() => me.session.prompt())
    .toMatch(/CONFLICT "src\/auth.ts", your lines 10: with the integration branch/);
  expect(await hears(me)).toBe('');
  await me.session.shell('git commit -am Mine && git rebase -X theirs origin/main');
  expect(await hears(me)).toContain('CLEARED');
});

it('counts an unpushed commit on the local main once, and not for a branch that has it', async () => {
  const { first, me } = await useOneMachine();
  await first.session.edit(AUTH, changed({ 10: 'main' }));
  await first.session.edit('src/new.ts', 'main\n');
  await first.session.shell('git add -A && git commit -m Unpushed');
  await me.session.edit(AUTH, changed({ 10: 'second' }));
  expect((await check(me)).findings).toMatchObject([{ kind: 'conflict', against: 'session' }]);
  await first.session.end();
  expect((await check(me)).findings).toMatchObject([{ kind: 'conflict', against: 'integration' }]);

  await me.session.shell('git reset --hard main');
  await me.session.edit(AUTH, changed({ 10: 'second' }));
  await me.session.edit('src/new.ts', 'second\n');
  expect((await check(me)).findings).toEqual([]);
});

it('fails the check on a conflict with its own upstream, but not with its own old commits', async () => {
  const { me, cy } = await useOneMachine();
  await me.session.edit(AUTH, changed({ 10: 'first' }));
  await me.session.shell('git commit -am First && git push -u origin second');
  await me.session.edit(AUTH, changed({ 10: 'amended' }));
  await me.session.shell('git commit -a --amend -m First');
  expect(await check(me)).toMatchObject({ ok: true, findings: [] });

  me.repo.git('push', '-q', '--force');
  cy.git('fetch', '-q');
  cy.git('switch', '-q', 'second');
  cy.write(AUTH, changed({ 10: 'amended', 50: 'cy' }));
  cy.commit();
  cy.git('push', '-q');
  await me.session.edit(AUTH, changed({ 10: 'reworked', 50: 'ana' }));
  await me.session.shell('git commit -am Second && git fetch');
  expect(await check(me)).toMatchObject({
    ok: false,
    findings: [{ against: 'pushed', upstream: true, lines: [[50, 50]] }],
  });
  expect(await hears(me)).toMatch(/CONFLICT .*your lines 50: with your upstream/);
});

describe('a squash merge', () => {
  it('is no finding for a teammate who builds on it, before its author has fetched', async () => {
    const { world, origin, ana, bo } = await useLocalPair();
    await ana.session.edit(AUTH, changed({ 10: 'ana' }));
    await ana.session.shell('git switch -c login && git commit -am Login && git push origin login');
    squashMerge(outsider(world, origin), 'login');
    await bo.session.shell('git pull && git switch -c next');
    await bo.session.edit(AUTH, changed({ 10: 'bo' }));
    await expect
      .poll(async () => (await ana.machine.status(ana.repo)).problems)
      .toMatchObject([{ message: expect.stringMatching(/bo has a newer "main"/) }]);
    expect([await hears(bo), await hears(ana)]).toEqual(['', '']);
    await ana.session.end();
    await expect.poll(async () => (await bo.machine.status(bo.repo)).unmerged).toHaveLength(1);
    expect(await hears(bo)).toBe('');
    expect(await check(bo)).toMatchObject({ ok: true, findings: [] });
  });

  it('is said to have landed, where merging it again would conflict', async () => {
    const { me, cy } = await useOneMachine();
    await me.session.edit(AUTH, changed({ 10: 'ana' }));
    await me.session.shell('git commit -am Login && git push origin second');
    squashMerge(cy, 'second');
    me.repo.git('fetch', '-q');
    expect(await check(me)).toMatchObject({ ok: true, findings: [] });
    push(cy, 'main', { [AUTH]: changed({ 10: 'later' }) });
    me.repo.git('fetch', '-q');
    const said = /already landed, and would conflict if merged again/;
    expect(await checkSays(me)).toMatch(said);
    expect(await hears(me)).toMatch(said);
  });
});

it.each([
  ['db/V7__x.sql', 'db/V7__y.sql'],
  ['docs/ADR-0012-redis.md', 'docs/ADR-0012-queues.md'],
  ['SPEC-52-login.md', 'SPEC-52-billing.md'],
])('finds that main has gained %s beside %s, before and after a rebase', async (theirs, mine) => {
  const { me, cy } = await useOneMachine();
  push(cy, 'main', { [theirs]: 'main\n' });
  await me.session.edit(mine, 'ana\n');
  const clash = {
    ok: false,
    findings: [{ kind: 'same-number', path: mine, otherPath: theirs, against: 'integration' }],
  };
  await me.session.shell('git add -A && git commit -m Mine && git fetch');
  expect(await check(me)).toMatchObject(clash);
  expect(await hears(me)).toContain('SAME-NUMBER');
  await me.session.shell('git rebase origin/main');
  expect(await check(me)).toMatchObject(clash);
  expect(await hears(me)).toBe('');
});

it('says that two releases would share a version, between sessions and with main', async () => {
  const manifest = (version) => `{\n  "name": "api",\n  "version": "${version}"\n}\n`;
  const { ana, bo } = await useLocalPair({
    'package.json': manifest('1.0.0'),
    [AUTH]: changed({}),
  });
  await ana.session.edit('package.json', manifest('1.1.0'));
  await bo.session.edit('package.json', manifest('1.1.0'));
  await bo.session.edit(AUTH, changed({ 1: 'bo' }));
  await expect.poll(() => hears(bo)).toMatch(/two releases would share it.*IDENTICAL/s);

  await ana.session.shell('git commit -am Release && git push');
  bo.repo.git('fetch', '-q');
  await expect
    .poll(() => check(bo))
    .toMatchObject({ findings: [{ reason: 'version', against: 'integration' }] });
  await bo.session.edit('package.json', manifest('1.0.0'));
  expect(await check(bo)).toMatchObject({ ok: true });
});

describe('a reset onto a newer main', () => {
  async function useMovedMain() {
    const scene = await useOneMachine();
    await scene.me.session.edit(AUTH, changed({ 10: 'ana' }));
    push(scene.cy, 'main', { 'src/db.ts': changed({ 5: 'main' }), 'src/new.ts': 'main\n' });
    await scene.me.session.shell('git commit -am Mine && git fetch');
    return scene;
  }

  it('names the files that a soft one is about to undo', async () => {
    const { me } = await useMovedMain();
    await me.session.shell('git reset --soft origin/main && git commit -m Squashed');
    const findings = ['src/db.ts', 'src/new.ts'].map((path) => ({ path, kind: 'undoes' }));
    expect(await check(me)).toMatchObject({ ok: false, findings });
    expect(await hears(me)).toMatch(/UNDOES "src\/db.ts".*UNDOES "src\/new.ts"/s);
    await me.session.shell('git checkout origin/main -- src/db.ts src/new.ts');
    // The commit still takes them back.
    expect(await check(me)).toMatchObject({ ok: false, findings });
    await me.session.shell('git commit -m Restore');
    expect(await check(me)).toMatchObject({ ok: true, findings: [] });
  });

  it('leaves alone what is taken back on purpose after a hard one', async () => {
    const { me } = await useMovedMain();
    await me.session.shell('git reset --hard origin/main && sleep 1.1 && rm src/new.ts');
    expect(await check(me)).toMatchObject({ ok: true, findings: [] });
    await me.session.shell('git checkout . && git revert --no-edit HEAD');
    expect(await check(me)).toMatchObject({ ok: true, findings: [] });
  });
});

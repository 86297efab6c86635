import { writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { useLocalPair, useLocalWorktrees } from './support/in-process.js';
import { expectOverlaps, usePair, useTwoWorktrees, worker } from './support/pair.js';
import { CLI, run } from './support/run.js';
import { numberedLines } from './support/world.js';

const changed = (lines) => numberedLines(100, lines);
const [AUTH, DB] = ['src/auth.ts', 'src/db.ts'];

async function check({ machine, repo }, ...flags) {
  const { code, stdout } = await machine.runi(['check', '--json', ...flags], repo.root);
  return { code, findings: JSON.parse(stdout).findings };
}

it('passes while a live session is apart, and fails once it conflicts', async () => {
  const { ana, bo } = await useLocalPair();
  expect(await check(ana)).toEqual({ code: 0, findings: [] });
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  await bo.session.edit(AUTH, changed({ 90: 'bo' }));
  await expectOverlaps(ana, { [AUTH]: { kind: 'apart' } });
  expect(await check(ana)).toMatchObject({ code: 0, findings: [{ kind: 'apart' }] });

  await bo.session.edit(AUTH, changed({ 10: 'bo' }));
  await expectOverlaps(ana, { [AUTH]: { kind: 'conflict' } });
  expect(await check(ana)).toMatchObject({
    code: 1,
    findings: [
      { path: AUTH, kind: 'conflict', against: 'session', member: 'bo', lines: [[10, 10]] },
    ],
  });
  expect((await ana.machine.runi(['check'], ana.repo.root)).stdout).toMatch(/src\/auth\.ts.*bo/s);
});

it('finds a conflict with the integration branch, as far as it has been fetched', async () => {
  const { world, first } = await useLocalWorktrees();
  const upstream = world.machine('bo').clone(first.repo.git('remote', 'get-url', 'origin'));
  upstream.write(AUTH, changed({ 10: 'main' }));
  upstream.write(DB, changed({ 10: 'main' }));
  upstream.commit();
  upstream.git('push', '-q');
  await first.session.edit(AUTH, changed({ 10: 'ana' }));
  await first.session.edit(DB, changed({ 90: 'ana' }));
  expect(await check(first)).toEqual({ code: 0, findings: [] });

  first.repo.git('fetch', '-q');
  expect(await check(first)).toMatchObject({
    code: 1,
    findings: [{ path: AUTH, kind: 'conflict', against: 'integration' }],
  });
});

it('follows a file that main has renamed, and the hold follows a rebase', async () => {
  const { world, first } = await useLocalWorktrees();
  const upstream = world.machine('bo').clone(first.repo.git('remote', 'get-url', 'origin'));
  upstream.git('mv', AUTH, 'src/login.ts');
  upstream.write(DB, changed({ 10: 'main' }));
  upstream.commit();
  upstream.git('push', '-q');
  await first.session.shell('git switch -c mine && git fetch');
  await first.session.edit(AUTH, changed({ 10: 'ana' }));
  expect(await check(first)).toEqual({ code: 0, findings: [] });

  await first.session.shell('git commit -am Mine');
  await first.machine.status(first.repo);
  await first.session.shell('git rebase origin/main');
  const { sessions, unmerged } = await first.machine.status(first.repo);
  expect(sessions.flatMap(({ files }) => files)).toEqual([{ path: 'src/login.ts' }]);
  expect(unmerged).toEqual([]);
});

it("lets a commit through once the sibling's edit to the file is committed", async () => {
  const { machine, first } = await useLocalWorktrees();
  const sibling = await worker(machine, first.repo);
  await sibling.session.edit(DB, changed({ 10: 'sibling' }));
  // A commit's time is known to the second.
  await sibling.session.shell('sleep 1.1 && git commit -am Theirs');
  await first.session.edit(DB, changed({ 10: 'sibling', 90: 'first' }));
  first.repo.git('add', '-A');
  const caller = { pid: first.session.process.pid };
  const forecast = await machine.call('check', { cwd: first.repo.root, caller, staged: true });
  expect(forecast).toMatchObject({ ok: true, findings: [] });
});

it("stops a commit that takes a sibling's edit from a shared checkout", async () => {
  const { machine, first } = await useLocalWorktrees();
  const sibling = await worker(machine, first.repo);
  await first.session.edit(AUTH, changed({ 10: 'first' }));
  await sibling.session.edit(DB, changed({ 10: 'sibling' }));
  const caller = { pid: first.session.process.pid };
  const asFirst = (staged) => machine.call('check', { cwd: first.repo.root, caller, staged });

  first.repo.git('add', AUTH);
  expect(await asFirst(true)).toMatchObject({ ok: true, findings: [] });
  first.repo.git('add', '-A');
  expect(await asFirst(false)).toMatchObject({ ok: true, findings: [] });
  expect(await asFirst(true)).toMatchObject({
    ok: false,
    findings: [{ path: DB, kind: 'same-checkout', against: 'session' }],
  });
});

it.each([
  ['git add -A && git commit -m Mine', 'the index'],
  ['git commit -am Mine', 'an index that git makes for the commit'],
])('as a pre-commit hook, stops `%s`, which takes from %s', async (commit) => {
  const { machine, first } = await useTwoWorktrees();
  const sibling = await worker(machine, first.repo);
  const hook = `#!/bin/sh\nexec "${process.execPath}" "${CLI}" check --staged\n`;
  writeFileSync(first.repo.path('.git/hooks/pre-commit'), hook, { mode: 0o755 });
  await first.session.edit(AUTH, changed({ 10: 'first' }));
  await sibling.session.edit(DB, changed({ 10: 'sibling' }));

  expect(await first.session.shell(commit)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(DB),
  });
  await first.session.end();
  await sibling.session.end();
  expect((await run('sh', ['-c', commit], { cwd: first.repo.root, env: machine.env })).code).toBe(
    0,
  );
});

it('keeps unmerged work with its machine offline, and warns of it only when asked', async () => {
  const { relay, ana, bo } = await usePair();
  bo.repo.git('switch', '-q', '-c', 'rate-limit');
  await bo.session.edit(AUTH, changed({ 10: 'bo' }));
  await bo.session.end();
  const unmerged = async () => (await ana.machine.status(ana.repo)).unmerged;
  const listed = [{ member: 'bo', branch: 'rate-limit', files: [{ path: AUTH }] }];
  await expect.poll(unmerged).toMatchObject(listed);

  await bo.machine.runi(['daemon', 'stop']);
  await relay.kill('SIGTERM');
  await ana.machine.killDaemon();
  await relay.start();
  await expect.poll(async () => (await ana.machine.status(ana.repo)).relay).toBe('connected');
  await expect.poll(unmerged).toMatchObject(listed);

  await ana.session.edit(AUTH, changed({ 11: 'ana' }));
  await expectOverlaps(ana, {});
  expect(await check(ana)).toMatchObject({
    code: 1,
    findings: [{ path: AUTH, kind: 'conflict', against: 'unmerged', branch: 'rate-limit' }],
  });
  expect(await ana.session.prompt()).toBe('');

  await ana.machine.runi(['config', 'unmerged', 'warn']);
  await expect.poll(() => ana.session.prompt()).toMatch(/CONFLICT "src\/auth\.ts".*rate-limit/s);
  expect(await ana.session.prompt()).toBe('');
});

import { chmodSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { useBranchAndMain } from './support/answers.js';
import { push } from './support/forecast.js';
import { useLocalWorktrees } from './support/in-process.js';
import { useTwoWorktrees } from './support/pair.js';
import { CLI, run } from './support/run.js';
import { numberedLines } from './support/world.js';

const FILE = 'src/auth.ts';
const write = ({ session }, lines) => session.edit(FILE, numberedLines(100, lines));

test('an accepted conflict is listed, and fails no check until it gets worse or comes anew', async () => {
  const { machine, first, second } = await useLocalWorktrees();
  const cwd = first.repo.root;
  const passes = async (at = cwd) => (await machine.call('check', { cwd: at })).ok;
  await write(first, { 40: 'a' });
  await write(second, { 40: 'b', 80: 'b' });
  expect(await machine.call('accept', { cwd: first.repo.path('src'), path: 'auth.ts' })).toEqual({
    path: FILE,
    count: 1,
  });
  await machine.restart();
  expect([await passes(), await passes(second.repo.root)]).toEqual([true, false]);
  expect((await machine.status(first.repo)).overlaps).toMatchObject([
    { kind: 'conflict', accepted: true },
  ]);

  await write(first, { 10: 'elsewhere', 40: 'a, reworded' });
  await second.session.end();
  expect(await passes()).toBe(true);
  await write(first, { 40: 'a', 80: 'a' });
  expect(await passes()).toBe(false);

  await machine.call('accept', { cwd, path: FILE });
  await machine.call('accept', { cwd, path: FILE, undo: true });
  expect(await passes()).toBe(false);
  await machine.call('accept', { cwd, path: FILE });
  await write(first, { 10: 'apart' });
  await machine.status(first.repo);
  await write(first, { 40: 'a' });
  expect(await passes()).toBe(false);
});

test('a commit is stopped only by a staged file that is not accepted, muted or generated', async () => {
  const files = { [FILE]: numberedLines(100), 'yarn.lock': 'a\n', 'README.md': '' };
  const { machine, first, second } = await useLocalWorktrees(files);
  const cwd = first.repo.root;
  for (const [worker, text] of [
    [first, 'mine'],
    [second, 'theirs'],
  ] as const) {
    await write(worker, { 40: text });
    await worker.session.edit('yarn.lock', `${text}\n`);
  }
  await first.session.edit('README.md', 'docs\n');
  const passes = async (flags = { commit: true }) =>
    (await machine.call('check', { cwd, ...flags })).ok;
  first.repo.git('add', 'README.md', 'yarn.lock');
  expect([await passes(), await passes({ staged: true })]).toEqual([true, false]);
  first.repo.git('add', FILE);
  expect(await passes()).toBe(false);
  for (const target of ['src/**', second.session.id]) {
    await machine.call('mute', { cwd, target });
    expect([await passes(), await passes({})]).toEqual([true, false]);
    await machine.call('unmute', { cwd });
  }
});

test('as a real hook it names the way on, and passes with a remark without a daemon', async () => {
  const { machine, first, second } = await useTwoWorktrees();
  const { repo } = first;
  await write(first, { 40: 'mine' });
  await write(second, { 40: 'theirs' });
  const hook = repo.path('.git/hooks/pre-commit');
  writeFileSync(hook, `#!/bin/sh\nexec "${process.execPath}" "${CLI}" check --commit\n`);
  chmodSync(hook, 0o755);
  const commit = (env = {}) =>
    run('git', ['commit', '-qam', 'Mine'], { cwd: repo.root, env: { ...repo.env, ...env } });
  const stopped = await commit();
  expect(stopped).toMatchObject({ code: 1, stderr: expect.stringContaining('runi accept PATH') });
  expect(stopped.stderr).not.toContain('--no-verify');
  expect((await machine.runi(['why', FILE], repo.root)).stdout).toMatch(
    /conflict.*│ \+theirs.*What to do:/s,
  );
  expect((await machine.runi(['accept', FILE], repo.root)).stdout).toContain('Accepted 1 finding');
  expect((await machine.runi(['report', '--since', '1h'], repo.root)).stdout).toMatch(
    /1 finding.*1 +still open/s,
  );
  expect(await commit()).toEqual({ code: 0, stdout: '', stderr: '' });

  repo.write('README.md', 'more\n');
  // No daemon can start in a home that is a file.
  const unreachable = await commit({ HOME: repo.path('README.md') });
  expect(unreachable).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('did not check this commit'),
  });
});

test('an accept on a detached HEAD lasts through new commits, and does not pass to other work', async () => {
  const { ana, repo, server, land } = await useBranchAndMain();
  for (const name of ['one', 'two'])
    push(server, name, { [FILE]: numberedLines(100, { 40: name }) });
  server.git('switch', '-q', 'main');
  land((main) => main.write(FILE, numberedLines(100, { 40: 'main' })));
  const passes = async () =>
    (await ana.machine.call('check', { cwd: repo.root, against: 'target' })).ok;
  repo.git('switch', '-q', '--detach', 'origin/one');
  await ana.machine.call('accept', { cwd: repo.root, path: FILE });
  repo.git('commit', '-q', '--allow-empty', '-m', 'More');
  expect(await passes()).toBe(true);
  repo.git('switch', '-q', '--detach', 'origin/two');
  expect(await passes()).toBe(false);
});

test('a finding on a renamed file is found, explained and accepted by its new name', async () => {
  const { machine, first, second } = await useLocalWorktrees();
  const [cwd, path] = [first.repo.root, 'src/login.ts'];
  await write(second, { 40: 'b' });
  await write(first, { 40: 'a' });
  await first.session.shell(`git mv ${FILE} ${path}`);
  const conflict = [{ kind: 'conflict' }];
  expect((await machine.call('status', { cwd, paths: [path] })).overlaps).toMatchObject(conflict);
  expect((await machine.call('why', { cwd, path })).others).toMatchObject(conflict);
  await machine.call('accept', { cwd, path });
  expect((await machine.call('check', { cwd })).ok).toBe(true);
});

test('a conflict under an ignored old name is stated and accepted by the new name', async () => {
  const { ana, repo, land } = await useBranchAndMain({ '.env.example': numberedLines(100, {}) });
  const asked = { cwd: repo.root, path: 'env.sample' };
  repo.git('mv', '.env.example', asked.path);
  repo.write(asked.path, numberedLines(100, { 5: 'mine' }));
  repo.commit();
  land((main) => main.write('.env.example', numberedLines(100, { 5: 'main' })));
  const why = await ana.machine.call('why', asked);
  expect(why.problems).toMatchObject([{ message: expect.stringContaining('1 ignored file') }]);
  expect(JSON.stringify(why)).not.toContain('.env');
  await ana.machine.call('accept', asked);
  expect((await ana.machine.call('check', { cwd: repo.root })).ok).toBe(true);
});

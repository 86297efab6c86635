/** Which commands a trial runs, and how they end. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { sync } from '../../actions/sync/sync.js';
import { tryMerge } from '../../actions/trial/try.js';
import { identifyProcess } from '../../shared/node/processes.js';
import { contextOf, stateOf, tryIn } from '../support/actions.js';
import { useBranchAndMain } from '../support/answers.js';
import { CLI } from '../support/run.js';
import { PROJECT, policyOf, run } from './project.js';

it('runs the commands of the target as they were approved, without secrets, and the setup only for a new manifest', async () => {
  const setup = 'echo setup >>"$HOME/runs"; mkdir -p node_modules';
  const commands = { setup, run: 'test -d node_modules && env >"$HOME/env"' };
  const { ana, land, repo } = await useBranchAndMain({
    ...PROJECT,
    'package.json': '{ "scripts": { "test": "node t.js" } }',
  });
  const { machine } = ana;
  const problemOf = async () => (await tryIn(ana)).problems[0];
  repo.write('.runi.json', JSON.stringify({ try: { run: 'true' } }));
  expect((await problemOf()).fix).toContain("runi try --run 'npm install && npm run test'");
  repo.git('clean', '-fq');

  land((server) => server.write('.runi.json', JSON.stringify({ try: commands })));
  expect((await problemOf()).message).toContain('is not approved');
  expect((await machine.runi(['try', '--allow'], repo.root)).stdout).toContain(commands.run);
  const secrets = {
    ANTHROPIC_API_KEY: 'secret',
    GH_PAT: 'secret',
    HTTPS_PROXY: 'http://ana:secret@proxy:1',
    ALL_PROXY: 'http://ana:a/secret=@proxy:1',
    GOPROXY: 'https://proxy/go,https://ana:secret@mirror',
    PATH: `${repo.root}/secret:${machine.env.PATH}`,
  };
  const trial = () => tryMerge({ ...contextOf(ana), env: { ...machine.env, ...secrets } }, {});
  const setups = () => readFileSync(join(machine.home, 'runs'), 'utf8').split('\n').length - 1;
  expect(await trial()).toMatchObject({ result: 'passes', cached: false });
  expect(readFileSync(join(machine.home, 'env'), 'utf8')).not.toContain('secret');
  repo.git('rm', '-q', 'uses/base');
  expect([(await trial()).result, setups()]).toEqual(['passes', 1]);
  repo.write('package.json', '{}');
  expect([(await trial()).result, setups()]).toEqual(['passes', 2]);

  land((server) => server.write('.runi.json', JSON.stringify({ try: { run: 'true' } })));
  expect((await problemOf()).message).toContain('is not approved');
  await machine
    .runi(['uninstall', '--dry-run'])
    .then(({ stdout }) => expect(stdout).toContain("trials' folders"));
});

it('says that a command which is typed in a subfolder runs at the root', async () => {
  const { ana, repo } = await useBranchAndMain(PROJECT);
  const typed = (run: string) => tryMerge({ ...contextOf(ana), cwd: repo.path('uses') }, { run });
  expect((await typed('test ! -e base')).problems).toMatchObject([
    { fix: "To run it there: --run 'cd uses && test ! -e base'" },
  ]);
  expect(await typed('cd uses && test -e base')).toMatchObject({ result: 'passes', problems: [] });
});

it.each(['a timeout', 'SIGINT', 'SIGKILL'])('ends the whole process group at %s', async (end) => {
  const { ana, repo } = await useBranchAndMain(
    policyOf({ timeout: end === 'a timeout' ? '1s' : '1m' }),
  );
  const { home, env } = ana.machine;
  const before = stateOf(repo);
  const pidFile = join(home, 'pid');
  writeFileSync(pidFile, '');
  const child = spawn(
    process.execPath,
    [CLI, 'try', '--run', `sleep 60 & echo $! >${pidFile}; wait`],
    { cwd: repo.root, env },
  );
  const exit = once(child, 'exit');
  await expect.poll(() => readFileSync(pidFile, 'utf8')).toMatch(/\n/);
  if (end !== 'a timeout') child.kill(end as NodeJS.Signals);
  expect((await exit)[0]).toBe({ 'a timeout': 1, SIGINT: 130, SIGKILL: null }[end]);
  await expect.poll(() => identifyProcess(Number(readFileSync(pidFile, 'utf8')))).toBeUndefined();
  expect(stateOf(repo)).toEqual(before);
  expect(await tryIn(ana, { run: 'true' })).toMatchObject({ result: 'passes' });
  expect(readdirSync(join(home, '.runi/trials/folders'))).toHaveLength(1);
});

it("runs nobody else's code unattended, not even in this worktree", async () => {
  const { ana, repo } = await useBranchAndMain(PROJECT);
  repo.git('config', 'user.email', 'test@example.com');
  repo.git('config', 'user.name', 'Test');
  const unattended = () => tryMerge({ ...contextOf(ana), isUnattended: true }, { run });
  repo.write('uses/mine', 'old\n');
  repo.commit();
  expect(await unattended()).toMatchObject({ result: 'passes' });
  repo.git('commit', '-q', '--amend', '--no-edit', '--author=Cy <cy@example.com>');
  expect(await unattended()).toMatchObject({
    result: 'unknown',
    problems: [{ message: expect.stringContaining("someone else's code") }],
  });
});

it('leaves an interrupted trial of a sync to be told as an interruption', async () => {
  const { ana, repo, land } = await useBranchAndMain(PROJECT);
  land((main) => main.write('other.txt', ''));
  const before = stateOf(repo);
  const stop = new AbortController();
  const context = { ...contextOf(ana), signal: stop.signal, progress: () => stop.abort() };
  await expect(sync(context, { try: true, run })).rejects.toMatchObject({ name: 'AbortError' });
  expect(stateOf(repo)).toEqual(before);
});

it('keeps Runi from being uninstalled while it runs', async () => {
  const { ana } = await useBranchAndMain(PROJECT);
  const uninstall = `'${process.execPath}' '${CLI}' uninstall --yes >"$HOME/said" 2>&1`;
  await tryIn(ana, { run: `! ${uninstall}` });
  expect(readFileSync(join(ana.machine.home, 'said'), 'utf8')).toContain(
    `A trial is running, in process ${process.pid}.`,
  );
});

/** A sync and its undo, killed at each step, and with each step failing. */

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { unfinishedSync } from '../actions/sync/interrupted.js';
import { stateOf, syncIn } from './support/actions.js';
import { useBranchAndMain } from './support/answers.js';
import { AUTH, changed, check } from './support/forecast.js';
import { CLI, run } from './support/run.js';

const PRELOAD = join(import.meta.dirname, 'support', 'fail-at.cjs');

it.each([
  ['kill', 'sync'],
  ['fail', 'sync'],
  ['kill', 'sync --undo'],
  ['kill', 'sync --edit'],
  ['kill', 'sync --continue'],
])('loses nothing with a %s at each step of %s', { timeout: 600_000 }, async (how, command) => {
  const { ana, repo, land } = await useBranchAndMain();
  const hasConflict = /edit|continue/.test(command);
  repo.write(AUTH, changed({ 10: 'committed' }));
  repo.commit();
  repo.write('staged.txt', 'staged\n');
  repo.git('add', 'staged.txt');
  repo.write(AUTH, changed({ 10: 'committed', 50: 'unstaged' }));
  land((server) => {
    server.write(AUTH, changed({ [hasConflict ? 10 : 90]: 'main' }));
    rmSync(server.path('README.md'));
    server.write('README.md/new.txt', 'new\n');
  });
  const before = stateOf(repo);
  const settled = changed({ 10: 'both' });
  const synced = changed(
    hasConflict ? { 10: 'both', 50: 'unstaged' } : { 10: 'committed', 50: 'unstaged', 90: 'main' },
  );
  let named = 0;
  for (let step = 1; ; step++) {
    if (command.endsWith('undo')) await syncIn(ana);
    if (command.endsWith('continue')) {
      await syncIn(ana, { action: 'edit' });
      repo.write(AUTH, settled);
    }
    const env = { ...repo.env, FAIL_AT: `${how} ${step}` };
    const { stderr, stdout, code } = await run(
      process.execPath,
      ['-r', PRELOAD, CLI, ...command.split(' ')],
      { cwd: repo.root, env },
    );
    const about = `step ${step}: ${stderr} ${stdout}`;
    if (!stderr.includes('fault at')) break;
    // A git that the killed process had started ends by itself.
    await expect.poll(() => repo.tryGit('update-ref', 'HEAD', 'HEAD').code).toBe(0);
    const problem = await unfinishedSync(repo.path('.git'));
    const { files, isLocked } = stateOf(repo);
    const isWhole = [before.files[AUTH], `file ${synced}`].includes(files[AUTH]) && !isLocked;
    if (!isWhole) expect(problem, about).toBeDefined();
    if (!Object.hasOwn(files, AUTH)) expect((await check(ana)).ok, about).toBe(false);
    if (problem && named++ === 0)
      expect((await ana.machine.runi(['doctor'], repo.root)).stdout).toContain(problem.message);
    if (how === 'fail' && code !== 0 && files[AUTH] !== `file ${synced}`)
      expect(stateOf(repo), about).toEqual(before);

    if (step % 2 === 0 && !hasConflict) {
      expect((await syncIn(ana)).result, about).toMatch(/synced|up-to-date/);
      expect([repo.read(AUTH), repo.git('diff', '--cached', '--name-only')], about).toEqual([
        synced,
        'staged.txt',
      ]);
    }
    const { notes } = await syncIn(ana, { action: 'undo' });
    expect(stateOf(repo), about).toEqual(before);
    if (command.endsWith('continue'))
      expect(`${repo.git('show', `${/commit (\w+)/.exec(notes[0])[1]}:${AUTH}`)}\n`, about).toBe(
        settled,
      );
  }
  if (how === 'kill') expect(named).toBeGreaterThan(3);
});

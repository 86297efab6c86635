import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { tryMerge } from '../../actions/trial/try.js';
import { describeTrial } from '../../shared/action-words.js';
import { contextOf, syncIn, tryIn } from '../support/actions.js';
import { useBranchAndMain } from '../support/answers.js';
import { check, checkSays } from '../support/forecast.js';
import { useLocalWorktrees } from '../support/in-process.js';
import { BUILD, PROJECT, policyOf, RENAMED, run } from './project.js';

it('blames a red target or side, and neither a conflict nor a flaky test', async () => {
  const { ana, land, world } = await useBranchAndMain(PROJECT);
  await ana.session.edit('uses/mine', 'unheard of\n');
  expect(await tryIn(ana, { run })).toMatchObject({ result: 'fails-alone', against: 'mine' });
  await ana.session.edit('uses/mine', 'kept\n');
  expect(await tryIn(ana, { run: `mkdir ${world.root}/once && exit 1; true` })).toMatchObject({
    result: 'passes',
    flaky: true,
  });
  expect(await tryIn(ana, { run: 'exit 125' })).toMatchObject({ result: 'unknown' });
  land((server) => server.write('uses/main', 'unheard of\n'));
  expect(await tryIn(ana, { run })).toMatchObject({ result: 'fails-alone', against: 'main' });
  land((server) => server.write('uses/mine', 'old\n'));
  expect(await tryIn(ana, { run })).toMatchObject({ result: 'conflicts', against: 'main' });
});

it('tells a failure of edits on a local main from one of the target', async () => {
  const { first } = await useLocalWorktrees(PROJECT);
  await first.session.edit('api.txt', 'gone\n');
  expect(describeTrial(await tryIn(first, { run }), JSON.stringify)).toBe(
    '"main", as it is in "api", fails alone, so the merge cannot be judged.',
  );
});

describe('work that fails alone', () => {
  const FAILS = 'fails its trial alone';

  it("is not hidden by another command's pass, nor by a pass with other work", async () => {
    const { machine, first, second } = await useLocalWorktrees({
      ...PROJECT,
      ...policyOf({ run }),
    });
    await machine.runi(['try', '--allow'], first.repo.root);
    first.repo.git('switch', '-qc', 'first');
    await first.session.edit('api.txt', 'old\nkept\nnew\n');
    await second.session.edit('uses/second', 'new\n');
    expect((await tryIn(second)).result).toBe('fails-alone');
    expect((await tryIn(second, { run: 'true' })).result).toBe('passes');
    expect(await checkSays(second)).toContain(FAILS);
    const { order } = await machine.call('plan', { cwd: first.repo.root });
    expect(order.at(-1)).toMatchObject({ branch: 'second', clean: false, tried: 'fails-alone' });
    expect((await tryIn(second, { with: ['first'] })).result).toBe('passes');
    expect(await checkSays(second)).toContain(FAILS);
  });

  it('shows in the status and the status line, until it passes', async () => {
    const { ana, repo } = await useBranchAndMain(PROJECT);
    const shown = async () => [
      (await ana.machine.status(repo)).problems.map(({ message }) => message).join(),
      (await ana.machine.call('statusline', { cwd: repo.root })).line,
    ];
    await ana.session.edit('uses/mine', 'new\n');
    await tryIn(ana, { run });
    expect(await shown()).toEqual([expect.stringContaining(FAILS), 'Runi: see runi check']);
    expect(await checkSays(ana)).not.toContain('gaps');
    await ana.session.edit('api.txt', RENAMED);
    expect(await shown()).toEqual([expect.stringContaining('tried again'), 'Runi: see runi check']);
    await tryIn(ana, { run });
    expect(await shown()).toEqual(['', '']);
  });

  it('fails again when its mend is stashed', async () => {
    const { ana } = await useBranchAndMain(PROJECT);
    await ana.session.shell('echo missing >uses/base && git commit -qam Use');
    await tryIn(ana, { run });
    await ana.session.edit('uses/base', 'old\n');
    await tryIn(ana, { run });
    expect((await check(ana)).ok).toBe(true);
    await ana.session.shell('git stash -q');
    expect(await checkSays(ana)).toContain(FAILS);
    await ana.session.shell('git stash pop -q');
    expect((await check(ana)).ok).toBe(true);
  });

  it('is a gap for a branch on top of it, until that passes', async () => {
    const { ana } = await useBranchAndMain(PROJECT);
    await ana.session.shell('echo missing >uses/base && git commit -qam Use');
    await tryIn(ana, { run });
    await ana.session.shell('git switch -qc upper');
    expect(await checkSays(ana)).toContain('"upper" has the commits of "mine"');
    expect((await check(ana)).ok).toBe(false);
    await ana.session.edit('api.txt', 'missing\n');
    await tryIn(ana, { run });
    expect((await check(ana)).ok).toBe(true);
  });

  it('is to be tried again after a sync', async () => {
    const { ana, land } = await useBranchAndMain(PROJECT);
    await ana.session.edit('uses/mine', 'new\n');
    await tryIn(ana, { run });
    land((main) => main.write('api.txt', 'old\nkept\nnew\n'));
    await syncIn(ana);
    expect((await check(ana)).ok).toBe(false);
    expect(await checkSays(ana)).toContain('"mine" failed a trial alone, and has changed since');
    await tryIn(ana, { run });
    expect((await check(ana)).ok).toBe(true);
  });

  it.each([
    ['mine', { 'api.txt': RENAMED, 'all.sh': BUILD }, { 'uses/mine': 'old\n' }],
    ['main', { 'api.txt': RENAMED }, { 'uses/mine': 'old\n', 'all.sh': BUILD }],
  ])(
    "shows that %s only lacks the script, and names the merge's log",
    async (against, landed, own) => {
      const { ana, land } = await useBranchAndMain(PROJECT);
      for (const [path, text] of Object.entries(own)) await ana.session.edit(path, text);
      land((main) => {
        for (const [path, text] of Object.entries(landed)) main.write(path, text);
      });
      const trial = await tryIn(ana, { run: 'cat all.sh >/dev/null && sh all.sh' });
      expect(trial).toMatchObject({ against, output: expect.stringContaining('all.sh') });
      const log = trial.problems[0].fix.split(' ').at(-1);
      expect(readFileSync(log, 'utf8')).toContain('uses/mine: not in the API');
    },
  );

  it('fails a check, wherever main goes, and stops no commit', async () => {
    const { ana, repo, land } = await useBranchAndMain(PROJECT);
    await ana.session.edit('uses/mine', 'missing\n');
    await tryIn(ana, { run });
    land((main) => main.write('README.md', 'later\n'));
    expect(await check(ana)).toMatchObject({ ok: false, failsAlone: true });
    expect(await checkSays(ana)).toContain(FAILS);
    expect((await ana.machine.call('check', { cwd: repo.root, commit: true })).ok).toBe(true);
    await ana.session.edit('uses/mine', 'kept\n');
    expect(await checkSays(ana)).toContain('to be tried again');
  });

  it('is not called built for its target or its index, by a pass with other work', async () => {
    const { machine, first, second } = await useLocalWorktrees(PROJECT);
    first.repo.git('switch', '-qc', 'first');
    await first.session.edit('api.txt', 'old\nkept\nnew\n');
    await second.session.edit('uses/second', 'new\n');
    await tryIn(second, { with: ['first'], run });
    const builtIn = async (options: object) =>
      (await machine.call('check', { cwd: second.repo.root, ...options })).built;
    expect(await builtIn({})).toEqual(['main', 'first']);
    expect(await builtIn({ against: 'target' })).toBeUndefined();
    expect(await builtIn({ staged: true })).toBeUndefined();
  });

  it('loses its pass when the same files fail later, also where the target is to blame', async () => {
    const { ana } = await useBranchAndMain(PROJECT);
    const run = 'test ! -e "$HOME/upgraded"';
    await ana.session.edit('uses/mine', 'kept\n');
    await tryIn(ana, { run });
    expect(await checkSays(ana)).toContain('built and passed');
    writeFileSync(join(ana.machine.home, 'upgraded'), '');
    expect(await tryIn(ana, { run, again: true })).toMatchObject({ against: 'main' });
    expect(await checkSays(ana)).not.toContain('built and passed');
  });
});

it('blames nobody where the command lacks a program, or a Python that is in a worktree', async () => {
  const { ana, repo } = await useBranchAndMain(PROJECT);
  expect((await tryIn(ana, { run: 'no-such-program' })).result).toBe('unknown');
  const env = { ...repo.env, VIRTUAL_ENV: repo.path('.venv') };
  expect(
    await tryMerge({ ...contextOf(ana), env }, { run: 'test -n "$VIRTUAL_ENV"' }),
  ).toMatchObject({
    result: 'unknown',
    problems: [{ message: expect.stringContaining('goes without the Python environment') }, {}],
  });
});

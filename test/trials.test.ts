/** `runi try`, with a project whose build is a few lines of shell. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { getPriority } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { sync } from '../actions/sync/sync.js';
import { tryMerge } from '../actions/trial/try.js';
import { tryPlan } from '../actions/trial/try-plan.js';
import { renderPlan } from '../cli/render/plan.js';
import { describeTrial } from '../shared/action-words.js';
import { identifyProcess } from '../shared/node/processes.js';
import { contextOf, stateOf, syncIn, tryIn } from './support/actions.js';
import { useBranchAndMain } from './support/answers.js';
import { check, checkSays, hears, outsider, push, squashMerge } from './support/forecast.js';
import {
  BACKGROUND_PRIORITY,
  settle,
  useLocalPair,
  useLocalWorktrees,
} from './support/in-process.js';
import { CLI } from './support/run.js';

/** Each file in `uses/` names a word that `api.txt` must have. */
const BUILD =
  'for f in uses/*; do grep -qx "$(cat $f)" api.txt || { echo "$PWD/$f: not in the API"; exit 1; }; done\n';
const PROJECT = { 'build.sh': BUILD, 'api.txt': 'old\nkept\n', 'uses/base': 'kept\n' };
const RENAMED = 'new\nkept\n';
const run = 'sh build.sh';
const policyOf = (commands: object) => ({ '.runi.json': JSON.stringify({ try: commands }) });

async function useBreakingWorktrees(files = {}) {
  const scene = await useLocalWorktrees({ ...PROJECT, ...files });
  scene.first.repo.git('switch', '-qc', 'first');
  await scene.machine.status(scene.first.repo);
  await scene.first.session.edit('api.txt', RENAMED);
  await scene.second.session.edit('uses/second', 'old\n');
  return scene;
}

it('clears a break that is mended after the other side has landed here', async () => {
  const { first, second } = await useBreakingWorktrees();
  for (const { repo } of [first, second]) repo.commit();
  expect(await tryIn(second, { run, with: ['first'] })).toMatchObject({ result: 'breaks' });
  expect(await hears(second)).toContain('BREAKS');
  first.repo.git('push', '-q', 'origin', 'first:main');
  await settle(first, second);
  await second.session.edit('uses/second', 'new\n');
  expect(await syncIn(second, { try: true, run })).toMatchObject({ result: 'synced' });
  expect(await hears(second)).toMatch(/^CLEARED/m);
});

it('tells a failure of edits on a local main from one of the target', async () => {
  const { first } = await useLocalWorktrees(PROJECT);
  await first.session.edit('api.txt', 'gone\n');
  expect(describeTrial(await tryIn(first, { run }), JSON.stringify)).toBe(
    '"main", as it is in "api", fails alone, so the merge cannot be judged.',
  );
});

it('a sync whose trial passes ends a break with main, in one build', async () => {
  const { ana, land } = await useBranchAndMain(PROJECT);
  const builds = join(ana.machine.home, 'builds');
  const counted = `echo >>'${builds}'; ${run}`;
  await ana.session.edit('uses/mine', 'old\n');
  land((main) => main.write('api.txt', RENAMED));
  expect(await syncIn(ana, { try: true, run: counted })).toMatchObject({ result: 'refused' });
  await ana.session.edit('uses/mine', 'new\n');
  expect(await checkSays(ana)).toContain('to be tried again');

  rmSync(builds);
  expect(await syncIn(ana, { try: true, run: counted })).toMatchObject({ result: 'synced' });
  expect(await check(ana)).toMatchObject({ ok: true });
  expect(await checkSays(ana)).toContain('built and passed');
  expect(readFileSync(builds, 'utf8')).toBe('\n');
});

describe('a break between two worktrees', () => {
  it('is found with no trace left, told to both, and stands until a trial passes', async () => {
    const { machine, first, second } = await useBreakingWorktrees();
    expect(await checkSays(first)).toContain('git merges these; not built');
    const traces = () => [
      stateOf(first.repo),
      stateOf(second.repo),
      ...['for-each-ref', 'count-objects'].map((one) => first.repo.git(one)),
      first.repo.git('worktree', 'list'),
    ];
    const before = traces();

    const trial = await tryIn(first, { with: [second.session.id], run });
    expect(trial).toMatchObject({
      result: 'breaks',
      with: ['main', 'second'],
      against: 'second',
      cached: false,
      output: 'uses/second: not in the API',
    });
    expect(readFileSync(trial.log, 'utf8')).toContain('not in the API');
    expect(traces()).toEqual(before);
    expect(await tryIn(second, { with: ['first'], run })).toMatchObject({
      result: 'breaks',
      against: 'first',
      cached: true,
    });

    await machine.restart();
    for (const worker of [first, second]) {
      expect(await hears(worker)).toMatch(/BREAKS .*a trial of the merge fails/);
      expect(await check(worker)).toMatchObject({
        ok: false,
        findings: [{ kind: 'breaks', reason: 'trial', blocking: true }],
      });
    }
    const { order } = await machine.call('plan', { cwd: first.repo.root });
    expect(order.map(({ clean, tried }) => [clean, tried])).toEqual([
      [true, undefined],
      [false, 'breaks'],
    ]);

    await second.session.shell('git add -A && git commit -qm Same');
    expect((await check(first)).findings).toMatchObject([{ reason: 'trial' }]);

    await second.session.edit('uses/second', 'kept\n');
    for (const worker of [first, second]) {
      expect(await hears(worker)).not.toContain('CLEARED');
      expect(await check(worker)).toMatchObject({ ok: false, findings: [] });
      expect(await checkSays(worker)).toContain('to be tried again');
    }
    expect(await tryIn(first, { with: ['second'], run })).toMatchObject({ result: 'passes' });
    expect(await hears(second)).toContain('CLEARED');
    expect(await checkSays(first)).toContain(
      'With "main", "second" together: built and passed, by a command given with --run',
    );
  });

  it('is not cleared by another command, nor by the landing of one side', async () => {
    const { world, origin, first, second } = await useBreakingWorktrees();
    await tryIn(first, { with: ['second'], run });
    await tryIn(first, { with: ['second'], run: 'true' });
    expect((await check(second)).ok).toBe(false);
    await second.session.edit('README.md', 'more\n');
    await tryIn(first, { with: ['second'], run: 'true' });
    expect((await check(second)).built).toBeUndefined();
    expect(await checkSays(second)).toContain('with the same --run');

    await first.session.shell('git commit -qam Rename && git push -q origin first');
    squashMerge(outsider(world, origin), 'first');
    first.repo.git('fetch', '-q');
    expect(await checkSays(second)).toContain('to be tried again');
    expect(await tryIn(second, { run })).toMatchObject({ result: 'breaks', against: 'main' });
    expect(await check(second)).toMatchObject({
      findings: [{ reason: 'trial', against: 'integration' }],
      problems: [],
    });
  });

  it('is not cleared by a pass with a third side, and a plan tries it again by itself', async () => {
    const { first, second } = await useBreakingWorktrees();
    const third = first.repo.worktree('third');
    third.write('mends', '');
    third.commit();
    const run = 'test -e mends || sh build.sh';
    await tryIn(first, { with: ['second'], run });
    expect(await tryIn(first, { with: ['second', 'third'], run })).toMatchObject({
      result: 'passes',
    });
    expect(await check(first)).toMatchObject({ ok: false, findings: [{ reason: 'trial' }] });

    await second.session.edit('uses/second', 'kept\n');
    const { order } = await tryPlan(contextOf(first), { run });
    expect(order.map(({ clean, tried }) => [clean, tried])).toEqual(
      Array(3).fill([true, 'passes']),
    );
  });

  it('is cleared by a trial of the side that has borrowed the other', async () => {
    const { machine, first, second } = await useBreakingWorktrees();
    await tryIn(first, { with: ['second'], run });
    await syncIn(second, { onto: 'first' });
    await second.session.edit('uses/second', 'new\n');
    await tryIn(second, { run });
    expect(await check(second)).toMatchObject({ ok: true, problems: [] });

    await first.session.edit('api.txt', 'newer\nkept\n');
    const plan = renderPlan(await machine.call('plan', { cwd: first.repo.root })).join('\n');
    expect(plan).toMatch(/mend before it lands in main: .*\n.*that work has moved on/);
  });

  it('comes back with the files that broke', async () => {
    const { first, second } = await useBreakingWorktrees();
    await tryIn(first, { with: ['second'], run });
    await second.session.edit('uses/second', 'kept\n');
    await tryIn(first, { with: ['second'], run });
    expect(await check(second)).toMatchObject({ ok: true, problems: [] });
    await second.session.edit('uses/second', 'old\n');
    expect(await check(second)).toMatchObject({ ok: false, findings: [{ reason: 'trial' }] });
  });

  it.each(['switch -qc', 'branch -m'])('follows the work through git %s', async (command) => {
    const { first, second } = await useBreakingWorktrees();
    await tryIn(first, { with: ['second'], run });
    await second.session.shell(`git ${command} renamed`);
    expect(await check(second)).toMatchObject({ ok: false, findings: [{ reason: 'trial' }] });
    await second.session.edit('README.md', 'more\n');
    expect(await checkSays(second)).toContain('to be tried again');
  });

  it('stays with a renamed branch whose worktree is removed', async () => {
    const { first, second } = await useBreakingWorktrees();
    await tryIn(first, { with: ['second'], run });
    await second.session.shell('git add -A && git commit -qm Use && git branch -m renamed');
    await check(first);
    await first.session.shell(`git worktree remove ${second.repo.root}`);
    expect((await tryIn(first, { run })).result).toBe('passes');
    expect(await check(first)).toMatchObject({ ok: false, findings: [{ branch: 'renamed' }] });
  });

  it('is not taken back when a side goes on under a new branch', async () => {
    const { first, second } = await useBreakingWorktrees();
    await tryIn(first, { with: ['second'], run });
    expect(await hears(first)).toContain('BREAKS');
    await second.session.shell('git switch -qc next');
    await check(first);
    await second.session.edit('more.txt', 'more\n');
    expect(await hears(first)).not.toContain('CLEARED');
  });

  it('follows a commit that is pushed under another name', async () => {
    const { first, second } = await useBreakingWorktrees();
    second.repo.commit();
    await tryIn(first, { with: ['second'], run });
    second.repo.git('push', '-q', 'origin', 'second:feature');
    await second.session.end();
    first.repo.git('worktree', 'remove', second.repo.root);
    first.repo.git('branch', '-qD', 'second');
    await tryIn(first, { run });
    expect((await check(first)).findings).toMatchObject([{ kind: 'breaks', branch: 'feature' }]);
  });

  it.each(['--detach', '-c upper'])('passes to what has its commits: switch %s', async (how) => {
    const { first, second } = await useBreakingWorktrees();
    second.repo.commit();
    await tryIn(first, { with: ['second'], run });
    await second.session.shell(`git switch -q ${how}`);
    expect((await check(second)).ok).toBe(false);
    await second.session.edit('uses/second', 'kept\n');
    await second.session.shell('git commit -qam Mend');
    expect(await checkSays(second)).toContain('runi try --with first');
    await tryIn(second, { with: ['first'], run });
    expect((await check(second)).ok).toBe(true);
  });

  it('is found although both add a line to the changelog', async () => {
    const { first, second } = await useBreakingWorktrees({ 'CHANGELOG.md': '# Changes\n' });
    await first.session.edit('CHANGELOG.md', '# Changes\n- First\n');
    await second.session.edit('CHANGELOG.md', '# Changes\n- Second\n');
    expect((await tryIn(first, { with: ['second'], run })).result).toBe('breaks');
    await first.session.edit('CHANGELOG.md', '# News\n');
    await second.session.edit('CHANGELOG.md', '# History\n');
    expect((await tryIn(first, { with: ['second'], run })).result).toBe('conflicts');
  });

  it('is open again when a stashed side comes back on a newer base', async () => {
    const { first, second } = await useBreakingWorktrees();
    await tryIn(first, { with: ['second'], run });
    await first.session.shell('git stash -q');
    await tryIn(second, { run });
    await tryIn(second, { run: 'true' });
    expect((await check(second)).ok).toBe(true);
    await first.session.shell(
      'git commit -q --allow-empty -m Later && git push -q origin HEAD:main && git stash pop -q',
    );
    expect(await checkSays(second)).toContain('runi try --with');
    expect((await check(second)).ok).toBe(false);
  });

  it('is found in the background once a turn ends, with try auto', async () => {
    const { machine, first, second } = await useBreakingWorktrees(policyOf({ run }));
    first.repo.git('config', 'user.email', 'test@example.com');
    first.repo.git('config', 'user.name', 'Test');
    await machine.runi(['try', '--allow'], first.repo.root);
    await machine.call('config', { key: 'try', value: 'auto' });
    await first.session.hook('Stop');
    await expect.poll(() => hears(second), { interval: 300 }).toContain('BREAKS');

    await first.session.edit('api.txt', PROJECT['api.txt']);
    await first.session.hook('Stop');
    await expect.poll(() => hears(second), { interval: 300 }).toContain('CLEARED');
  });

  it('is no longer tried in the background once a side is edited', async () => {
    const { machine, first } = await useBreakingWorktrees(
      policyOf({ run: 'echo $$ >>"$HOME/pids"; sleep 60' }),
    );
    first.repo.git('config', 'user.email', 'test@example.com');
    first.repo.git('config', 'user.name', 'Test');
    await machine.runi(['try', '--allow'], first.repo.root);
    await machine.call('config', { key: 'try', value: 'auto' });
    await first.session.hook('Stop');
    const pid = () => Number.parseInt(readFileSync(join(machine.home, 'pids'), 'utf8'), 10);
    await expect.poll(() => identifyProcess(pid())).toBeDefined();
    expect(getPriority(pid())).toBe(BACKGROUND_PRIORITY);
    await first.session.edit('api.txt', 'newer\n');
    await expect.poll(() => identifyProcess(pid())).toBeUndefined();
  });
});

it('keeps a break with unpushed commits of main while the fetched main lacks them', async () => {
  const { origin, world, first, second } = await useLocalWorktrees(PROJECT);
  await first.session.edit('api.txt', RENAMED);
  first.repo.commit();
  await second.session.edit('uses/second', 'old\n');
  expect((await tryIn(second, { run })).result).toBe('breaks');
  push(outsider(world, origin), 'main', { 'other.txt': '' });
  await first.session.shell('git fetch -q');
  expect((await tryIn(second, { run })).result).toBe('passes');
  await first.session.shell('git pull -q --rebase && git push -q');
  expect(await checkSays(second)).toContain('to be tried again');
});

describe('a pushed branch', () => {
  it('keeps its break when it is amended and pushed under another name', async () => {
    const { ana, repo, server } = await useBranchAndMain(PROJECT);
    push(server, 'theirs', { 'api.txt': RENAMED });
    repo.git('fetch', '-q');
    await ana.session.edit('uses/mine', 'old\n');
    expect((await tryIn(ana, { with: ['theirs'], run })).result).toBe('breaks');
    server.write('notes.txt', 'more\n');
    server.commit();
    server.git('push', '-q', 'origin', 'HEAD:again', ':theirs');
    repo.git('fetch', '-q', '--prune');
    await tryIn(ana, { run });
    expect(await checkSays(ana)).toContain('runi try --with again');
  });

  it('is tried and planned in place of an old copy that was only read', async () => {
    const { ana, repo, server } = await useBranchAndMain(PROJECT);
    push(server, 'theirs', { 'notes.txt': 'notes\n' });
    await ana.session.shell('git fetch -q && git switch -q theirs && git switch -q mine');
    server.write('api.txt', RENAMED);
    server.commit();
    server.git('push', '-q', 'origin', 'HEAD:theirs');
    repo.git('fetch', '-q');
    await ana.session.edit('uses/mine', 'old\n');
    expect((await tryIn(ana, { with: ['theirs'], run })).result).toBe('breaks');
    const { order } = await ana.machine.call('plan', { cwd: repo.root });
    expect(order.map(({ branch }) => branch).sort()).toEqual(['mine', 'theirs']);
  });
});

it('says that a command which is typed in a subfolder runs at the root', async () => {
  const { ana, repo } = await useBranchAndMain(PROJECT);
  const typed = (run: string) => tryMerge({ ...contextOf(ana), cwd: repo.path('uses') }, { run });
  expect((await typed('test ! -e base')).problems).toMatchObject([
    { fix: "To run it there: --run 'cd uses && test ! -e base'" },
  ]);
  expect(await typed('cd uses && test -e base')).toMatchObject({ result: 'passes', problems: [] });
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

  it('fails a check until it changes, wherever main goes, and stops no commit', async () => {
    const { ana, repo, land } = await useBranchAndMain(PROJECT);
    await ana.session.edit('uses/mine', 'missing\n');
    await tryIn(ana, { run });
    land((main) => main.write('README.md', 'later\n'));
    expect(await check(ana)).toMatchObject({ ok: false, failsAlone: true });
    expect(await checkSays(ana)).toContain(FAILS);
    expect((await ana.machine.call('check', { cwd: repo.root, commit: true })).ok).toBe(true);
    await ana.session.edit('uses/mine', 'kept\n');
    expect((await check(ana)).ok).toBe(true);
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

describe('what earlier trials have left', () => {
  it("does not make a failure pass by another tree's output", async () => {
    const { first, second } = await useLocalWorktrees({ 'a.c': 'old\n', '.gitignore': 'out\n' });
    await first.session.edit('a.c', 'first\n');
    await second.session.edit('b.c', 'second\n');
    const run = 'test -e out || { test ! -e b.c || grep -q old a.c; } && touch out';
    expect(await tryIn(first, { with: ['second'], run })).toMatchObject({ result: 'breaks' });
  });

  it.each([
    ['a manifest', 'requirements.txt', ''],
    ['the script of the setup', 'install.sh', 'true\n'],
  ])('is not installed any more after a change to %s', async (_, path, text) => {
    const { ana, repo } = await useBranchAndMain({
      ...policyOf({ setup: 'sh ./install.sh', run: 'test -f .venv/left' }),
      'install.sh':
        'mkdir -p .venv; for name in $(cat requirements.txt); do touch .venv/$name; done\n',
      'requirements.txt': 'left\n',
    });
    await ana.machine.runi(['try', '--allow'], repo.root);
    await ana.session.edit('more.txt', 'more\n');
    expect((await tryIn(ana)).result).toBe('passes');
    await ana.session.edit(path, text);
    expect(await tryIn(ana)).toMatchObject({ result: 'fails-alone', against: 'mine' });
  });

  it('does not count after a trial from the start', async () => {
    const { machine, first, second } = await useLocalWorktrees();
    await first.session.edit('a', 'first\n');
    await second.session.edit('b', 'second\n');
    const run = 'test ! -e "$HOME/upgraded"';
    await tryIn(first, { with: ['second'], run });
    writeFileSync(join(machine.home, 'upgraded'), '');
    await tryIn(first, { run, again: true });
    expect((await tryIn(first, { with: ['second'], run })).result).toBe('fails-alone');
  });

  it('does not make a break of an outage', async () => {
    const { machine, first, second } = await useLocalWorktrees();
    const down = join(machine.home, 'down');
    const run = `test ! -e ${down}`;
    await first.session.edit('a', 'first\n');
    await second.session.edit('b', 'second\n');
    for (const worker of [first, second]) await tryIn(worker, { run });
    writeFileSync(down, '');
    expect(await tryIn(first, { with: ['second'], run })).toMatchObject({
      result: 'fails-alone',
      against: 'main',
    });
    expect(await check(second)).toMatchObject({ ok: true, findings: [] });
  });

  it('is not in the dependencies of the next build, from the start', async () => {
    const { ana, repo } = await useBranchAndMain({
      ...policyOf({ setup: 'mkdir -p deps; cp dep.* deps', run: 'grep -q good deps/dep.c' }),
      'dep.c': 'good\n',
    });
    await ana.machine.runi(['try', '--allow'], repo.root);
    await ana.session.edit('dep.c', 'bad\n');
    expect(await tryIn(ana, { again: true })).toMatchObject({
      result: 'fails-alone',
      against: 'mine',
    });
  });

  it('does not blame the target for an outage that is over', async () => {
    const { ana } = await useBranchAndMain(PROJECT);
    const down = join(ana.machine.home, 'down');
    const run = `test ! -e ${down} && sh build.sh`;
    await ana.session.edit('uses/mine', 'kept\n');
    writeFileSync(down, '');
    expect(await tryIn(ana, { run })).toMatchObject({ against: 'main' });
    rmSync(down);
    await ana.session.edit('uses/mine', 'unheard of\n');
    expect(await tryIn(ana, { run })).toMatchObject({ result: 'fails-alone', against: 'mine' });
  });
});

it("builds a lender's files that did not travel to the borrower", async () => {
  const { first, second } = await useLocalWorktrees({
    ...PROJECT,
    '.gitattributes': 'api.txt filter=same\n',
  });
  for (const side of ['clean', 'smudge']) first.repo.git('config', `filter.same.${side}`, 'cat');
  first.repo.git('switch', '-qc', 'first');
  await first.session.edit('api.txt', RENAMED);
  await first.session.edit('notes', 'travels\n');
  await syncIn(second, { onto: 'first' });
  await second.session.edit('uses/second', 'old\n');
  expect(await tryIn(second, { with: ['first'], run })).toMatchObject({ result: 'breaks' });
});

it('has a plan try a break again, where no side has a worktree', async () => {
  const { ana, server, repo } = await useBranchAndMain(PROJECT);
  push(server, 'rename', { 'api.txt': RENAMED });
  push(server, 'user', { 'uses/user': 'old\n' });
  repo.git('fetch', '-q');
  await tryPlan(contextOf(ana), { run });
  server.write('uses/user', 'kept\n');
  server.commit();
  server.git('push', '-q', 'origin', 'user');
  repo.git('fetch', '-q');
  const { problems } = await ana.machine.call('plan', { cwd: repo.root });
  expect(problems).toMatchObject([{ fix: 'runi plan --try, with the same --run' }]);
  expect((await tryPlan(contextOf(ana), { run })).problems).toEqual([]);
});

it('gives a teammate the verdict on their pushed branch, and never the output', async () => {
  const { ana, bo } = await useLocalPair(PROJECT);
  await bo.session.shell('git switch -qc feature');
  await bo.session.edit('uses/bo', 'old\n');
  await ana.session.edit('api.txt', RENAMED);
  await settle(bo, ana);
  expect(await tryIn(ana, { with: ['feature'], run })).toMatchObject({
    result: 'unknown',
    problems: [{ message: "bo's work is on their machine alone." }],
  });

  await bo.session.shell('git add -A && git commit -qm Use && git push -q origin feature');
  ana.repo.git('fetch', '-q');
  await settle(bo, ana);
  const unattended = await tryMerge(
    { ...contextOf(ana), isUnattended: true },
    { with: ['feature'], run },
  );
  expect(unattended).toMatchObject({
    result: 'unknown',
    problems: [{ message: expect.stringContaining("someone else's code") }],
  });
  expect(await tryIn(ana, { with: ['feature'], run })).toMatchObject({ result: 'breaks' });
  await settle(ana, bo);
  expect(await hears(bo)).toContain('BREAKS');
  expect((await check(bo)).ok).toBe(false);
  await bo.session.edit('a.md', 'unrelated\n');
  expect(await hears(bo)).toBe('');
  await bo.session.shell('git add -A && git commit -qm More');
  expect(await checkSays(bo)).toContain('to be tried again');
  expect(JSON.stringify(await ana.machine.call('preview', {}))).not.toContain('not in the API');
});

describe('a trial of only what is pushed', () => {
  const commitAndPush = 'git add -A && git commit -qm Some && git push -qu origin HEAD';

  it('does not clear a break with the rest of the work', async () => {
    const { first, second } = await useBreakingWorktrees();
    await second.session.shell(`mv uses/second later && ${commitAndPush}`);
    await second.session.shell('mv later uses/second && git add -A && git commit -qm Use');
    expect(await tryIn(first, { with: ['second'], run })).toMatchObject({ result: 'breaks' });
    const pushed = await tryIn(first, { with: ['origin/second'], run });
    expect(pushed).toMatchObject({ result: 'passes' });
    expect((await check(first)).findings).toMatchObject([{ reason: 'trial' }]);
  });

  it("does not clear a teammate's break with what they have not pushed", async () => {
    const { ana, bo } = await useLocalPair({ ...PROJECT, ...policyOf({ run }) });
    await ana.session.edit('api.txt', RENAMED);
    await ana.session.shell(`git switch -qc rename && ${commitAndPush}`);
    await bo.session.shell(`git switch -qc feature && touch some && ${commitAndPush}`);
    await bo.session.edit('uses/bo', 'old\n');
    for (const { repo } of [ana, bo]) repo.git('fetch', '-q');
    await settle(ana, bo, ana);
    expect(await tryIn(bo, { with: ['rename'], run })).toMatchObject({ result: 'breaks' });
    await settle(bo, ana);
    expect(await tryIn(ana, { with: ['feature'], run })).toMatchObject({ result: 'passes' });
    await settle(ana, bo);
    for (const worker of [ana, bo])
      expect((await check(worker)).findings).toMatchObject([{ reason: 'trial' }]);
  });

  it('is part of a plan, where its author has more on their disk', async () => {
    const { ana, bo } = await useLocalPair(PROJECT);
    await bo.session.edit('uses/bo', 'old\n');
    await bo.session.shell(`git switch -qc feature && ${commitAndPush} && touch notes.txt`);
    await ana.session.edit('api.txt', RENAMED);
    ana.repo.git('fetch', '-q');
    await settle(bo, ana);
    const { order, problems } = await tryPlan(contextOf(ana), { run });
    expect(order.map(({ clean }) => clean)).toEqual([true, false]);
    expect(problems).toMatchObject([{ message: expect.stringContaining('only what is pushed') }]);

    await bo.session.shell('echo new >uses/bo && git commit -qam Mend && git push -q');
    const other = ana.repo.worktree('other');
    other.write('other.txt', 'other\n');
    other.commit();
    ana.repo.git('fetch', '-q');
    await settle(bo, ana);
    expect(await checkSays(ana)).toContain('to be tried again');
    await tryPlan(contextOf(ana), { run });
    expect((await check(ana)).ok).toBe(true);
  });
});

describe('a mend that passes, and is thrown away', () => {
  const push = 'git add -A && git commit -qm Some && git push -qu origin HEAD';

  async function useMendedByTeammate() {
    const scene = await useLocalPair({ ...PROJECT, ...policyOf({ run }) });
    const { ana, bo } = scene;
    await ana.session.edit('api.txt', RENAMED);
    await ana.session.shell(`git switch -qc rename && ${push}`);
    await bo.session.edit('uses/bo', 'old\n');
    await bo.session.shell(`git switch -qc feature && ${push}`);
    for (const { repo } of [ana, bo]) repo.git('fetch', '-q');
    await settle(ana, bo, ana);
    expect(await tryIn(ana, { with: ['feature'], run })).toMatchObject({ result: 'breaks' });
    await bo.session.edit('uses/bo', 'kept\n');
    expect(await tryIn(bo, { with: ['rename'], run })).toMatchObject({ result: 'passes' });
    await settle(ana, bo, ana);
    expect((await check(ana)).findings).toEqual([]);
    return scene;
  }

  it("is not taken for a teammate's that has landed", async () => {
    const { ana, bo } = await useMendedByTeammate();
    await bo.session.shell(push);
    ana.repo.git('fetch', '-q');
    await settle(bo, ana);
    await expect.poll(() => checkSays(ana)).toContain('No conflicts');
    await bo.session.shell('git push -q origin HEAD:main :feature');
    await bo.session.end();
    ana.repo.git('fetch', '-q', '--prune');
    await settle(bo, ana);
    expect(await checkSays(ana)).not.toContain('to be tried again');
  });

  it("is not taken for a teammate's that is pushed, not fetched, and built upon", async () => {
    const { ana, bo } = await useMendedByTeammate();
    await bo.session.shell(`${push} && touch more && ${push}`);
    await settle(bo, ana, bo);
    for (const worker of [ana, bo]) expect(await checkSays(worker)).not.toMatch(/trial/);
  });

  it("leaves a teammate's break to be tried again after their next push", async () => {
    const { ana, bo } = await useMendedByTeammate();
    await bo.session.shell(`git checkout uses/bo && touch more && ${push}`);
    ana.repo.git('fetch', '-q');
    await settle(bo, ana);
    for (const worker of [ana, bo])
      await expect.poll(() => checkSays(worker)).toContain('to be tried again');
  });

  it("brings a teammate's break back", async () => {
    const { ana, bo } = await useMendedByTeammate();
    await bo.session.shell('git checkout uses/bo');
    await settle(bo, ana);
    for (const worker of [ana, bo])
      await expect
        .poll(async () => (await check(worker)).findings)
        .toMatchObject([{ reason: 'trial' }]);
  });

  async function useMended() {
    const scene = await useBreakingWorktrees();
    const { first, second } = scene;
    for (const { session } of [first, second])
      await session.shell('git add -A && git commit -qm It');
    expect(await tryIn(first, { with: ['second'], run })).toMatchObject({ result: 'breaks' });
    await first.session.shell('touch other && git add other && git commit -qm Other');
    await first.session.edit('api.txt', `old\n${RENAMED}`);
    expect(await tryIn(first, { with: ['second'], run })).toMatchObject({ result: 'passes' });
    await second.session.edit('more', 'unrelated\n');
    expect((await check(second)).ok).toBe(true);
    return scene;
  }

  it('leaves the break to be tried again, whatever else has changed', async () => {
    const { first, second } = await useMended();
    await first.session.shell('git checkout api.txt');
    expect(await checkSays(second)).toContain('to be tried again');
  });

  it('leaves the break to be tried again where the broken commit has landed', async () => {
    const { first, second } = await useMended();
    await first.session.shell('git push -q origin HEAD:main && git checkout api.txt');
    expect(await checkSays(second)).toContain('to be tried again');
  });

  it('leaves the break to be tried again after a sync', async () => {
    const { ana, land } = await useBranchAndMain(PROJECT);
    await ana.session.edit('uses/mine', 'old\n');
    land((main) => main.write('api.txt', RENAMED));
    expect(await tryIn(ana, { run })).toMatchObject({ result: 'breaks' });
    await ana.session.edit('uses/mine', 'kept\n');
    expect(await tryIn(ana, { run })).toMatchObject({ result: 'passes' });
    await ana.session.edit('uses/mine', 'old\n');
    expect((await check(ana)).findings).toMatchObject([{ reason: 'trial' }]);
    await syncIn(ana);
    expect(await checkSays(ana)).toContain('to be tried again');
  });
});

it('says that the files changed while it ran', async () => {
  const { first, world } = await useBreakingWorktrees();
  const running = join(world.root, 'running');
  const trial = tryIn(first, {
    run: `touch ${running}; while [ -e ${running} ]; do sleep 0.05; done`,
  });
  await expect.poll(() => existsSync(running), { timeout: 20_000 }).toBe(true);
  await first.session.edit('api.txt', 'later\n');
  rmSync(running);
  expect(await trial).toMatchObject({
    result: 'passes',
    problems: [{ message: expect.stringContaining('changed during the trial') }],
  });
});

it("does not say that a worktree's change is gone, where no session made it", async () => {
  const { machine, first, second } = await useLocalWorktrees(PROJECT);
  first.repo.git('switch', '-qc', 'first');
  first.repo.write('api.txt', RENAMED);
  second.repo.write('uses/second', 'old\n');
  await tryIn(first, { with: ['second'], run });
  expect(await hears(first)).toContain('BREAKS');
  second.repo.write('uses/second', 'kept\n');
  await tryIn(first, { with: ['second'], run });
  await machine.status(first.repo);
  expect(await hears(first)).toMatch(/CLEARED .*no longer collides/);
});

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

it("keeps a build's output for the next, unless it may be from a file or an entry that is gone", async () => {
  const { ana, repo } = await useBranchAndMain({ ...PROJECT, '.gitignore': 'out\n' });
  const build = {
    run: 'mkdir -p out; ls out; cp uses/* out; echo edited >>build.sh; grep -c edited build.sh',
  };
  const printed = async () => readFileSync((await tryIn(ana, build)).log, 'utf8');
  repo.write('uses/a.c', 'a');
  expect(await printed()).toBe('1\n');
  repo.write('uses/a.c', 'longer');
  expect(await printed()).toBe('a.c\nbase\n1\n');
  repo.write('api.txt', 'kept\n');
  expect(await printed()).toBe('1\n');
  repo.git('clean', '-fq');
  expect(await printed()).toBe('1\n');
  expect((await tryIn(ana, { ...build, again: true })).cached).toBe(false);
  expect(await printed()).toBe('1\n');
});

it.each([
  ['another command', {}, 'cp a.c out', {}],
  ['a run that failed', {}, 'cp a.c out; exit 125', { isSame: true }],
  ['a script that has changed', { 'tool.js': 'new' }, 'cp a.c out; : tool.js', { isSame: true }],
  ['a script that package.json names', { 'bin/make.js': 'new' }, 'cp a.c out', { isSame: true }],
  ['a configuration that has changed', { 'x.config.js': 'new' }, 'cp a.c out', { isSame: true }],
])('builds on no output of %s', async (_, edits, command, { isSame }) => {
  const scripts = { 'tool.js': '', 'bin/make.js': '', 'x.config.js': '' };
  const manifest = JSON.stringify({ scripts: { build: 'node ./bin/make.js' } });
  const { ana, repo } = await useBranchAndMain({
    ...scripts,
    'package.json': manifest,
    'a.c': 'a',
  });
  const run = `test -e out && echo stale; ${command}`;
  await tryIn(ana, { run: isSame ? run : command });
  for (const [path, text] of Object.entries({ 'a.c': 'edited', ...edits })) repo.write(path, text);
  expect(readFileSync((await tryIn(ana, { run })).log, 'utf8')).not.toContain('stale');
});

it.each([
  ['an input of what it generates', 'mkdir -p src/gen; cp schema/a.ts src/gen', 'schema/a.ts'],
  ['a packed dependency', ':', 'vendor/lib.tgz'],
  ['the script that an install runs', ':', 'tools/after.js'],
  ['a list beside the one that it names', ': -r deps/dev.txt', 'deps/base.txt'],
  ['the script behind a script of package.json', ': npm run boot', 'tools/boot.js'],
  ['the script behind a script of the Makefile', ': make deps', 'tools/inner.sh'],
])('runs the setup again after a change to %s', async (_, setup, path) => {
  const { ana, repo } = await useBranchAndMain({
    ...policyOf({ setup: `echo >>"$HOME/setups"; ${setup}`, run: ':' }),
    'package.json': JSON.stringify({
      scripts: { postinstall: 'node tools/after.js', boot: 'node tools/boot.js' },
    }),
    Makefile: 'deps:\n\t@./tools/outer.sh\n',
    'tools/outer.sh': '. tools/inner.sh\n',
    'src/index.ts': '',
    [path]: 'old',
  });
  await ana.machine.runi(['try', '--allow'], repo.root);
  await tryIn(ana);
  repo.write(path, 'new');
  await tryIn(ana);
  expect(readFileSync(join(ana.machine.home, 'setups'), 'utf8')).toBe('\n\n');
});

it('runs the setup once where it only copies settings, and its recipes name a source', async () => {
  const { ana, repo } = await useBranchAndMain({
    ...policyOf({ setup: 'echo >>"$HOME/setups"; : make; cp example .env', run: 'test -f .env' }),
    Makefile: 'test:\n\tpython3 app.py\n',
    example: '',
    'app.py': '',
  });
  await ana.machine.runi(['try', '--allow'], repo.root);
  await tryIn(ana);
  repo.write('app.py', 'edited');
  expect(await tryIn(ana)).toMatchObject({ result: 'passes', cached: false });
  expect(readFileSync(join(ana.machine.home, 'setups'), 'utf8')).toBe('\n');
});

it("lets the command read the clone's branches and tags, and not change them", async () => {
  const { ana, repo, land } = await useBranchAndMain();
  repo.git('tag', '-am', 'First', 'v1');
  repo.write('mine.txt', '');
  land((main) => main.write('theirs.txt', ''));
  const run =
    'git describe --abbrev=0; git diff --name-only origin/main...; git tag -d v1 >/dev/null';
  expect(readFileSync((await tryIn(ana, { run })).log, 'utf8')).toBe('v1\nmine.txt\n');
  expect(repo.git('tag')).toBe('v1');
});

it('runs a command that reads git again for other commits with the same files', async () => {
  const { ana, repo } = await useBranchAndMain();
  const run = '! git log --format=%s | grep WIP';
  repo.write('mine.txt', '');
  repo.commit('Good');
  expect(await tryIn(ana, { run })).toMatchObject({ result: 'passes', cached: false });
  expect(await tryIn(ana, { run })).toMatchObject({ result: 'passes', cached: true });
  repo.git('commit', '-q', '--amend', '-m', 'WIP');
  expect(await tryIn(ana, { run })).toMatchObject({ result: 'fails-alone' });
});

it('runs the setup again where it has built something from a file that has changed', async () => {
  const commands = {
    setup: 'mkdir -p lib/dist; cp lib/a.ts lib/dist',
    run: 'grep -q old lib/dist/a.ts',
  };
  const { ana, repo } = await useBranchAndMain({ 'lib/a.ts': 'old\n', ...policyOf(commands) });
  await ana.machine.runi(['try', '--allow'], repo.root);
  expect((await tryIn(ana)).result).toBe('passes');
  repo.write('lib/a.ts', 'new\n');
  expect((await tryIn(ana)).result).toBe('fails-alone');
  expect(await checkSays(ana)).toContain('fails its trial alone');
});

it('runs the setup again where it has copied code among its dependencies, and only then', async () => {
  const commands = {
    setup: 'echo >>"$HOME/setups"; mkdir -p .venv; cp -R src/lib LICENSE .venv',
    run: '! grep -r bad .venv',
  };
  const files = { 'src/lib/a.py': 'good\n', 'test.py': '', LICENSE: 'MIT\n' };
  const { ana, repo } = await useBranchAndMain({ ...files, ...policyOf(commands) });
  await ana.machine.runi(['try', '--allow'], repo.root);
  expect((await tryIn(ana)).result).toBe('passes');
  repo.write('test.py', 'more\n');
  repo.write('another.py', 'new\n');
  expect((await tryIn(ana)).result).toBe('passes');
  expect(readFileSync(join(ana.machine.home, 'setups'), 'utf8')).toBe('\n');

  repo.write('src/lib/a.py', 'bad\n');
  expect((await tryIn(ana)).result).toBe('fails-alone');
  repo.write('src/lib/a.py', 'better\n');
  expect((await tryIn(ana)).result).toBe('passes');
  repo.write('src/lib/deep/new.py', 'bad\n');
  expect((await tryIn(ana)).result).toBe('fails-alone');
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

it('builds submodules and filtered files, or says that it cannot', async () => {
  const { ana, repo, world } = await useBranchAndMain({
    '.gitattributes': '*.up filter=up\n',
    'a.up': 'LOW\n',
  });
  repo.git('config', 'filter.up.smudge', 'tr A-Z a-z');
  repo.git('config', 'filter.up.clean', 'tr a-z A-Z');
  repo.git(
    '-c',
    'protocol.file.allow=always',
    'submodule',
    'add',
    '-q',
    world.origin({ 'lib.txt': 'lib\n' }, 'lib'),
    'lib',
  );
  repo.write('big.bin', Buffer.alloc(3_000_000, 1));
  const build = {
    run: 'grep -q lib lib/lib.txt && grep -q low a.up && test $(wc -c <big.bin) -eq 3000000',
  };
  expect(await tryIn(ana, build)).toMatchObject({ result: 'passes' });
  repo.write('lib/lib.txt', 'edited\n');
  expect(await tryIn(ana, build)).toMatchObject({
    result: 'unknown',
    problems: [{ message: 'The submodule "lib" has uncommitted changes.' }],
  });
  repo.git('-C', 'lib', 'commit', '-qam', 'Edit');
  const isEdited = { run: 'grep -q edited lib/lib.txt' };
  expect((await tryIn(ana, isEdited)).result).toBe('passes');
  repo.git('add', 'lib');
  repo.git('-C', 'lib', 'checkout', '-q', 'HEAD^');
  expect(await tryIn(ana, build)).toMatchObject({
    result: 'unknown',
    problems: [{ message: expect.stringContaining('without its recorded commit') }],
  });
});

it('merges an uncommitted filtered file as git would store it', async () => {
  const { first, second } = await useLocalWorktrees({
    '.gitattributes': '*.up filter=up\n',
    'a.up': 'ONE\nTWO\nTHREE\n',
  });
  first.repo.git('config', 'filter.up.smudge', 'tr A-Z a-z');
  first.repo.git('config', 'filter.up.clean', 'tr a-z A-Z');
  await first.session.edit('a.up', 'first\ntwo\nthree\n');
  await second.session.edit('a.up', 'one\ntwo\nsecond\n');
  const traces = () => [first.repo.git('count-objects'), stateOf(first.repo), stateOf(second.repo)];
  const before = traces();
  const options = { with: ['second'], run: 'test "$(echo $(cat a.up))" = "first two second"' };
  expect(await tryIn(first, options)).toMatchObject({ result: 'passes' });
  expect(traces()).toEqual(before);
  await second.session.edit('a.up', 'second\ntwo\nthree\n');
  expect(await tryIn(first, options)).toMatchObject({ result: 'conflicts' });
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

it('names the one breaking pair among twelve branches, and the clean steps then build', async () => {
  const { ana, server, repo } = await useBranchAndMain(PROJECT);
  const names = Array.from({ length: 12 }, (_, place) => `t${String(place).padStart(2, '0')}`);
  for (const name of names)
    push(server, name, { [`uses/${name}`]: name === 't09' ? 'old\n' : 'kept\n' });
  repo.git('fetch', '-q');
  const first = await tryPlan(contextOf(ana), { run });
  expect(first.builds).toBe(1);
  expect(new Set(first.order.map(({ tried, restsOn }) => `${tried} ${restsOn}`))).toEqual(
    new Set(['passes trial']),
  );

  server.git('switch', '-q', 't02');
  server.write('api.txt', RENAMED);
  server.commit();
  server.git('push', '-q', 'origin', 't02');
  repo.git('fetch', '-q');
  const plan = await tryPlan(contextOf(ana), { run });
  expect(plan.builds).toBeLessThanOrEqual(15);
  const [moved, ...more] = plan.order.filter(({ clean }) => !clean);
  expect(more).toEqual([]);
  expect([moved.branch, moved.breaks[0].branch].sort()).toEqual(['t02', 't09']);
  expect(plan.order.map(({ tried }) => tried)).toEqual([...Array(11).fill('passes'), 'breaks']);
  expect(renderPlan(plan).join('\n')).toContain('uses/t09: not in the API');

  repo.git(
    'merge',
    '-q',
    '--no-edit',
    ...plan.order.filter(({ clean }) => clean).map(({ branch }) => `origin/${branch}`),
  );
  expect((await ana.session.shell(run)).code).toBe(0);
});

it("lets the project's own command outrank the name rules, and no other", async () => {
  const { machine, first, second } = await useLocalWorktrees({
    ...policyOf({ run: 'true' }),
    'a.ts': 'export function f() {}\nexport const k = 1;\n',
  });
  await first.session.edit('a.ts', 'export const k = 1;\n');
  await second.session.edit('b.ts', "import { f } from './a.js';\nf();\n");
  expect((await check(first)).findings).toMatchObject([{ kind: 'breaks', reason: 'removed' }]);
  await tryIn(first, { with: ['second'], run: 'echo linted' });
  expect((await check(first)).ok).toBe(false);
  await machine.runi(['try', '--allow'], first.repo.root);
  await tryIn(first, { with: ['second'] });
  expect(await check(first)).toMatchObject({ ok: true, findings: [] });
  expect(await checkSays(first)).toContain('together: built and passed. ');
  await second.session.edit('c.txt', 'more');
  expect((await check(first)).findings).toMatchObject([{ reason: 'removed' }]);
});

it("keeps a teammate's break once their side has landed, until a trial here passes", async () => {
  const { ana, bo } = await useLocalPair({ ...PROJECT, ...policyOf({ run }) });
  await bo.session.shell(
    'git switch -qc user && echo old >uses/bo && git add -A && git commit -qm Use && git push -qu origin user',
  );
  await ana.session.shell('git fetch -q && git switch -qc rename');
  await ana.session.edit('api.txt', RENAMED);
  await settle(bo, ana);
  expect(await tryIn(ana, { with: ['user'], run })).toMatchObject({ result: 'breaks' });
  await ana.session.shell('git commit -qam Rename && git push -q origin HEAD:main');
  bo.repo.git('fetch', '-q');
  await settle(ana, bo);
  await expect.poll(() => checkSays(bo)).toContain('In the worktree of user: runi try');
  expect((await check(bo)).ok).toBe(false);
  await bo.session.edit('uses/bo', 'new\nold\n');
  expect(await tryIn(bo, { run })).toMatchObject({ result: 'passes' });
  expect(await check(bo)).toMatchObject({ ok: true });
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

it('fails a plan that it could not build', async () => {
  const { machine, second } = await useLocalWorktrees({ ...PROJECT, ...policyOf({ run }) });
  await second.session.edit('uses/second', 'kept\n');
  const plan = () => machine.runi(['plan', '--try'], second.repo.root);
  expect(await plan()).toMatchObject({ code: 1, stdout: expect.stringContaining('not approved') });
  await machine.runi(['try', '--allow'], second.repo.root);
  expect(await plan()).toMatchObject({ code: 0 });
});

it('keeps Runi from being uninstalled while it runs', async () => {
  const { ana } = await useBranchAndMain(PROJECT);
  const uninstall = `'${process.execPath}' '${CLI}' uninstall --yes >"$HOME/said" 2>&1`;
  await tryIn(ana, { run: `! ${uninstall}` });
  expect(readFileSync(join(ana.machine.home, 'said'), 'utf8')).toContain(
    `A trial is running, in process ${process.pid}.`,
  );
});

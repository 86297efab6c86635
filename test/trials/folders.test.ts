/** What a trial's folder has in it, and what it keeps for the next. */

import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { stateOf, tryIn } from '../support/actions.js';
import { useBranchAndMain } from '../support/answers.js';
import { check, checkSays } from '../support/forecast.js';
import { useLocalWorktrees } from '../support/in-process.js';
import { PROJECT, policyOf } from './project.js';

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

  it('does not clear a break by what the build of one side has left', async () => {
    const { first, second } = await useLocalWorktrees({ 'api.c': 'old\n', 'use.c': '' });
    const run = 'cat a*.c >>built && grep -q "$(cat u*.c)" built';
    first.repo.git('switch', '-qc', 'first');
    await first.session.edit('api.c', 'newer\n');
    await second.session.edit('use.c', 'old\n');
    expect((await tryIn(second, { with: ['first'], run })).result).toBe('breaks');
    await second.session.edit('other.c', 'unrelated\n');
    expect((await tryIn(second, { run })).result).toBe('passes');
    expect((await tryIn(second, { with: ['first'], run })).result).toBe('breaks');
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

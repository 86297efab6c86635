/** Unusual repositories, in which Runi's answer is the installed git's or else a gap. */

import { chmodSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { inspect } from '../../daemon/inspect.js';
import { Cache } from '../../daemon/platform/cache.js';
import type { Judgement } from '../../shared/detectors/compare.js';
import { homeOf } from '../../shared/node/home.js';
import { answersOf, useBranchAndMain } from '../support/answers.js';
import type { Checkout } from '../support/checkout.js';
import { AUTH, changed, check, outsider, push, squashMerge } from '../support/forecast.js';
import { settle, useLocalPair, useLocalWorktrees } from '../support/in-process.js';
import { numberedLines } from '../support/world.js';

const many = Object.fromEntries(
  Array.from({ length: 120 }, (_, index) => [`new/f${index}.txt`, `file ${index}\n`]),
);
const FILES = {
  'a.txt': changed({}),
  'old/b.txt': numberedLines(30),
  'large.txt': numberedLines(4_000),
  'logo.png': '\0old',
};
const editA = (line: number, text: string) => (repo: Checkout) =>
  repo.write('a.txt', changed({ [line]: text }));
const everyFifth = (text: string, offset: number) => (repo: Checkout) =>
  repo.write(
    'large.txt',
    numberedLines(
      4_000,
      Object.fromEntries(Array.from({ length: 600 }, (_, index) => [index * 6 + offset, text])),
    ),
  );
const moveDirectory = (repo: Checkout) => void repo.git('mv', 'old', 'lib');
const addToDirectory = (repo: Checkout) => repo.write('old/c.txt', 'c\n');
const moveImage = (repo: Checkout) => void repo.git('mv', 'logo.png', 'old');
const addScript = (mode: number) => (repo: Checkout) =>
  writeFileSync(repo.path('run.sh'), 'true\n', { mode });
const addFile = (content: string) => (repo: Checkout) => repo.write('__init__.py', content);
const renameAmongMany = (repo: Checkout) => {
  repo.git('mv', 'a.txt', 'z.txt');
  repo.write('z.txt', changed({ 10: 'renamed' }));
  for (const [path, text] of Object.entries(many)) repo.write(path, text);
};

function gitStops(repo: Checkout): boolean {
  repo.commit();
  try {
    repo.git('merge', '--no-edit', 'origin/main');
    return false;
  } catch {
    return true;
  }
}

it.each([
  [
    'a driver that is named and not defined, in conflict',
    { attributes: '* merge=nowhere' },
    editA(10, 'mine'),
    editA(10, 'main'),
  ],
  [
    'a driver that is named and not defined, apart',
    { attributes: '* merge=nowhere' },
    editA(10, 'mine'),
    editA(50, 'main'),
  ],
  ['merge=union', { attributes: '* merge=union' }, editA(10, 'mine'), editA(10, 'main')],
  ['a moved directory', {}, addToDirectory, moveDirectory],
  [
    'merge.directoryRenames=true',
    { config: 'merge.directoryRenames true' },
    addToDirectory,
    moveDirectory,
  ],
  ['merge.renames=false', { config: 'merge.renames false' }, editA(50, 'mine'), renameAmongMany],
  ['an edited rename among many new files, apart', {}, renameAmongMany, editA(50, 'main')],
  ['an edited rename among many new files, in conflict', {}, renameAmongMany, editA(10, 'main')],
  ['a new file that only one side makes executable', {}, addScript(0o755), addScript(0o644)],
  [
    'a binary file that one side moves',
    {},
    moveImage,
    (repo: Checkout) => repo.write('logo.png', '\0new'),
  ],
  ['a new file that main adds empty', {}, addFile('text\n'), addFile('')],
  ['an empty new file that main adds as text', {}, addFile(''), addFile('text\n')],
  ['an empty new file that main adds as binary', {}, addFile(''), addFile('\0')],
  ['more hunks than the limit, apart', {}, everyFifth('mine', 1), everyFifth('main', 4)],
  ['more hunks than the limit, in conflict', {}, everyFifth('mine', 1), everyFifth('main', 2)],
])(
  "gives git's verdict on %s",
  async (_, { attributes, config }: Record<string, string>, mine, theirs) => {
    const { ana, repo, land } = await useBranchAndMain({
      ...FILES,
      '.gitattributes': attributes ?? '',
    });
    if (config) repo.git('config', ...config.split(' '));
    mine(repo);
    land(theirs);
    const { check, allClearIn } = await answersOf(ana);
    const stops = gitStops(repo);
    expect(check.findings.map(({ kind }) => kind)).toEqual(stops ? ['conflict'] : []);
    expect(allClearIn).toEqual(stops ? [] : ['check', 'status', 'plan', 'mcp']);
  },
);

it('names a file that has to make way for a directory as the repository does', async () => {
  const { ana, repo, land } = await useBranchAndMain(FILES);
  repo.git('rm', '-q', 'a.txt');
  repo.write('a.txt/inside.txt', 'inside\n');
  land(editA(10, 'main'));
  const paths = (await check(ana)).findings.map(({ path }) => path);
  expect(paths.toSorted()).toEqual(['a.txt', 'a.txt/inside.txt']);
});

it.each([
  ['committed', 'git commit -qam Mine', changed({})],
  ['committed, under another edit', 'git commit -qam Mine', changed({ 90: 'later' })],
  ['staged', 'git add -A', changed({})],
])('compares a change that is %s and that the disk no longer has', async (_, keep, onDisk) => {
  const { ana, bo } = await useLocalPair();
  await bo.session.edit(AUTH, changed({ 10: 'bo' }));
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  await ana.session.shell(keep);
  await ana.session.edit(AUTH, onDisk);
  await settle(ana, bo);
  for (const reader of [ana, bo]) {
    expect((await check(reader)).findings).toMatchObject([
      { path: AUTH, kind: 'conflict', against: 'session' },
    ]);
  }
  await ana.session.shell('git add -A; git commit -qm Undo');
  await settle(ana, bo);
  expect((await check(bo)).ok).toBe(true);
});

it.each([
  ['a secret pattern', '.env.example'],
  ['a path past the limit', `${Array(6).fill('d'.repeat(200)).join('/')}/a.txt`],
])('counts a conflict in a file that %s hides, and names it nowhere', async (_, path) => {
  const { ana, repo, land } = await useBranchAndMain({ [path]: 'A=1\n' });
  await ana.session.edit(path, 'A=mine\n');
  land((server) => server.write(path, 'A=main\n'));
  const answers = await answersOf(ana);
  expect(answers.allClearIn).toEqual([]);
  expect(answers.check).toMatchObject({ ok: false, hidden: 1, findings: [] });
  expect(answers.prompt).toMatch(/^HIDDEN.*1 ignored file would not merge/m);
  expect(JSON.stringify(answers) + ana.machine.log).not.toContain(basename(path));
  expect(await ana.machine.call('accept', { cwd: repo.root, path })).toEqual({ count: 1 });
  const accepted = await answersOf(ana);
  expect(accepted.check.ok).toBe(true);
  expect(accepted.problems).toContain('Accepted findings stand on 1 ignored file');
  expect(accepted.allClearIn).not.toContain('status');
  expect(accepted.allClearIn).not.toContain('mcp');

  repo.commit();
  expect((await inspect(homeOf(ana.machine.home), repo.root)).ignored).toMatchObject([{ path }]);
});

it.each([
  ['committed', true, 'would not merge'],
  ['uncommitted', false, 'cannot be compared'],
])('fails on a conflict in a file with a Latin-1 name, %s', async (_, commits, words) => {
  const { ana, repo, land } = await useBranchAndMain();
  const write = (checkout: Checkout, text: string) =>
    writeFileSync(Buffer.from(checkout.path('caf\xe9'), 'latin1'), text);
  land((server) => write(server, 'base\n'));
  repo.git('merge', '-q', 'origin/main');
  write(repo, 'mine\n');
  if (commits) repo.commit();
  land((server) => write(server, 'main\n'));
  const { allClearIn, problems } = await answersOf(ana);
  expect(allClearIn).toEqual([]);
  expect(problems).toContain(words);
});

it('keeps a decomposed accent as git spells it, and shows the diff', async () => {
  const path = 'cafe\u0301.txt';
  const { ana, repo, land } = await useBranchAndMain({ [path]: changed({}) });
  await ana.session.edit(path, changed({ 10: 'mine' }));
  land((server) => server.write(path, changed({ 10: 'main' })));
  expect(await ana.machine.call('why', { cwd: repo.root, path })).toMatchObject({
    path,
    diff: expect.stringContaining('+mine'),
    others: [{ kind: 'conflict', diff: expect.stringContaining('+main') }],
  });
});

it('follows the lower branch of a stack as it moves', async () => {
  const { machine, first: lower } = await useLocalWorktrees();
  await lower.session.shell('git switch -qc lower');
  await lower.session.edit(AUTH, changed({ 10: 'lower' }));
  await lower.session.shell('git commit -qam Lower');
  const repo = lower.repo.worktree('upper');
  const upper = { machine, repo, session: await machine.session(repo) };
  await upper.session.edit(AUTH, changed({ 10: 'lower', 50: 'upper' }));
  const kinds = async () => (await check(upper)).findings.map(({ kind }) => kind);
  expect(await kinds()).toEqual([]);
  for (const [line, kind] of [
    [50, 'conflict'],
    [90, 'apart'],
  ] as const) {
    await lower.session.edit(AUTH, changed({ 10: 'lower', [line]: 'moved' }));
    await lower.session.shell('git commit -qam Moved');
    expect(await kinds()).toEqual([kind]);
  }
});

it('compares again, after an edit, only the pairs that share its file', async () => {
  const { machine, first } = await useLocalWorktrees({
    x: changed({}),
    y: changed({}),
    z: changed({}),
  });
  for (const [place, path] of ['x', 'x', 'y', 'y', 'y', 'z'].entries()) {
    first.repo.worktree(`w${place}`).write(path, changed({ [10 + 5 * place]: 'theirs' }));
  }
  for (const path of ['x', 'y']) await first.session.edit(path, changed({ 90: 'mine' }));
  await machine.status(first.repo);
  const set = vi.spyOn(Cache.prototype, 'set');
  onTestFinished(() => set.mockRestore());
  await first.session.edit('x', changed({ 91: 'mine' }));
  const { uncompared, forecast } = await machine.status(first.repo);
  expect([uncompared, forecast]).toEqual([[], []]);
  const compared = set.mock.calls.filter(([key]) => key.startsWith('comparison '));
  const paths = compared.map(([, judgements]) =>
    (judgements as Judgement[]).map(({ files }) => files[0].path),
  );
  expect(paths).toEqual([['x'], ['x']]);
});

it('finds that a branch which goes on after a squash merge would stop on what builds on it', async () => {
  const { ana, bo, world, origin } = await useLocalPair();
  await bo.session.edit(AUTH, changed({ 10: 'bo' }));
  await bo.session.shell('git switch -qc old && git commit -qam Old && git push -q origin old');
  squashMerge(outsider(world, origin), 'old');
  await bo.session.shell('git fetch -q');
  await bo.session.edit('README.md', 'more\n');
  await ana.session.shell('git pull -q');
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  await settle(ana, bo);
  const findings = [{ path: AUTH, reason: 'already-landed' }];
  expect(await check(bo)).toMatchObject({ ok: false, findings });
  expect(await check(ana)).toMatchObject({ ok: true, findings });
  expect(await ana.session.prompt()).toBe('');
});

it('finds a rename that merges with each alone, and not with both in turn', async () => {
  const { first, second, world, origin } = await useLocalWorktrees({ 'a.txt': changed({}) });
  const server = outsider(world, origin);
  const land = (lines: Record<number, string>) => {
    server.write('z.txt', changed(lines));
    server.commit();
    server.git('push', '-q');
  };
  second.repo.git('mv', 'a.txt', 'z.txt');
  second.repo.write('other.txt', 'unlanded\n');
  second.repo.commit();
  server.git('mv', 'a.txt', 'z.txt');
  land({});
  first.repo.git('pull', '-q');
  first.repo.git('switch', '-q', '-c', 'first');
  first.repo.write('a.txt', changed({}));
  first.repo.commit();
  land({ 50: 'later' });
  first.repo.git('fetch', '-q');

  expect((await check(second)).ok).toBe(false);
  first.repo.git('merge', '--no-edit', 'origin/main');
  expect(() => first.repo.git('merge', '--no-edit', 'second')).toThrow();
});

it('compares two branches of others that meet only in a file which one of them has landed', async () => {
  const { ana, repo, server, land } = await useBranchAndMain();
  push(server, 'old', { [AUTH]: changed({ 10: 'landed' }), 'rest.txt': 'unlanded\n' });
  server.git('switch', '-q', 'main');
  land(() => server.write(AUTH, changed({ 10: 'landed' })));
  push(server, 'new', { [AUTH]: changed({ 10: 'later' }) });
  repo.git('fetch', '-q');
  expect(() => server.git('merge', '--no-edit', 'old')).toThrow();
  const { forecast, uncompared } = await ana.machine.status(repo);
  expect([...forecast, ...uncompared]).toMatchObject([{ path: AUTH, reason: 'already-landed' }]);
});

it('names no file that git moves out of the way of a directory, and then deletes', async () => {
  const files = { 'a/tool': changed({}), 'b/gone': 'gone\n', 'c/moved': 'moved\n' };
  const { ana, repo, server, land } = await useBranchAndMain(files);
  repo.git('rm', '-q', 'a/tool', 'b/gone');
  repo.write('a/tool/main', 'new\n');
  repo.commit();
  server.git('mv', 'c/moved', 'c/renamed');
  land(() => server.write('b/gone', 'edited\n'));
  const { stdout } = repo.tryGit(
    'merge-tree',
    '--write-tree',
    '--name-only',
    'HEAD',
    'origin/main',
  );
  const [, ...unmerged] = stdout.split('\n\n')[0].split('\n');
  await ana.session.edit('b/new', 'new\n');
  expect((await check(ana)).findings.map(({ path }) => path)).toEqual(unmerged);
});

it('finds a conflict with a committed deletion, which a file on the disk makes a rename', async () => {
  const { ana, repo, land } = await useBranchAndMain();
  repo.git('rm', '-q', AUTH);
  repo.commit();
  await ana.session.edit('moved.ts', changed({}));
  land((main) => main.write(AUTH, changed({ 10: 'main' })));
  expect(repo.tryGit('merge-tree', '--write-tree', 'HEAD', 'origin/main').code).toBe(1);
  expect((await check(ana)).findings).toMatchObject([{ path: AUTH, kind: 'conflict' }]);
});

it("follows a directory's staged move, whose files the disk no longer has", async () => {
  const { ana, repo, land } = await useBranchAndMain({ 'old/a.txt': changed({}), kept: '' });
  await ana.session.shell('git mv old new && rm -r new');
  land((main) => main.write('old/b.txt', 'main\n'));
  const staged = repo.git('commit-tree', '-p', 'HEAD', '-m', 'Move', repo.git('write-tree'));
  expect(repo.tryGit('merge-tree', '--write-tree', staged, 'origin/main').code).toBe(1);
  expect((await check(ana)).findings).toMatchObject([{ reason: 'directory-moved' }]);
});

it('has a gap where main has merged and reverted a commit that a teammate builds on', async () => {
  const { ana, bo } = await useLocalPair();
  await bo.session.shell('git switch -qc work');
  await bo.session.edit(AUTH, changed({ 10: 'first' }));
  await bo.session.shell('git commit -qam First && git push -q origin work');
  await bo.session.edit(AUTH, changed({ 10: 'second' }));
  await ana.session.shell(
    'git pull -q origin work && git revert --no-edit HEAD && git push -q && git fetch -q',
  );
  await settle(bo, ana);
  const { problems } = await ana.machine.status(ana.repo);
  expect(problems).toMatchObject([
    { message: expect.stringContaining('measured against another') },
  ]);
});

it('has a gap where main has merged a commit that a teammate has undone on their disk', async () => {
  const { ana, bo } = await useLocalPair();
  await bo.session.shell('git switch -qc work');
  await bo.session.edit(AUTH, changed({ 10: 'first' }));
  await bo.session.shell('git commit -qam First && git push -q origin work');
  await bo.session.edit(AUTH, changed({}));
  await ana.session.shell('git pull -q origin work && git push -q && git fetch -q');
  await ana.session.shell('git switch -qc next');
  await ana.session.edit(AUTH, changed({ 10: 'next' }));
  await settle(bo, ana);
  const { problems } = await ana.machine.status(ana.repo);
  expect(problems).toMatchObject([
    { message: expect.stringContaining('measured against another') },
  ]);
});

it.each([false, true])(
  'a rename that main has too stops after a rewrite under the old name (newer base: %s)',
  async (isNewer) => {
    const { ana, repo, server, land } = await useBranchAndMain({ 'a.txt': changed({}) });
    if (isNewer) land((main) => main.write('other.txt', 'other\n'));
    server.git('switch', '-qc', 'mover');
    server.git('mv', 'a.txt', 'b.txt');
    server.write('more.txt', 'more\n');
    server.commit();
    server.git('push', '-q', 'origin', 'mover');
    server.git('switch', '-q', 'main');
    land((main) => void main.git('mv', 'a.txt', 'b.txt'));
    await ana.session.edit('a.txt', 'other lines\n'.repeat(100));
    expect((await check(ana)).findings).toMatchObject([{ kind: 'conflict' }]);
    repo.commit();
    repo.git('merge', '-q', '--no-edit', 'origin/main');
    expect(repo.tryGit('merge-tree', '--write-tree', 'HEAD', 'origin/mover').code).toBe(1);
  },
);

it.each([
  ['this machine', 'other lines\n'.repeat(100)],
  ['a teammate', 'other lines\n'.repeat(100)],
  ['a teammate', '\0binary'],
])('a landed rename stops work of %s that rewrites the file', async (where, content) => {
  const { ana, bo, world, origin } = await useLocalPair();
  const repo = where === 'a teammate' ? bo.repo : ana.repo.worktree('second');
  const rewriter = { machine: where === 'a teammate' ? bo.machine : ana.machine, repo };
  await ana.session.shell(`git switch -qc mover && git mv ${AUTH} src/login.txt`);
  await ana.session.shell('git commit -qm Move && git push -q origin mover');
  squashMerge(outsider(world, origin), 'mover');
  await ana.session.shell('touch more && git add more && git commit -qm More && git fetch -q');
  repo.git('pull', '-q', 'origin', 'main');
  repo.write('src/login.txt', content);
  await settle(ana, rewriter, ana);
  expect((await check(rewriter)).findings).toMatchObject([{ reason: 'already-landed' }]);
  const { order } = await ana.machine.call('plan', { cwd: ana.repo.root });
  expect(order.map(({ clean }) => clean)).toEqual([true, false]);
  repo.commit();
  expect(repo.tryGit('merge-tree', '--write-tree', 'HEAD', 'origin/mover').code).toBe(1);
});

it('states that an ignored file is not compared, also where that is all that a teammate changes', async () => {
  const { ana } = await useLocalPair({ '.env.example': 'A=1\n' });
  ana.repo.write('.env.example', 'A=2\n');
  const { problems } = await check(ana);
  expect(problems).toMatchObject([{ message: expect.stringContaining('ignored files that git') }]);
});

it('says that an ignored file loses work, where git would merge it', async () => {
  const { ana, land } = await useBranchAndMain();
  await ana.session.edit('mine.txt', 'mine');
  await ana.session.shell('git add -A && git commit -qm Mine');
  land((main) => main.write('.env.example', 'A=1\n'));
  await ana.session.shell('git reset -q --soft origin/main && git commit -qm Squashed');
  const { ok, problems } = await check(ana);
  expect([ok, problems[0].message]).toEqual([false, expect.stringContaining('would lose work')]);
});

it('keeps a deletion against an edit, which only an older base makes a rename', async () => {
  const { ana, repo, server, land } = await useBranchAndMain();
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  land((main) => main.write('copy.txt', changed({})));
  server.git('switch', '-q', '-c', 'deletes');
  server.git('rm', '-q', AUTH);
  server.commit();
  server.git('push', '-q', 'origin', 'deletes');
  server.git('switch', '-q', 'main');
  land((main) => main.git('rm', '-q', 'copy.txt'));
  expect((await check(ana)).findings).toMatchObject([{ kind: 'conflict', branch: 'deletes' }]);

  repo.commit();
  expect(repo.tryGit('merge-tree', '--write-tree', 'HEAD', 'origin/deletes').code).toBe(0);
  repo.git('merge', '-q', '--no-edit', 'origin/main');
  expect(repo.tryGit('merge-tree', '--write-tree', 'HEAD', 'origin/deletes').code).toBe(1);
});

it('still finds two migration folders with one number after a rebase', async () => {
  const { ana, repo, land } = await useBranchAndMain({ 'db/0001_init/up.sql': 'init\n' });
  await ana.session.edit('db/0002_mine/up.sql', 'mine\n');
  repo.commit();
  land((main) => main.write('db/0002_main/up.sql', 'main\n'));
  const clash = [{ kind: 'same-number', otherPath: 'db/0002_main/up.sql' }];
  expect((await check(ana)).findings).toMatchObject(clash);
  await ana.session.shell('git rebase origin/main');
  expect((await check(ana)).findings).toMatchObject(clash);
  await ana.session.shell('git mv db/0002_mine db/0003_mine && git commit -qm Renumber');
  expect((await check(ana)).findings).toEqual([]);
});

it.each(['this machine', 'a teammate'])(
  'finds a new file of %s below a moved directory, once main adds to that directory',
  async (where) => {
    const { ana, bo, world, origin } = await useLocalPair(FILES);
    const repo = where === 'a teammate' ? bo.repo : ana.repo.worktree('second');
    const adder = { machine: where === 'a teammate' ? bo.machine : ana.machine, repo };
    await ana.session.shell('git switch -qc mover && git mv old lib && git commit -qm Move');
    await ana.session.shell('git push -q origin mover');
    repo.write('old/below/new.txt', 'new\n');
    repo.commit();
    await settle(ana, adder, ana);
    expect((await check(adder)).findings).toEqual([]);

    const server = outsider(world, origin);
    addToDirectory(server);
    server.commit();
    server.git('push', '-q');
    for (const one of [ana.repo, repo]) one.git('fetch', '-q');
    await settle(ana, adder, ana);
    expect((await check(adder)).findings).toMatchObject([{ reason: 'directory-moved' }]);
    repo.git('merge', '-q', '--no-edit', 'origin/main');
    const { stdout } = repo.tryGit('merge-tree', '--write-tree', 'HEAD', 'origin/mover');
    expect(stdout).toContain('CONFLICT (file location): old/below/new.txt');
  },
);

it('finds a new file in a directory that a teammate moves with their own copy of it', async () => {
  const { ana, bo } = await useLocalPair(FILES);
  for (const [name, { repo }] of Object.entries({ ana, bo })) {
    repo.git('switch', '-qc', name);
    addToDirectory(repo);
    repo.commit(name);
  }
  moveDirectory(bo.repo);
  await settle(bo, ana);
  expect((await check(ana)).findings).toContainEqual(
    expect.objectContaining({ reason: 'directory-moved' }),
  );
  bo.repo.commit();
  ana.repo.git('fetch', '-q', bo.repo.root, 'bo');
  expect(ana.repo.tryGit('merge-tree', '--write-tree', 'HEAD', 'FETCH_HEAD').code).toBe(1);
});

it('finds a deletion of a file whose new mode a branch has, and main too', async () => {
  const { ana, bo, world, origin } = await useLocalPair();
  await ana.session.shell(
    `git switch -qc behind && chmod +x ${AUTH} && git commit -qam Mode && touch unlanded`,
  );
  const server = outsider(world, origin);
  chmodSync(server.path(AUTH), 0o755);
  server.commit('Picked');
  server.git('push', '-q');
  ana.repo.git('fetch', '-q');
  await bo.session.shell(`git pull -q && git rm -q ${AUTH} && git commit -qm Delete`);
  await settle(ana, bo, ana);
  expect((await check(ana)).findings).toMatchObject([{ kind: 'conflict', path: AUTH }]);
  expect((await check(bo)).findings).toMatchObject([{ reason: 'already-landed' }]);
  bo.repo.git('fetch', '-q', ana.repo.root, 'behind');
  expect(bo.repo.tryGit('merge-tree', '--write-tree', 'HEAD', 'FETCH_HEAD').code).toBe(1);
});

it('finds a deletion of a file whose new mode a branch has, after main has reverted that', async () => {
  const { ana, bo, world, origin } = await useLocalPair();
  await ana.session.shell(`git switch -qc mode && chmod +x ${AUTH} && git commit -qam Mode`);
  ana.repo.git('push', '-q', 'origin', 'mode');
  const server = outsider(world, origin);
  chmodSync(server.path(AUTH), 0o755);
  server.commit('Picked');
  server.git('revert', '--no-edit', 'HEAD');
  server.git('push', '-q');
  await bo.session.shell(`git fetch -q && git rm -q ${AUTH} && git commit -qm Delete`);
  await settle(ana, bo, ana);
  expect((await check(bo)).findings).toMatchObject([{ kind: 'conflict', path: AUTH }]);
  expect(bo.repo.tryGit('merge-tree', '--write-tree', 'HEAD', 'origin/mode').code).toBe(1);
});

it('finds a new file in a directory whose move a teammate has committed, and undone on the disk', async () => {
  const { ana, bo } = await useLocalPair(FILES);
  addToDirectory(ana.repo);
  ana.repo.commit();
  bo.repo.git('switch', '-qc', 'move');
  moveDirectory(bo.repo);
  bo.repo.commit();
  bo.repo.git('mv', 'lib', 'old');
  bo.repo.write('old/b.txt', numberedLines(31));
  await settle(bo, ana);
  expect((await check(ana)).findings).toMatchObject([{ reason: 'directory-moved' }]);
  ana.repo.git('fetch', '-q', bo.repo.root, 'move');
  expect(ana.repo.tryGit('merge-tree', '--write-tree', 'HEAD', 'FETCH_HEAD').code).toBe(1);
});

it('finds a conflict between a branch and one that it has merged, which arises once that lands', async () => {
  const { ana, repo, server, land } = await useBranchAndMain();
  push(server, 'lower', { [AUTH]: changed({ 10: 'lower' }) });
  server.git('switch', '-q', 'main');
  land((main) => main.write(AUTH, changed({ 10: 'main' })));
  await ana.session.shell(
    'git merge -q origin/main && git merge -q -X ours --no-edit origin/lower',
  );
  await ana.session.shell('echo more >more.txt && git add -A && git commit -qm More');
  land((main) => main.write(AUTH, changed({})));
  expect((await check(ana)).findings).toMatchObject([{ kind: 'conflict', branch: 'lower' }]);
  server.git('merge', '-q', '--no-edit', 'lower');
  server.git('push', '-q');
  repo.git('fetch', '-q');
  expect(repo.tryGit('merge-tree', '--write-tree', 'HEAD', 'origin/main').code).toBe(1);
});

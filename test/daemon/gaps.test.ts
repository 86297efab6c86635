/** What Runi cannot read is a gap on every surface, and what it knew before stands. */

import { existsSync, readdirSync, renameSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { homeOf } from '../../shared/node/home.js';
import { checkVerdict, seesEverything } from '../../shared/status-words.js';
import { tryIn } from '../support/actions.js';
import { answersOf, useBranchAndMain, useFaultyGit } from '../support/answers.js';
import { Checkout } from '../support/checkout.js';
import { AUTH, changed, check, hears, push } from '../support/forecast.js';
import { settle, useLocalPair, useLocalWorktrees } from '../support/in-process.js';
import { numberedLines } from '../support/world.js';

async function useToldConflict() {
  const scene = await useLocalWorktrees();
  const { first, second } = scene;
  await first.session.edit(AUTH, changed({ 10: 'first' }));
  await second.session.edit(AUTH, changed({ 10: 'second' }));
  expect(await hears(first)).toContain('CONFLICT');
  return scene;
}

it('a shallow clone of one branch has a gap that its fix closes, and blinds no other clone', async () => {
  const { ana, repo, server, origin, land } = await useBranchAndMain();
  push(server, 'feature', { [AUTH]: changed({ 10: 'feature' }) });
  server.git('switch', '-q', 'main');
  land((main) => main.write(AUTH, changed({ 11: 'main' })));
  repo.git('merge', '-q', 'origin/main');
  await ana.session.edit(AUTH, changed({ 10: 'mine', 11: 'main' }));
  const { machine } = ana;
  const shallow = new Checkout(join(machine.home, 'ci'), machine.env);
  repo.git('clone', '-q', '--depth=1', '-b', 'feature', `file://${origin}`, shallow.root);
  const ci = { machine, repo: shallow, session: await machine.session(shallow) };

  const { allClearIn, check: blind, prompt } = await answersOf(ci);
  expect(allClearIn).toEqual([]);
  expect(prompt).toMatch(/^BLIND.*lacks the history/m);
  expect(await machine.call('check', { cwd: shallow.root, commit: true })).toMatchObject({
    ok: true,
    problems: blind.problems,
  });
  expect(await check(ana)).toMatchObject({
    problems: [],
    findings: [{ kind: 'conflict', branch: 'feature' }],
  });

  expect(await ci.session.shell(blind.problems[0].fix)).toMatchObject({ code: 0 });
  const seeing = await check(ci);
  expect(seeing.problems).toEqual([]);
  expect(seeing.findings).toContainEqual(
    expect.objectContaining({ kind: 'conflict', against: 'integration' }),
  );
});

it('a blobless clone has a gap in the file until git has fetched it', async () => {
  const { ana, repo, land } = await useBranchAndMain(
    { 'a.txt': changed({}) },
    '--filter=blob:none',
  );
  await ana.session.edit('a.txt', changed({ 10: 'mine' }));
  land((server) => server.write('a.txt', changed({ 10: 'main' })));
  const answers = await answersOf(ana);
  expect(answers.allClearIn).toEqual([]);
  expect(answers.check.problems).toMatchObject([{ paths: ['a.txt'] }]);
  repo.git('diff', 'HEAD...origin/main');
  expect(await check(ana)).toMatchObject({ problems: [], findings: [{ kind: 'conflict' }] });
});

it.each([
  ['needs a merge driver', changed({}), 'merge=own'],
  ['is too large to store', numberedLines(300_000), ''],
])('a file that %s is a gap, which can be accepted', async (_, text, attribute) => {
  const { ana, repo, land, world } = await useBranchAndMain({
    'a.txt': text,
    '.gitattributes': `a.txt ${attribute}\n`,
  });
  const ran = join(world.root, 'ran');
  repo.git('config', 'merge.own.driver', `touch ${ran}`);
  await ana.session.edit('a.txt', `mine\n${text}`);
  land((server) => server.write('a.txt', `main\n${text}`));
  const answers = await answersOf(ana);
  expect(answers.allClearIn).toEqual([]);
  expect(answers.problems).toContain('cannot be compared');
  await ana.machine.call('accept', { cwd: repo.root, path: 'a.txt' });
  expect(checkVerdict(await check(ana)).tone).toBe('unsure');
  expect(existsSync(ran)).toBe(false);
});

it('core.bare in the shared configuration is a gap, and no removal', async () => {
  const { first, second } = await useToldConflict();
  await second.session.prompt();
  first.repo.git('config', 'core.bare', 'true');
  for (const reader of [second, first]) {
    const { check, prompt } = await reader.machine.status(reader.repo).then(async () => ({
      check: await reader.machine.call('check', { cwd: reader.repo.root }),
      prompt: await reader.session.prompt(),
    }));
    expect(check.findings).toMatchObject([{ kind: 'conflict', asOf: expect.any(String) }]);
    expect(check.problems[0].message).toMatch(/cannot see "api".*work tree/);
    expect(prompt).toContain('BLIND');
    expect(prompt).not.toMatch(/CLEARED|VANISHED/);
  }
});

it.each([
  ['fails', '*status*'],
  ['is killed', '*status*'],
  ['fails', '*for-each-ref*'],
  ['fails', '*merge-base*'],
  ['is killed', '*diff-tree*'],
  ['fails', '*check-attr*'],
  ['fails', '*rev-list*'],
] as const)('git that %s in %s is a gap until it works again', async (how, when) => {
  const { ana, repo, land, world } = await useBranchAndMain({
    'a.txt': changed({}),
    'b.txt': changed({}),
  });
  await ana.session.edit('b.txt', changed({ 1: 'mine' }));
  await ana.session.shell('git commit -qam Mine');
  await check(ana);
  const git = useFaultyGit(world);
  git.misbehave(how, when);
  repo.write('a.txt', changed({ 10: 'mine' }));
  land((server) => server.write('a.txt', changed({ 10: 'main' })));
  const { allClearIn, problems } = await answersOf(ana);
  expect(allClearIn).toEqual([]);
  expect(problems).toMatch(/git .*failed/);
  git.heal();
  expect(await check(ana)).toMatchObject({ problems: [], findings: [{ kind: 'conflict' }] });
});

it("a git status that hangs is a gap that names git, a teammate's too, and other worktrees go on", async () => {
  const { ana, bo, world } = await useLocalPair();
  const side = ana.repo.worktree('side');
  await ana.machine.session(side);
  await bo.session.edit(AUTH, changed({ 10: 'bo' }));
  await settle(ana, bo);
  useFaultyGit(world).misbehave('hangs', `${side.root}*status*`);
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  const answer = await check(ana);
  expect(answer.problems[0].message).toBe(
    'Runi cannot see "api-side": git status does not answer there.',
  );
  expect(await ana.session.prompt()).toMatch(/CONFLICT.*BLIND/s);
  expect((await check(bo)).problems[0].message).toContain("cannot read a worktree of ana's");
});

it('a worktree that git keeps locked is a gap until it has been read, and is not tried as it was', async () => {
  const { ana, repo, land } = await useBranchAndMain();
  land((server) => server.write(AUTH, changed({ 10: 'main' })));
  expect(await check(ana)).toMatchObject({ ok: true });
  repo.write('.git/index.lock', '');
  repo.write(AUTH, changed({ 10: 'mine' }));
  const [answer, trial] = await Promise.all([
    check(ana),
    tryIn(ana, { run: 'true' }).catch(String),
  ]);
  expect(answer).toMatchObject({ ok: false, findings: [] });
  expect([answer.problems[0].message, trial]).toEqual([
    expect.stringContaining('git is busy in'),
    expect.stringContaining('git is busy in'),
  ]);
  rmSync(repo.path('.git/index.lock'));
  expect(await check(ana)).toMatchObject({ problems: [], findings: [{ kind: 'conflict' }] });
});

describe('the parser', () => {
  const FILES = {
    'lib.ts': 'export function f() {}\nexport function g() {}\n',
    'use.ts': 'export const a = 1;\n',
  };
  const CALLER = "import { f } from './lib';\nexport const a = f();\n";

  it.each([
    ['rejects', 'export function g() {}\nexport function h( {\n'],
    ['skips', `export const g = '${'too long'.repeat(40_000)}';\n`],
  ])('%s a file that the other side uses, which is a gap until it is accepted', async (_, text) => {
    const { ana, repo, land } = await useBranchAndMain(FILES);
    await ana.session.edit('use.ts', CALLER);
    land((server) => server.write('lib.ts', text));
    await check(ana);
    const answers = await answersOf(ana);
    expect(answers.allClearIn).toEqual([]);
    expect(answers.check.problems).toMatchObject([{ paths: ['lib.ts'] }]);
    await ana.machine.call('accept', { cwd: repo.root });
    expect((await check(ana)).ok).toBe(true);
  });

  it('rejects a file that nobody else uses, which hides nothing', async () => {
    const { ana, land } = await useBranchAndMain(FILES);
    await ana.session.edit('use.ts', CALLER);
    land((server) => server.write('other.ts', 'export const b = 1;\nexport function h( {\n'));
    expect(await check(ana)).toMatchObject({ ok: true, problems: [] });
  });

  it('is busy: lines do not wait for it, and no step is clean before it is done', async () => {
    const { ana, repo, server, world } = await useBranchAndMain(FILES);
    await ana.session.edit('use.ts', CALLER);
    await check(ana);
    const git = useFaultyGit(world);
    git.misbehave('hangs', '*--batch');
    push(server, 'remove', { 'lib.ts': 'export function g() {}\n' });
    repo.git('fetch', '-q');
    const busy = await ana.machine.call('plan', { cwd: repo.root, cached: true });
    expect(busy.order.map(({ clean }) => clean)).toContain(false);
    expect(busy.order.at(-1)).toMatchObject({ unknown: true, conflicts: [] });
    expect(busy.problems[0].message).toContain('still parsing');
    git.heal();
    expect((await check(ana)).findings).toMatchObject([{ kind: 'breaks', branch: 'remove' }]);
  });
});

it('has no clean step while branches are still being read', async () => {
  const { ana, repo, server, world } = await useBranchAndMain({ 'a.txt': changed({}) });
  for (const name of ['one', 'two']) push(server, name, { 'a.txt': changed({ 10: name }) });
  const git = useFaultyGit(world);
  git.misbehave('hangs', '*--patch*');
  repo.git('fetch', '-q');
  const early = await ana.machine.call('plan', { cwd: repo.root, wait: 500 });
  expect(early.order.filter(({ clean }) => clean)).toEqual([]);
  expect(early.reading).toBeGreaterThan(0);
  expect(seesEverything(early)).toBe(false);
  git.heal();
  const { order, problems } = await ana.machine.call('plan', { cwd: repo.root });
  expect(problems).toEqual([]);
  expect(order.map(({ clean }) => clean)).toEqual([true, false]);
});

it("finds a branch that was left again after the worktree's state file is cut short", async () => {
  const { machine, first, second } = await useToldConflict();
  await second.session.shell('git commit -qam Second && git switch -q --detach main');
  await check(first);
  const folder = join(homeOf(machine.home).state, 'worktrees');
  await machine.restart({
    meanwhile: () => {
      for (const name of readdirSync(folder)) truncateSync(join(folder, name), 20);
    },
  });
  expect((await check(first)).findings).toMatchObject([{ kind: 'conflict', branch: 'second' }]);
});

describe('one finding has one life', () => {
  it('is taken back when its lines come apart, and told again when they meet', async () => {
    const { first, second } = await useToldConflict();
    await second.session.edit(AUTH, changed({ 90: 'second' }));
    expect(await hears(first)).toMatch(/^CLEARED "src\/auth.ts": it no longer collides/m);
    expect(await hears(first)).toBe('');
    await second.session.edit(AUTH, changed({ 10: 'second' }));
    expect(await hears(first)).toContain('CONFLICT');
  });

  it.each([
    ['a stash and its pop', ['git stash -q', 'git stash pop -q']],
    [
      'a commit and the removal of the worktree',
      ['git commit -qam Second', 'git worktree remove .'],
    ],
  ])('outlasts %s, in the report and as accepted', async (_, commands) => {
    const { machine, first, second } = await useToldConflict();
    const cwd = first.repo.root;
    await machine.call('accept', { cwd, path: AUTH });
    for (const command of commands) {
      expect(await second.session.shell(command)).toMatchObject({ code: 0 });
      await machine.call('report', { cwd });
    }
    await expect
      .poll(() => check(first))
      .toMatchObject({ ok: true, findings: [{ kind: 'conflict', accepted: true }] });
    expect(await machine.call('report', { cwd })).toMatchObject({ found: 1, open: 1, gone: 0 });
  });
});

it('a git that hangs on what worktrees share is a gap in each of them', async () => {
  const { first, second, world } = await useLocalWorktrees();
  await check(first);
  const git = useFaultyGit(world);
  git.misbehave('hangs', '*for-each-ref*');
  first.repo.git('branch', 'another');
  for (const answer of await Promise.all([check(first), check(second)])) {
    expect(answer.ok).toBe(false);
    expect(answer.problems[0].message).toContain('git for-each-ref does not answer');
  }
  git.heal();
  await expect.poll(async () => (await check(second)).ok).toBe(true);
});

it('ends no finding with a worktree that has not been read since the daemon started', async () => {
  const { machine, first, second, world } = await useToldConflict();
  await machine.call('accept', { cwd: first.repo.root, path: AUTH });
  const git = useFaultyGit(world);
  await machine.restart({ meanwhile: () => git.misbehave('fails', `${second.repo.root}*status*`) });
  await machine.status(first.repo);
  expect(await first.session.prompt()).not.toContain('CLEARED');
  git.heal();
  expect(await check(first)).toMatchObject({ ok: true, findings: [{ accepted: true }] });
});

it("states a teammate's pause in place of an all-clear, and fails no check for it", async () => {
  const { ana, bo } = await useLocalPair();
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  await bo.session.edit(AUTH, changed({ 10: 'bo' }));
  await bo.machine.call('pause', { paused: true });
  await expect
    .poll(async () => (await check(ana)).problems)
    .toMatchObject([{ message: expect.stringContaining('paused on a machine of bo') }]);
  expect(checkVerdict(await check(ana)).tone).toBe('unsure');
  await bo.machine.call('pause', { paused: false });
  await expect.poll(() => check(ana)).toMatchObject({ ok: false, problems: [] });
});

it("gives no all-clear for an ignored file that git tracks while a teammate's work is unpushed", async () => {
  const { ana, bo } = await useLocalPair({ [AUTH]: changed({}), '.env.example': 'A=1\n' });
  await bo.session.edit(AUTH, changed({ 10: 'bo' }));
  await ana.session.edit('.env', 'A=2\n');
  await settle(ana, bo);
  expect(checkVerdict(await check(ana)).tone).toBe('clear');
  await ana.session.edit('.env.example', 'A=2\n');
  const answer = await check(ana);
  expect([answer.ok, checkVerdict(answer).tone]).toEqual([true, 'unsure']);
  expect(JSON.stringify(answer)).not.toContain('.env');
});

describe('a file that a teammate ignores and has pushed', () => {
  async function usePushed(path: string) {
    const { ana, bo } = await useLocalPair({ [AUTH]: changed({}), [path]: 'A=1\n' });
    bo.repo.write('../.runi/ignore', 'private.txt\n');
    await bo.session.shell(`git switch -qc theirs && echo A=3 >${path} && git commit -qam Theirs`);
    bo.repo.git('push', '-qu', 'origin', 'theirs');
    await ana.session.shell('git fetch -q && git switch -qc mine');
    await ana.session.edit(path, 'A=2\n');
    await settle(ana, bo);
    return { ana, bo };
  }

  it('is compared, and named if only they ignore it', async () => {
    const { ana } = await usePushed('private.txt');
    const findings = [{ kind: 'conflict', path: 'private.txt', member: 'bo' }];
    expect(await check(ana)).toMatchObject({ ok: false, findings });
  });

  it('is counted if both do, also after later commits of theirs', async () => {
    const { ana, bo } = await usePushed('.env.example');
    expect(await check(ana)).toMatchObject({ ok: false, hidden: 1 });
    await bo.session.shell(`echo more >>${AUTH} && git commit -qam More`);
    await settle(ana, bo);
    const answer = await check(ana);
    const plan = await ana.machine.call('plan', { cwd: ana.repo.root });
    expect(answer).toMatchObject({ ok: false, hidden: 1 });
    expect(plan.order.map(({ clean }) => clean)).toEqual([true, false]);
    expect(JSON.stringify([answer, plan, await hears(ana)])).not.toContain('.env');
  });
});

it('a plan calls no step clean while the relay is out of reach', async () => {
  const { ana, bo, relay } = await useLocalPair();
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  await settle(ana, bo);
  const steps = async () => (await ana.machine.call('plan', { cwd: ana.repo.root })).order;
  expect(await steps()).toMatchObject([{ clean: true }]);
  await relay.stop();
  await expect.poll(steps).toMatchObject([{ clean: false, unknown: true }]);
});

it.each([
  ['--single-branch', undefined],
  ['--depth=1', undefined],
  ['--single-branch', '+refs/pull/*/head:refs/remotes/origin/pr/*'],
  ['--no-single-branch', '^refs/heads/their*'],
  ['--filter=tree:0', undefined],
])(
  'a clone made with %s and the refspec %s is a gap until it has the pushed branches',
  async (flag, refspec) => {
    const { ana, repo, server } = await useBranchAndMain(undefined, flag);
    if (refspec) repo.git('config', '--add', 'remote.origin.fetch', refspec);
    push(server, 'theirs', { [AUTH]: changed({ 10: 'theirs' }) });
    await ana.session.edit(AUTH, changed({ 10: 'ana' }));
    repo.git('fetch', '-q', '--all');
    const { ok, findings, problems } = await check(ana);
    expect([ok, findings]).toEqual([false, []]);
    await ana.session.shell(problems[0].fix.replace(/^If .*?: /, ''));
    expect((await check(ana)).findings).toMatchObject([{ branch: 'theirs' }]);
  },
);

it('a single-branch clone passes a check against its target', async () => {
  const { ana, repo } = await useBranchAndMain(undefined, '--single-branch');
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  expect((await ana.machine.call('check', { cwd: repo.root, against: 'target' })).ok).toBe(true);
});

it('the worktrees of a clone that was moved are a gap until git can read them', async () => {
  const { machine, first, second } = await useLocalWorktrees();
  await first.session.edit(AUTH, changed({ 10: 'first' }));
  await second.session.edit(AUTH, changed({ 10: 'second' }));
  const moved = new Checkout(`${first.repo.root}-moved`, first.repo.env);
  renameSync(first.repo.root, moved.root);
  const checkMoved = () => machine.call('check', { cwd: moved.root });
  const problems = [{ fix: expect.stringContaining('git worktree repair') }];
  expect(await checkMoved()).toMatchObject({ ok: false, problems });
  moved.git('worktree', 'repair');
  expect(await checkMoved()).toMatchObject({ findings: [{ kind: 'conflict' }], problems: [] });
});

/** Which branches are work, and what each is compared with. */

import { describe, expect, it } from 'vitest';
import { checkRepository } from '../../cli/doctor/repository.js';
import { renderPlan } from '../../cli/render/plan.js';
import { inspect } from '../../daemon/inspect.js';
import { homeOf } from '../../shared/node/home.js';
import { useBranchAndMain } from '../support/answers.js';
import type { Checkout } from '../support/checkout.js';
import { AUTH, changed, check, hears, outsider, push } from '../support/forecast.js';
import { settle, useLocalPair, useLocalWorktrees } from '../support/in-process.js';

const RELEASE = 'release/4.11';

/** Main changes line 10 after the release was cut. */
function cutRelease(server: Checkout, { withCommit = true } = {}): void {
  server.git('switch', '-q', '-c', RELEASE);
  if (withCommit) {
    server.write('VERSION', '4.11\n');
    server.commit();
  }
  server.git('push', '-q', 'origin', RELEASE);
  server.git('switch', '-q', 'main');
  server.write(AUTH, changed({ 10: 'main' }));
  server.commit();
  server.git('push', '-q');
}

function pushBackport(server: Checkout, branch: string, line: Record<number, string>): void {
  server.git('switch', '-q', '-c', branch, RELEASE);
  server.write(AUTH, changed(line));
  server.commit();
  server.git('push', '-q', 'origin', branch);
}

describe('a release branch', () => {
  it('is not the target of a branch that follows main and merges it, and is after a rebase', async () => {
    const { ana, repo, server, land } = await useBranchAndMain();
    const targetOfMine = async () =>
      (await ana.machine.call('plan', { cwd: repo.root })).order[0].target;
    await ana.session.edit(AUTH, changed({ 90: 'mine' }));
    repo.commit();
    repo.git('branch', '-qu', 'origin/main');
    cutRelease(server);
    land((main) => main.write('later.txt', 'later'));
    repo.git('merge', '-q', '--no-edit', `origin/${RELEASE}`);
    expect(await targetOfMine()).toBe('main');
    repo.git('rebase', '-q', `origin/${RELEASE}`);
    expect(await targetOfMine()).toBe(RELEASE);
  });
  it.each([
    ['by a merge', true],
    ['by a fast-forward', false],
  ])('is not the target of a branch from main that it takes in %s', async (_, withCommit) => {
    const { ana, repo, server } = await useBranchAndMain();
    cutRelease(server, { withCommit });
    await ana.session.edit(AUTH, changed({ 10: 'mine' }));
    await ana.session.shell('git commit -qam Mine && git push -q origin mine');
    server.git('fetch', '-q');
    server.git('switch', '-q', RELEASE);
    server.git('merge', '-q', '--no-edit', 'origin/mine');
    server.git('push', '-q', 'origin', RELEASE);
    repo.git('fetch', '-q');
    const withMain = { ok: false, findings: [{ kind: 'conflict', branch: 'main' }] };
    expect(await check(ana)).toMatchObject(withMain);
    await ana.session.edit('more.txt', 'more');
    await ana.session.shell('git add -A && git commit -qm More && git branch -qu origin/main');
    expect(await check(ana)).toMatchObject(withMain);
    await ana.session.shell('git switch -qc upper && git commit -qm Upper --allow-empty');
    expect(await check(ana)).toMatchObject(withMain);
  });

  it('is where a branch from main has landed that was rebased onto it', async () => {
    const { ana, repo, server } = await useBranchAndMain();
    cutRelease(server);
    await ana.session.edit(AUTH, changed({ 10: 'mine' }));
    await ana.session.shell(
      `git commit -qam Mine && git fetch -q && git rebase -q origin/${RELEASE}`,
    );
    repo.git('push', '-q', 'origin', `mine:${RELEASE}`);
    expect(await check(ana)).toMatchObject({ ok: true, findings: [] });
  });

  it('is the target of a backport, which meets only other backports', async () => {
    const { ana, repo, server } = await useBranchAndMain();
    cutRelease(server);
    push(server, 'feature', { [AUTH]: changed({ 10: 'feature' }) });
    repo.git('fetch', '-q');
    await ana.session.shell(`git switch --no-track -c fix origin/${RELEASE}`);
    await ana.session.edit(AUTH, changed({ 10: 'fix' }));
    expect(await check(ana)).toMatchObject({ ok: true, findings: [], problems: [] });
    expect(await hears(ana)).toBe('');

    pushBackport(server, 'other-fix', { 10: 'other' });
    repo.git('fetch', '-q');
    expect((await check(ana)).findings).toMatchObject([{ kind: 'conflict', branch: 'other-fix' }]);
    const plan = await ana.machine.call('plan', { cwd: repo.root });
    expect(plan.order.map(({ target, branch, clean }) => [target, branch, clean])).toEqual([
      ['main', 'feature', true],
      [RELEASE, 'other-fix', true],
      [RELEASE, 'fix', false],
    ]);
    expect(renderPlan(plan).join('\n')).toContain(`Free to merge into ${RELEASE}`);
  });

  it.each([
    ['it was started from', ['switch', '-q', '-c', 'fix', `origin/${RELEASE}`], RELEASE],
    ['it names', ['switch', '-q', '-c', 'backport-4.11', 'origin/main~'], RELEASE],
    ['nothing points to it', ['switch', '-q', '-c', 'fix', 'origin/main~'], 'main'],
  ])('with no commit of its own, where %s', async (_, start, target) => {
    const { ana, repo, server } = await useBranchAndMain();
    cutRelease(server, { withCommit: false });
    repo.git('fetch', '-q');
    repo.git(...start);
    await ana.session.edit(AUTH, changed({ 10: 'fix' }));
    expect((await check(ana)).ok).toBe(target === RELEASE);
    expect((await ana.machine.call('plan', { cwd: repo.root })).order).toMatchObject([{ target }]);
  });

  it('is the target of a worktree that was added from it, and is never guessed in CI', async () => {
    const { ana, repo, server } = await useBranchAndMain();
    cutRelease(server, { withCommit: false });
    repo.git('fetch', '-q');
    repo.git('switch', '-q', RELEASE);
    const added = repo.worktree('added');
    added.write(AUTH, changed({ 10: 'fix' }));
    expect((await check({ ...ana, repo: added })).ok).toBe(true);

    repo.git('switch', '-qc', 'fix', 'origin/main~');
    repo.write('other.txt', 'fix');
    const inCi = () => ana.machine.call('check', { cwd: repo.root, against: 'target' });
    expect(await inCi()).toMatchObject({
      ok: false,
      problems: [{ message: expect.stringContaining('a guess') }],
    });
    expect((await ana.machine.call('plan', { cwd: repo.root })).problems).toMatchObject([
      { message: expect.stringContaining('a guess') },
    ]);
    repo.git('branch', '-qu', `origin/${RELEASE}`);
    expect(await inCi()).toMatchObject({ ok: true, problems: [] });
  });

  it('is no piece of work, and what lands on it meets its backports', async () => {
    const { ana, repo, server } = await useBranchAndMain();
    cutRelease(server);
    repo.git('fetch', '-q');
    repo.git('merge', '-q', 'origin/main');
    const backport = repo.worktree('fix');
    backport.git('reset', '-q', '--hard', `origin/${RELEASE}`);
    await ana.session.edit(AUTH, changed({ 10: 'main', 50: 'mine' }));
    backport.write(AUTH, changed({ 50: 'fix' }));
    server.git('switch', '-q', RELEASE);
    server.write(AUTH, changed({ 50: 'release' }));
    server.commit();
    server.git('push', '-q', 'origin', RELEASE);
    repo.git('fetch', '-q');
    expect(await check(ana)).toMatchObject({ ok: true, findings: [] });
    expect((await check({ ...ana, repo: backport })).findings).toMatchObject([
      { kind: 'conflict', against: 'integration', branch: RELEASE },
    ]);
  });

  it("is a teammate's target too", async () => {
    const { ana, bo, world, origin } = await useLocalPair();
    cutRelease(outsider(world, origin));
    bo.repo.git('fetch', '-q');
    bo.repo.git('switch', '-q', '-c', 'fix', `origin/${RELEASE}`);
    await bo.session.edit(AUTH, changed({ 10: 'bo' }));
    await settle(bo, ana);
    const { order } = await ana.machine.call('plan', { cwd: ana.repo.root });
    expect(order).toMatchObject([{ target: RELEASE, clean: false, unknown: true }]);

    ana.repo.git('pull', '-q');
    await ana.session.edit(AUTH, changed({ 10: 'ana' }));
    await settle(ana, bo);
    for (const one of [ana, bo]) expect(await check(one)).toMatchObject({ ok: true, findings: [] });
  });
});

it("a bot's branch is listed last, and neither warns nor blocks nor comes first", async () => {
  const { ana, repo, server } = await useBranchAndMain();
  push(server, 'dependabot/npm/left-pad', { [AUTH]: changed({ 10: 'bot' }) });
  push(server, 'feature', { [AUTH]: changed({ 90: 'feature' }) });
  repo.git('fetch', '-q');
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  expect(await hears(ana)).toBe('');
  expect(await check(ana)).toMatchObject({
    ok: true,
    findings: [{ branch: 'feature' }, { kind: 'conflict', bot: true, blocking: false }],
  });
  const { order } = await ana.machine.call('plan', { cwd: repo.root });
  expect(order.map(({ clean }) => clean)).toEqual([true, true, false]);
  expect(order[2]).toMatchObject({ bot: true, conflicts: [{ branch: 'mine' }] });
});

it("the merge queue's copy of a branch is skipped, and doctor says which branches are what", async () => {
  const { ana, repo, server } = await useBranchAndMain({ '.runi.json': '{ "bots": ["robot/*"] }' });
  const queued = 'gh-readonly-queue/main/pr-1';
  for (const branch of [queued, 'robot/one', RELEASE]) push(server, branch, { a: branch });
  repo.git('fetch', '-q');
  await ana.session.edit('a', 'mine');
  expect((await check(ana)).findings).toMatchObject([{ branch: 'robot/one', bot: true }]);
  const said = checkRepository(await inspect(homeOf(ana.machine.home), repo.root));
  expect(said.map(({ message }) => message)).toEqual(
    expect.arrayContaining([
      'The default integration branch is "main".',
      `Integration branches, for matching "release/*" by default: "${RELEASE}".`,
      `Bots' branches, for matching "robot/*" in .runi.json: "robot/one".`,
      `Skipped, for matching "gh-readonly-queue/**" by default: "${queued}".`,
    ]),
  );
});

it('says nothing of a muted branch when its session ends', async () => {
  const { machine, first, second } = await useLocalWorktrees();
  await second.session.edit(AUTH, changed({ 10: 'second' }));
  await first.session.edit(AUTH, changed({ 10: 'first' }));
  expect(await hears(first)).toContain('CONFLICT');
  await machine.call('mute', { cwd: first.repo.root, target: 'branch:second' });
  await second.session.end();
  expect(await hears(first)).toBe('');
});

it('mute takes a branch, and asks where a path has its name too', async () => {
  const { ana, repo, server } = await useBranchAndMain();
  push(server, 'topic/one', { [AUTH]: changed({ 10: 'theirs' }) });
  push(server, 'src', { a: 'a' });
  repo.git('fetch', '-q');
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  const cwd = repo.root;
  const mute = (target: string) => ana.machine.call('mute', { cwd, target });
  expect(await mute('topic/one')).toEqual({ patterns: [], sessions: [], branches: ['topic/one'] });
  expect((await check(ana)).findings).toMatchObject([{ muted: true }]);
  await ana.machine.call('unmute', { cwd, target: 'origin/topic/one' });
  expect((await check(ana)).findings[0].muted).toBeUndefined();

  await expect(mute('src')).rejects.toThrow('both a branch and a path');
  await mute('./src');
  expect(await mute('branch:src')).toMatchObject({ patterns: ['src'], branches: ['src'] });
});

it('check --against target fails only on the target, and lists the rest', async () => {
  const { ana, repo, server, land } = await useBranchAndMain();
  push(server, 'other', { [AUTH]: changed({ 10: 'other' }) });
  server.git('switch', '-q', 'main');
  repo.git('fetch', '-q');
  repo.write(AUTH, changed({ 10: 'mine' }));
  repo.commit();
  const inCi = () => ana.machine.runi(['check', '--against', 'target'], repo.root);
  expect((await check(ana)).ok).toBe(false);
  expect(await inCi()).toMatchObject({ code: 0, stdout: expect.stringContaining('other') });
  land((main) => main.write(AUTH, changed({ 10: 'main' })));
  expect((await inCi()).code).toBe(1);
});

it('a faulty .runi.json is a problem with its line, and no branch has rules of its own', async () => {
  const { ana, repo, server, land } = await useBranchAndMain();
  push(server, 'renovate/x', { [AUTH]: changed({ 10: 'bot' }) });
  push(server, 'other', { a: 'other' });
  server.git('switch', '-q', 'main');
  land((main) => main.write('.runi.json', '{\n  "bots": [],\n  "skips": []\n}'));
  repo.git('merge', '-q', 'origin/main');
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  expect(await check(ana)).toMatchObject({
    ok: true,
    problems: [{ message: expect.stringMatching(/\.runi\.json: line 3: .*skips/) }],
  });
  await ana.session.edit('.runi.json', '{ "skip": ["other"] }');
  await ana.session.edit('a', 'mine');
  repo.commit();
  expect((await check(ana)).ok).toBe(false);
});

it.each([
  ['true', 'this worktree'],
  ['cp %B %A', 'the integration branch'],
])('the driver `%s` drops the change of %s, which never clears', async (driver, loser) => {
  const { ana, repo, land } = await useBranchAndMain({
    a: changed({}),
    '.gitattributes': 'a merge=ours',
  });
  repo.git('config', 'merge.ours.driver', driver);
  await ana.session.edit('a', changed({ 10: 'mine' }));
  repo.commit();
  land((main) => main.write('a', changed({ 90: 'main' })));
  expect((await check(ana)).ok).toBe(false);
  expect(await hears(ana)).toContain(`would drop the change of ${loser}`);
  await ana.session.shell('git rebase origin/main');
  const after = await hears(ana);
  expect(after).toMatch(/STANDS "a"|UNDOES "a"/);
  expect(after).not.toContain('CLEARED');
});

it('main is the target of a hotfix where develop is the default branch', async () => {
  const { ana, repo, server, land } = await useBranchAndMain();
  push(server, 'develop', { 'unreleased.txt': 'feature' });
  server.git('switch', '-q', 'main');
  repo.git('fetch', '-q');
  repo.git('remote', 'set-head', 'origin', 'develop');
  repo.git('switch', '-q', '--no-track', '-c', 'urgent', 'origin/main');
  await ana.session.edit(AUTH, changed({ 10: 'hotfix' }));
  repo.commit();
  land((main) => main.write(AUTH, changed({ 10: 'main' })));
  expect(await ana.machine.call('check', { cwd: repo.root, against: 'target' })).toMatchObject({
    ok: false,
    findings: [{ kind: 'conflict', against: 'integration', branch: 'main' }],
  });
  const said = checkRepository(await inspect(homeOf(ana.machine.home), repo.root));
  expect(JSON.stringify(said)).toMatch(/Integration branches, as under git-flow.*main/);
});

it('under git-flow, fixes that stand on main are aimed at it, and a feature that merges it is not', async () => {
  const { ana, repo, server, land } = await useBranchAndMain();
  server.git('push', '-q', 'origin', 'main:develop');
  push(server, 'hotfix/1.0.1', { 'early.txt': 'fix' });
  server.git('switch', '-q', 'main');
  land((main) => main.write('landed.txt', 'fix'));
  push(server, 'urgent', { 'urgent.txt': 'fix' });
  server.git('switch', '-q', '--no-track', '-c', 'feature/has-main', 'origin/develop');
  server.write('feature.txt', 'feature');
  server.commit();
  server.git('merge', '-q', '--no-edit', 'main');
  server.git('push', '-q', 'origin', 'HEAD');
  repo.git('fetch', '-q');
  repo.git('remote', 'set-head', 'origin', 'develop');
  const { order } = await ana.machine.call('plan', { cwd: repo.root });
  expect(Object.fromEntries(order.map(({ branch, target }) => [branch, target]))).toEqual({
    'hotfix/1.0.1': 'main',
    urgent: 'main',
    'feature/has-main': 'develop',
  });
});

it('a branch started from develop, while that was equal to main, stays aimed at it when it merges main', async () => {
  const { ana, repo, server, land } = await useBranchAndMain();
  server.git('push', '-q', 'origin', 'main:develop');
  land((main) => main.write('landed.txt', 'fix'));
  repo.git('switch', '-q', '--no-track', '-c', 'feature', 'origin/develop');
  await ana.session.edit(AUTH, changed({ 10: 'feature' }));
  await ana.session.shell('git commit -qam Feature && git merge -q --no-edit origin/main');
  const { order } = await ana.machine.call('plan', { cwd: repo.root });
  expect(order).toMatchObject([{ branch: 'feature', target: 'develop' }]);
});

it("the side that is behind hears again when the other's own lines meet its own", async () => {
  const { ana, bo, world, origin } = await useLocalPair();
  await bo.session.edit(AUTH, changed({ 10: 'bo', 50: 'bo' }));
  const server = outsider(world, origin);
  push(server, 'main', { [AUTH]: changed({ 10: 'main' }) });
  ana.repo.git('pull', '-q');
  await ana.session.edit(AUTH, changed({ 10: 'main', 90: 'ana' }));
  await settle(ana, bo);
  await expect.poll(() => hears(bo)).toContain('should sync first');
  await ana.session.edit(AUTH, changed({ 10: 'main', 50: 'ana' }));
  await settle(ana, bo);
  expect(await hears(bo)).toContain('your lines 50');
});

it("a branch that conflicts only with main's lines stops nobody but those who follow it", async () => {
  const { ana, repo, server, land } = await useBranchAndMain();
  push(server, 'stale', { [AUTH]: changed({ 10: 'stale' }) });
  server.git('switch', '-q', 'main');
  land((main) => main.write(AUTH, changed({ 10: 'main' })));
  repo.git('merge', '-q', 'origin/main');
  await ana.session.edit(AUTH, changed({ 10: 'main', 90: 'mine' }));
  const listed = [{ kind: 'conflict', reason: 'rebase-first', branch: 'stale' }];
  expect(await check(ana)).toMatchObject({ ok: true, findings: listed });
  expect(await hears(ana)).toBe('');
  repo.git('branch', '-qu', 'origin/stale');
  expect(await check(ana)).toMatchObject({ ok: false, findings: listed });
});

it('a single-branch clone is told how to get the base that it names', async () => {
  const { ana, repo, server } = await useBranchAndMain(undefined, '--single-branch');
  cutRelease(server);
  const track = () => ana.machine.call('track', { cwd: repo.root, base: RELEASE });
  const { fix } = await track().catch((error) => error);
  await ana.session.shell(fix.replace(/^.*To get all: /, ''));
  expect((await track()).repository.base).toBe(RELEASE);
});

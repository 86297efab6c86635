/** Main has a copy on each remote and one in the clone, and they need not agree. */

import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { syncIn } from '../support/actions.js';
import { answersOf, useBranchAndMain } from '../support/answers.js';
import { AUTH, changed, check, hears, outsider, push } from '../support/forecast.js';
import { settle, useLocalPair, useLocalWorktrees, useLocalWorld } from '../support/in-process.js';

it("finds a conflict of the local main's unpushed commits, in a branch that builds on them", async () => {
  const { ana, repo, land } = await useBranchAndMain();
  repo.write(AUTH, changed({ 10: 'merged here' }));
  repo.commit();
  repo.git('branch', '-f', 'main');
  await ana.session.edit('other.txt', 'mine');
  land((main) => main.write(AUTH, changed({ 90: 'apart' })));
  expect(await check(ana)).toMatchObject({ ok: true, findings: [] });

  land((main) => main.write(AUTH, changed({ 10: 'landed' })));
  const answers = await answersOf(ana);
  expect(answers.check.findings).toMatchObject([{ path: AUTH, against: 'integration' }]);
  expect(answers.allClearIn).toEqual([]);
});

it('calls no edit vanished that the local main has, where that has diverged', async () => {
  const { ana, repo, server } = await useBranchAndMain();
  await ana.session.shell(`sed -i 10s/.*/mine/ ${AUTH} && git commit -qam Mine`);
  await settle(ana);
  push(server, 'main', { [AUTH]: changed({ 10: 'landed' }) });
  repo.git('fetch', '-q');
  await settle(ana);
  repo.git('branch', '-f', 'main');
  const { prompt, allClearIn } = await answersOf(ana);
  expect(prompt).not.toContain('VANISHED');
  expect(allClearIn).not.toContain('check');
});

it("asks which counts where a fork's main and its upstream's have diverged", async () => {
  const { world, origin, ana, repo, server, land } = await useBranchAndMain();
  const upstream = join(world.root, 'upstream.git');
  server.git('clone', '-q', '--bare', origin, upstream);
  repo.git('remote', 'add', '-f', 'upstream', upstream);
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  land((main) => main.write(AUTH, changed({ 10: 'fork' })));
  expect((await answersOf(ana)).prompt).toContain('CONFLICT');

  server.git('switch', '-q', '--detach', 'HEAD~');
  server.write('other.txt', 'upstream');
  server.commit();
  server.git('push', '-q', upstream, 'HEAD:main');
  repo.git('fetch', '-q', 'upstream');
  const { allClearIn, problems } = await answersOf(ana);
  expect(allClearIn).toEqual([]);
  expect(problems).toMatch(/runi track --base upstream\/main, or runi track --base origin\/main/);

  await ana.machine.call('track', { cwd: repo.root, base: 'origin/main' });
  expect(await check(ana)).toMatchObject({ problems: [], findings: [{ kind: 'conflict' }] });
});

it('has a gap after a second shallow fetch, whose tip has no history', async () => {
  const { ana, repo, server } = await useBranchAndMain(undefined, '--depth=1');
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  server.write(AUTH, changed({ 10: 'landed' }));
  server.commit();
  server.git('push', '-q');
  repo.git('fetch', '-q', '--depth=1', 'origin', 'main');
  const { allClearIn, problems } = await answersOf(ana);
  expect(allClearIn).toEqual([]);
  expect(problems).toContain('--unshallow');
});

it('has a gap once the remote has given main another name', async () => {
  const { origin, ana, repo, server } = await useBranchAndMain();
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  server.git('--git-dir', origin, 'branch', '-m', 'main', 'prod');
  repo.git('fetch', '-q', '--prune');
  const { allClearIn, problems } = await answersOf(ana);
  expect(allClearIn).toEqual([]);
  expect(problems).toContain('no longer has "main"');
});

/** `origin` is a stale fork, and the project's own main, on the remote `name`, conflicts with the session's work. */
async function useFork(name: string) {
  const scene = await useBranchAndMain();
  const { world, origin, ana, repo, server } = scene;
  const fork = join(world.root, 'fork.git');
  server.git('clone', '-q', '--bare', origin, fork);
  repo.git('remote', 'set-url', 'origin', fork);
  server.write(AUTH, changed({ 10: 'landed' }));
  server.commit();
  server.git('push', '-q');
  repo.git('remote', 'add', '-f', name, origin);
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  const inCi = () => ana.machine.call('check', { cwd: repo.root, against: 'target' });
  return { ...scene, fork, inCi };
}

const WITH_MAIN = { ok: false, findings: [{ against: 'integration' }] };

it('counts a remote of any name that the local main follows', async () => {
  const { repo, inCi } = await useFork('acme');
  repo.git('branch', '-qu', 'acme/main', 'main');
  expect(await inCi()).toMatchObject(WITH_MAIN);
});

it.each([
  ['pruned', false],
  ['kept', true],
])(
  "takes the upstream's main where the fork still has a master, and the upstream's is %s",
  async (_, isKept) => {
    const { repo, fork, inCi } = await useFork('upstream');
    repo.git('--git-dir', fork, 'branch', '-m', 'main', 'master');
    repo.git('fetch', '-q', '--prune', 'origin');
    repo.git('remote', 'set-head', 'origin', 'master');
    repo.git('remote', 'set-head', 'upstream', '-d');
    if (isKept) repo.git('update-ref', 'refs/remotes/upstream/master', 'origin/master');
    expect(await inCi()).toMatchObject(WITH_MAIN);
  },
);

it('has a gap until an upstream that was added has been fetched', async () => {
  const { origin, repo, inCi } = await useFork('upstream');
  repo.git('remote', 'remove', 'upstream');
  repo.git('remote', 'add', 'upstream', origin);
  expect(await inCi()).toMatchObject({ ok: false, findings: [] });
  repo.git('fetch', '-q', 'upstream');
  expect(await inCi()).toMatchObject({ ...WITH_MAIN, problems: [] });
});

it('has a gap once the upstream has given main another name, which the fork has kept', async () => {
  const { origin, ana, repo, inCi } = await useFork('upstream');
  repo.git('--git-dir', origin, 'branch', '-m', 'main', 'prod');
  repo.git('fetch', '-q', '--prune', 'upstream');
  repo.git('update-ref', '-d', '--no-deref', 'refs/remotes/upstream/HEAD');
  expect(await inCi()).toMatchObject({ ok: false });
  expect((await answersOf(ana)).problems).toContain('has no "upstream/main"');
  await ana.machine.call('track', { cwd: repo.root, base: 'upstream/prod' });
  expect(await inCi()).toMatchObject({ ...WITH_MAIN, problems: [] });
});

it('has a gap where the chosen base is a fork that is behind', async () => {
  const { ana, repo } = await useFork('upstream');
  await ana.machine.call('track', { cwd: repo.root, base: 'origin/main' });
  const { allClearIn, problems } = await answersOf(ana);
  expect(allClearIn).toEqual([]);
  expect(problems).toMatch(/lands in: runi track --base upstream\/main$/);
});

it('takes the branch that one follows for a target in CI', async () => {
  const { ana, repo, server } = await useBranchAndMain();
  push(server, 'dev', { [AUTH]: changed({ 10: 'dev' }) });
  repo.git('fetch', '-q');
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  const inCi = () => ana.machine.call('check', { cwd: repo.root, against: 'target' });
  expect((await inCi()).ok).toBe(true);
  repo.git('branch', '-qu', 'origin/dev');
  expect((await inCi()).ok).toBe(false);
});

it.each([
  ['rewound', false],
  ['rewritten', true],
])('brings back no commit unasked once main is %s', async (_, hasNewCommit) => {
  const { ana, repo, server, land } = await useBranchAndMain();
  land((main) => main.write('leaked.txt', 'leaked'));
  repo.git('branch', '-f', 'main', 'origin/main');
  server.git('reset', '-q', '--hard', 'HEAD~');
  if (hasNewCommit) server.git('commit', '-q', '--allow-empty', '-m', 'New');
  server.git('push', '-qf');
  repo.git('fetch', '-q');
  const hasLeak = () => repo.git('ls-tree', '--name-only', 'HEAD').includes('leaked.txt');
  await syncIn(ana);
  expect(hasLeak()).toBe(false);

  repo.git('switch', '-q', 'main');
  expect(await syncIn(ana)).toMatchObject({
    result: 'refused',
    cause: { message: expect.stringContaining('force-push') },
  });
  await syncIn(ana, { how: 'rebase' });
  expect(repo.git('rev-parse', 'HEAD')).toBe(repo.git('rev-parse', 'origin/main'));
});

/** Main has had a commit with a leak and a line of `AUTH`, and `undo` takes it off by a force-push. */
async function useLeak(hasNewCommit: boolean) {
  const scene = await useBranchAndMain();
  const { server, repo } = scene;
  server.write('leaked.txt', 'leaked');
  server.write(AUTH, changed({ 10: 'removed again' }));
  server.commit();
  server.git('push', '-q');
  const undo = () => {
    server.git('reset', '-q', '--hard', 'HEAD~');
    if (hasNewCommit) server.write(AUTH, changed({ 50: 'landed' }));
    if (hasNewCommit) server.commit('New');
    server.git('push', '-qf');
  };
  const fetch = async (...flags: string[]) => {
    repo.git('fetch', '-q', ...flags);
    // Longer than a step of the clock that stamps files.
    await sleep(12);
  };
  const hasLeak = () => repo.git('ls-tree', '--name-only', 'HEAD').includes('leaked.txt');
  return { ...scene, undo, fetch, hasLeak };
}

it.each([
  ['a prefetch after a rewind', [], ['--prefetch'], false],
  ['a prefetch after a rewrite', [], ['--prefetch'], true],
  ['a fetch after a rewrite', ['--prefetch'], [], true],
])('goes by what came last from the remote: %s', async (_, first, second, hasNewCommit) => {
  const { ana, repo, undo, fetch, hasLeak } = await useLeak(hasNewCommit);
  await fetch(...first);
  repo.git('branch', '-f', 'main', 'origin/main');
  undo();
  await fetch(...second);
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  expect(await check(ana)).toMatchObject({ ok: true, findings: [] });
  await syncIn(ana);
  expect(hasLeak()).toBe(false);
  expect(repo.read(AUTH)).toBe(changed({ 10: 'mine', ...(hasNewCommit && { 50: 'landed' }) }));
});

it.each([
  ['a fetch', [], true],
  ['a fetch that finds nothing new', [], false],
  ['a prefetch', ['--prefetch'], true],
])('knows of a rewind from %s, also once refs are packed', async (_, flags, wasFetched) => {
  const { ana, repo, undo, fetch, hasLeak } = await useLeak(false);
  await fetch('--prefetch');
  if (wasFetched) await fetch();
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  expect((await check(ana)).ok).toBe(false);
  undo();
  await fetch(...flags);
  expect((await check(ana)).ok).toBe(true);
  repo.git('pack-refs', '--all');
  expect((await check(ana)).ok).toBe(true);
  await syncIn(ana);
  expect(hasLeak()).toBe(false);
});

it('forgets a prefetched branch that a later fetch does not find', async () => {
  const { ana, server, fetch } = await useLeak(false);
  push(server, 'theirs', { 'new.txt': 'theirs' });
  await fetch('--prefetch');
  await ana.session.edit('new.txt', 'mine');
  await fetch('origin', 'main');
  expect((await check(ana)).findings).toMatchObject([{ branch: 'theirs' }]);
  server.git('push', '-q', 'origin', ':theirs');
  await fetch();
  expect((await check(ana)).findings).toEqual([]);
});

it.each(['before', 'after'])(
  'shows a teammate what was merged into a local main %s the clone was tracked',
  async (when) => {
    const { origin, machine, relay, worker } = useLocalWorld();
    const { invite } = await relay();
    const bo = await worker('bo', await invite('bo'));
    const ana = machine('ana');
    const repo = ana.clone(origin);
    repo.git('switch', '-qc', 'mine');
    repo.write(AUTH, changed({ 10: 'ana' }));
    repo.commit();
    const merge = () => {
      repo.git('switch', '-q', 'main');
      repo.git('merge', '-q', 'mine');
      repo.git('switch', '-qc', 'next');
    };
    await ana.call('join', { link: await invite('ana') });
    if (when === 'before') repo.git('branch', '-f', 'main');
    await ana.call('track', { cwd: repo.root });
    if (when === 'after') merge();
    await bo.session.edit(AUTH, changed({ 10: 'bo' }));
    await settle({ machine: ana, repo }, bo);
    expect((await check(bo)).findings).toMatchObject([{ member: 'ana', branch: 'main' }]);
  },
);

it.each([
  ['a force-push', 'git merge -q origin/main', 'git reset -q --hard HEAD~ && git push -qf'],
  [
    'a force-push, after a pick',
    'git cherry-pick -x origin/main',
    'git reset -q --hard HEAD~ && git push -qf',
  ],
  [
    'a change back among others',
    'git cherry-pick -n origin/main',
    'git revert -n HEAD && touch more && git add -A && git commit -qm More && git push -q',
  ],
  ['a revert', 'git cherry-pick -x origin/main', 'git revert --no-edit HEAD && git push -q'],
])(
  'has a gap while a teammate has not fetched %s of what their branch has',
  async (_, take, undo) => {
    const { ana, bo } = await useLocalPair();
    await ana.session.edit(AUTH, changed({ 10: 'landed' }));
    await ana.session.shell('git commit -qam Landed && git push -q');
    await bo.session.shell(`git fetch -q && git switch -qc work && ${take}`);
    await bo.session.edit('other.txt', 'bo');
    await ana.session.shell(`${undo} && git switch -qc mine`);
    await ana.session.edit(AUTH, changed({ 10: 'ana' }));
    await settle(bo, ana);
    expect(await check(ana)).toMatchObject({
      ok: false,
      problems: [{ fix: expect.stringContaining('ask them') }],
    });
    await bo.session.shell('git fetch -q');
    await settle(bo, ana);
    expect(await check(ana)).toMatchObject({
      problems: [],
      findings: [{ member: 'bo', kind: 'conflict' }],
    });
  },
);

it('has a gap while a teammate takes back a commit that they have not yet seen merged', async () => {
  const { ana, bo } = await useLocalPair();
  await bo.session.shell('git switch -qc work');
  await bo.session.edit(AUTH, changed({ 10: 'bo' }));
  await bo.session.shell('git commit -qam Work && git push -q origin work');
  await ana.session.shell('git pull -q origin work && git push -q && git switch -qc mine');
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  await bo.session.edit('other.txt', 'bo');
  await settle(bo, ana);
  expect(JSON.stringify((await check(ana)).problems)).not.toContain('ask them');
  await bo.session.shell('git revert --no-edit HEAD');
  await settle(bo, ana);
  expect(await check(ana)).toMatchObject({
    ok: false,
    problems: [{ fix: expect.stringContaining('ask them') }],
  });
});

it('finds a conflict with a revert that main has made too, in work from before the reverted commit', async () => {
  const { ana, repo, server, land } = await useBranchAndMain();
  const older = repo.worktree('older');
  older.git('rm', '-q', AUTH);
  land((main) => main.write(AUTH, changed({ 10: 'reverted later' })));
  await ana.session.shell('git merge -q origin/main && git revert --no-edit HEAD');
  await ana.session.edit('other.txt', 'mine');
  server.git('revert', '--no-edit', '--no-commit', 'HEAD');
  land(() => {});
  await ana.machine.status(older);
  expect((await check(ana)).findings).toMatchObject([{ path: AUTH, branch: 'older' }]);
});

it("compares a pushed branch that is at the old commit of one's own amended branch", async () => {
  const { ana } = await useBranchAndMain();
  await ana.session.edit(AUTH, changed({ 10: 'first' }));
  await ana.session.shell('git commit -qam First && git push -q origin mine mine:theirs');
  await ana.session.edit(AUTH, changed({ 10: 'amended' }));
  await ana.session.shell('git commit -qa --amend -m Amended');
  expect((await check(ana)).findings).toMatchObject([{ branch: 'theirs' }]);
});

it('asks before it replays a commit that only a prefetch shows to be removed', async () => {
  const { ana, repo, undo, fetch, hasLeak } = await useLeak(true);
  await fetch();
  repo.git('merge', '-q', 'origin/main');
  undo();
  await fetch('--prefetch');
  expect((await syncIn(ana)).cause?.message).toContain('force-push');
  await syncIn(ana, { how: 'rebase' });
  expect(hasLeak()).toBe(false);
});

it('takes a removed commit for the work of a branch that has it, though the local main has it too', async () => {
  const { ana, repo, undo, fetch } = await useLeak(false);
  await fetch();
  repo.git('merge', '-q', 'origin/main');
  repo.git('branch', '-f', 'main', 'origin/main');
  undo();
  await fetch();
  const other = repo.worktree('other');
  other.git('reset', '-q', '--hard', 'origin/main');
  other.write('leaked.txt', 'another');
  await ana.machine.status(other);
  const { findings } = await check(ana);
  expect(findings).toMatchObject([{ path: 'leaked.txt', kind: 'conflict', reason: 'both-added' }]);
});

it("does not call another clone's main diverged where it is only ahead", async () => {
  const { origin, ana, repo } = await useBranchAndMain();
  const other = ana.machine.clone(origin, 'other');
  other.write('other.txt', 'other');
  other.commit();
  await ana.machine.call('track', { cwd: other.root });
  await ana.machine.status(other);
  expect((await ana.machine.call('plan', { cwd: repo.root })).problems).toEqual([]);
});

it('has a gap on a branch whose first commit main has rewritten, and its command ends that', async () => {
  const { ana, repo, server } = await useBranchAndMain();
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  repo.commit('Mine');
  server.git('commit', '-q', '--amend', '-m', 'Rewritten');
  server.git('push', '-qf');
  repo.git('fetch', '-q');
  repo.git('branch', '-f', 'main', 'origin/main');
  const { allClearIn, problems, prompt } = await answersOf(ana);
  expect(allClearIn).toEqual([]);
  expect(prompt).toContain('no history in common');
  expect((await syncIn(ana)).cause.message).toContain('no history in common');

  await ana.session.shell(problems.split(', run: ')[1]);
  expect(repo.git('log', '--format=%s')).toBe('Mine\nRewritten');
  expect(await check(ana)).toMatchObject({ ok: true, problems: [] });
});

it('compares a pushed branch at a commit that only a teammate still takes for main', async () => {
  const { world, origin, ana, bo } = await useLocalPair();
  const server = outsider(world, origin);
  push(server, 'main', { [AUTH]: changed({ 10: 'taken back' }) });
  await bo.session.shell('git pull -q');
  server.git('push', '-qf', 'origin', 'HEAD:refs/heads/kept', 'HEAD~:main');
  await ana.session.shell('git switch -qc mine && git fetch -q');
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  await settle(bo, ana);
  expect(await check(ana)).toMatchObject({ ok: false, findings: [{ branch: 'kept' }] });
});

it('clears no conflict with a branch that a rewrite of main has cut off', async () => {
  const { world, origin, first, second } = await useLocalWorktrees();
  await first.session.shell('git switch -qc first && git branch -qD main');
  for (const [name, { session, repo }] of Object.entries({ first, second })) {
    await session.edit(AUTH, changed({ 10: name }));
    repo.commit();
  }
  expect(await hears(second)).toContain('CONFLICT');
  const server = outsider(world, origin);
  server.git('commit', '-q', '--amend', '-m', 'Rewritten');
  server.git('push', '-qf');
  await second.session.shell('git fetch -q && git rebase -q --fork-point origin/main');
  await settle(first, second);
  const { allClearIn, problems } = await answersOf(second);
  expect(problems).toMatch(/^The branch in "api" has no history in common[^\n]*$/);
  expect(allClearIn).toEqual(['check', 'plan']);
});

it('does not replay a rewritten history that the clone has never seen as main', async () => {
  const { ana, repo, server } = await useBranchAndMain();
  push(server, 'old', { 'old.txt': 'work' });
  server.git('switch', '-q', 'main');
  server.git('commit', '-q', '--amend', '-m', 'Rewritten');
  server.git('push', '-qf');
  await ana.session.shell('git fetch -q && git switch -q old && git branch -qD main');
  repo.git('reflog', 'expire', '--expire=now', '--all');
  const head = repo.git('rev-parse', 'HEAD');
  await ana.session.shell(`${(await answersOf(ana)).problems.split(', run: ')[1]} || true`);
  expect(repo.git('rev-parse', 'HEAD')).toBe(head);
});

it.each([
  ['gh-pages', true],
  ['site', false],
])('lets the orphan branch %s pass its own check (%s), and fail no other', async (name, ok) => {
  const { ana, repo } = await useBranchAndMain();
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  const site = repo.worktree('other');
  site.git('switch', '-q', '--orphan', name);
  site.write('index.html', 'site');
  site.commit();
  site.git('push', '-q', 'origin', name);
  expect((await check({ ...ana, repo: site })).ok).toBe(ok);
  expect((await check(ana)).ok).toBe(true);
});

it("has a gap until the team's base is fetched", async () => {
  const { ana, bo } = await useLocalPair();
  bo.repo.git('remote', 'set-branches', 'origin', 'main');
  await bo.session.edit(AUTH, changed({ 10: 'bo' }));
  await ana.session.end();
  push(ana.repo, 'next', { [AUTH]: changed({ 10: 'landed' }) });
  await ana.machine.call('track', { cwd: ana.repo.root, base: 'next' });
  await settle(ana, bo);
  const { allClearIn, problems } = await answersOf(bo);
  expect(allClearIn).toEqual([]);
  expect(problems).toContain('Work lands in "next", which this clone lacks');
  await bo.session.shell(problems.split('fetch it: ')[1]);
  expect(await check(bo)).toMatchObject({ problems: [], findings: [{ kind: 'conflict' }] });
});

it("asks which counts where the tracked repository is a fork's remote of any name", async () => {
  const { world, origin, ana, repo, server } = await useBranchAndMain();
  const fork = join(world.root, 'fork.git');
  server.git('clone', '-q', '--bare', origin, fork);
  repo.git('remote', 'add', '-f', 'acme', repo.git('remote', 'get-url', 'origin'));
  repo.git('remote', 'set-url', 'origin', fork);
  await ana.machine.restart();
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  expect(await check(ana)).toMatchObject({ ok: true, problems: [] });

  push(server, 'main', { [AUTH]: changed({ 10: 'landed' }) });
  repo.git('fetch', '-q', '--all');
  const { allClearIn, problems } = await answersOf(ana);
  expect(allClearIn).toEqual([]);
  expect(problems).toContain('runi track --base acme/main');
  await ana.machine.call('track', { cwd: repo.root, base: 'acme/main' });
  expect(await check(ana)).toMatchObject({ problems: [], findings: [{ kind: 'conflict' }] });
});

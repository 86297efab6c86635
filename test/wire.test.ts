import { expect, onTestFinished, test } from 'vitest';
import { inspect } from '../daemon/inspect.js';
import { homeOf } from '../shared/node/home.js';
import { syncIn } from './support/actions.js';
import { useLocalWorktrees, useLocalWorld } from './support/in-process.js';
import { Tap } from './support/tap.js';
import { numberedLines } from './support/world.js';

/** Every machine that joins through the tap has all of its traffic recorded. */
async function tappedTeam() {
  const local = useLocalWorld({
    'src/auth.ts': numberedLines(20, { 5: 'BASE-CONTENT' }),
    '.gitignore': 'git-ignored/\n',
    '.runi-ignore': 'runi-ignored/\n',
  });
  const relay = await local.relay();
  const tap = await Tap.open(relay.url);
  onTestFinished(() => tap.close());
  const member = async (name: string, workspace = 'acme', through = tap) =>
    local.member(name, await relay.invite(name, through.url, workspace));
  return { world: local.world, relay, tap, member };
}

test('no content, prompt, absolute path, credential, ignored path or untracked repository crosses the wire', async () => {
  const { world, tap, member } = await tappedTeam();
  const ana = await member('ana');
  const bo = await member('bo');
  ana.repo.git('remote', 'add', 'mirror', 'https://ana:REMOTE-PASSWORD@git.example.com/acme/api');
  const untracked = ana.machine.clone(world.origin(undefined, 'UNTRACKED-TOO'), 'UNTRACKED-TOO');
  const local = ana.machine.clone(world.origin({ 'a.ts': '' }, 'LOCAL-REPOSITORY'), 'LOCAL-CLONE');
  await ana.machine.call('track', { cwd: local.root, local: true });
  ana.repo.write('../.runi/ignore', 'user-ignored/\n');

  const a = await ana.machine.session(ana.repo);
  const b = await bo.machine.session(bo.repo);
  await a.prompt('PROMPT-TEXT');
  await a.edit('src/auth.ts', numberedLines(20, { 5: 'EDITED-CONTENT' }));
  await a.edit('src/new.ts', 'NEW-CONTENT\n');
  await a.shell(
    'echo SHELL-CONTENT > src/shell.ts && git add src && git commit -qm COMMIT-MESSAGE',
  );
  await b.edit('src/auth.ts', numberedLines(20, { 5: 'OTHER-CONTENT' }));
  const secrets = [
    'git-ignored/a.ts',
    'runi-ignored/b.ts',
    'user-ignored/c.ts',
    '.env.local',
    'id_rsa',
    '.npmrc',
  ];
  for (const path of secrets) await a.edit(path, 'SECRET-CONTENT\n');
  await a.edit('UNTRACKED-FILE.ts', 'x\n', untracked);
  await a.edit('LOCAL-FILE.ts', 'x\n', local);
  const claim = (cwd: string, pattern: string) =>
    ana.machine.call('claim', { cwd, patterns: [pattern], caller: { session: a.id } });
  await claim(ana.repo.root, ana.repo.path('src/claimed'));
  await claim(local.root, 'LOCAL-CLAIM');
  await expect(claim(ana.repo.root, 'runi-ignored/**')).rejects.toThrow(/is ignored by/);
  await ana.machine.status(ana.repo);
  await bo.machine.status(bo.repo);
  expect(await b.prompt('PROMPT-TEXT')).toContain('CONFLICT "src/auth.ts"');
  await a.end();
  await ana.machine.status(ana.repo);

  const { recording } = tap;
  for (const shared of ['src/auth.ts', 'src/shell.ts', 'src/claimed', '"hunks"', '"unmerged"']) {
    expect(recording).toContain(shared);
  }
  const never = [
    'CONTENT',
    'PROMPT-TEXT',
    'COMMIT-MESSAGE',
    'REMOTE-PASSWORD',
    'UNTRACKED',
    'LOCAL-',
  ];
  for (const text of [...never, ...secrets, 'ignored', world.root, a.id]) {
    expect(recording.toLowerCase()).not.toContain(text.toLowerCase());
  }
  expect(recording).not.toMatch(/"\/[a-z]/);
});

test('a new rule withdraws a path and a claim without naming them again', async () => {
  const { tap, member } = await tappedTeam();
  const ana = await member('ana');
  const bo = await member('bo');
  const a = await ana.machine.session(ana.repo);
  await a.edit('plans/merger.md', 'x\n');
  await a.edit('src/auth.ts', 'x\n');
  await ana.machine.call('claim', {
    cwd: ana.repo.root,
    patterns: ['plans'],
    caller: { session: a.id },
  });
  const anasAtBo = async () => {
    await ana.machine.status(ana.repo);
    return (await bo.machine.status(bo.repo)).sessions.find(({ agent }) => agent === 'claude');
  };
  expect((await anasAtBo()).files).toHaveLength(2);

  tap.crossings.length = 0;
  ana.repo.write('../.runi/ignore', 'plans\n');
  await expect.poll(anasAtBo).toMatchObject({ files: [{ path: 'src/auth.ts' }], claims: [] });
  expect(tap.recording).not.toContain('plans');
});

test("the reader's own rules hide what a teammate shares", async () => {
  const { member } = await tappedTeam();
  const ana = await member('ana');
  const bo = await member('bo');
  bo.repo.write('../.runi/ignore', 'plans/\n');
  const a = await ana.machine.session(ana.repo);
  await a.edit('plans/merger.md', 'x\n');
  await a.edit('src/auth.ts', 'x\n');
  const cwd = ana.repo.root;
  await ana.machine.call('claim', { cwd, patterns: ['plans/*.md'], caller: { session: a.id } });
  await ana.machine.status(ana.repo);

  const status = await bo.machine.status(bo.repo);
  const refusal = await bo.machine.call('claim', { cwd: bo.repo.root, patterns: ['**/*.md'] });
  expect(status.sessions[0].files).toEqual([{ path: 'src/auth.ts' }]);
  expect(refusal).toMatchObject({ granted: false, conflicts: [{ member: 'ana', witness: null }] });
  expect(JSON.stringify([status, refusal, await bo.machine.call('log', {})])).not.toContain(
    'plans',
  );
});

test('another workspace on the relay sees nothing, even of the same repository', async () => {
  const { relay, member } = await tappedTeam();
  const rivalTap = await Tap.open(relay.url);
  onTestFinished(() => rivalTap.close());
  const cy = await member('cy', 'rival', rivalTap);
  const ana = await member('ana');
  const a = await ana.machine.session(ana.repo);
  await a.edit('src/auth.ts', 'x\n');
  await ana.machine.call('claim', {
    cwd: ana.repo.root,
    patterns: ['src'],
    caller: { session: a.id },
  });
  await ana.machine.status(ana.repo);

  expect(await cy.machine.status(cy.repo)).toMatchObject({ relay: 'connected', sessions: [] });
  expect(rivalTap.recording).toContain('"rival"');
  expect(rivalTap.recording).not.toMatch(/"ana"|"acme"|src/);
  await expect(cy.machine.call('send', { to: 'ana', text: 'hi' })).rejects.toThrow(
    /no live session or member/,
  );
});

test('the log does not name a path again once its worktree, and so its rules, are gone', async () => {
  const { machine, first, second } = await useLocalWorktrees();
  for (const { session } of [first, second]) await session.edit('plan.md', session.id);
  await machine.status(first.repo);
  expect(await second.session.prompt()).toContain('plan.md');
  first.repo.write('.git/info/exclude', 'plan.md\n');
  first.repo.git('worktree', 'remove', '--force', second.repo.root);
  await machine.status(first.repo);
  const { rows } = await machine.call('log', {});
  expect(rows).toMatchObject([{ type: 'overlap' }]);
  expect(JSON.stringify(rows)).not.toContain('plan.md');
});

test.each([
  ['a branch that was left', 'git add -A && git commit -qm Deal && git switch -q main'],
  [
    'the default branch, for work that forked before them',
    'git add .runi-ignore && git commit -qm Rule && git push -q origin HEAD:main && git reset -q --hard HEAD~',
  ],
  ['a stash', 'git stash -q'],
  [
    'another integration branch',
    'git commit -qam Rule && git branch -m develop && git push -q origin develop && git switch -q main',
  ],
])('the rules of %s hold, also after a restart', async (_, command) => {
  const { tap, member } = await tappedTeam();
  const { machine, repo } = await member('ana');
  const session = await machine.session(repo);
  await session.shell('git switch -qc deal && echo customers/ >>.runi-ignore');
  await session.edit('customers/TAKEOVER.md', 'private\n');
  await session.edit('open.md', 'open\n');
  await session.shell(command);
  await session.edit('customers/UNTRACKED.md', 'private\n');
  await machine.status(repo);
  await machine.restart();
  await machine.status(repo);
  expect(JSON.stringify(await machine.call('preview', {}))).toContain('open.md');
  expect(tap.recording).not.toMatch(/TAKEOVER|UNTRACKED/);
  const { ignored } = await inspect(homeOf(machine.home), repo.root, 'customers/UNTRACKED.md');
  expect(ignored).toMatchObject([
    { rule: expect.stringMatching(/line 2 of (refs|stash).*:.runi-ignore/) },
  ]);
});

const stoppedBy = (command) => (worker) => worker.session.shell(`{ ${command}; } >/dev/null 2>&1`);

test.each([
  ['a rebase', stoppedBy('git commit -am Rule && ! git rebase main')],
  ['a rebase by patches', stoppedBy('git commit -am Rule && ! git rebase --apply main')],
  ['the autostash of a rebase', stoppedBy('! git rebase --autostash main')],
  ['the autostash of one by patches', stoppedBy('! git rebase --apply --autostash main')],
  ['the autostash of a merge', stoppedBy('! git merge --autostash main')],
  ['a bisect', stoppedBy('git commit -am Rule && git bisect start HEAD HEAD~2')],
  ['a sync', (worker) => syncIn(worker, { action: 'edit' })],
])('a rule that %s takes off the disk holds, also after a restart', async (_, stop) => {
  const { tap, member } = await tappedTeam();
  const { machine, repo } = await member('ana');
  const session = await machine.session(repo);
  await session.shell('echo main >>src/auth.ts && git commit -qam Main && git push -q');
  await session.shell(
    'git switch -qc deal HEAD~ && echo deal >>src/auth.ts && git commit -qam Deal',
  );
  await session.shell('echo customers/ >>.runi-ignore');
  await session.edit('customers/TAKEOVER.md', 'private\n');
  await machine.status(repo);
  await stop({ machine, repo, session });
  expect(repo.read('.runi-ignore')).not.toContain('customers');
  await session.edit('open.md', 'open\n');
  await machine.status(repo);
  await machine.restart();
  await machine.status(repo);
  const shared = JSON.stringify(await machine.call('preview', {}));
  expect(shared).toContain('open.md');
  expect(shared + tap.recording).not.toContain('TAKEOVER');
  const { ignored } = await inspect(homeOf(machine.home), repo.root, 'customers/TAKEOVER.md');
  expect(ignored).toMatchObject([{ rule: expect.stringContaining('line 2 of') }]);
});

test.each([
  ['.dockerignore', ['open.md']],
  ['../outside', []],
])('a link from the ignore file to %s holds for an older branch', async (target, paths) => {
  const { member } = await tappedTeam();
  const { machine, repo } = await member('ana');
  const session = await machine.session(repo);
  await session.shell(`echo customers/ >${target} && ln -sf ${target} .runi-ignore`);
  await session.shell('git add -A && git commit -qm Link && git push -q');
  await session.shell('git switch -qc older HEAD~');
  await session.edit('customers/TAKEOVER.md', 'private\n');
  await session.edit('open.md', 'open\n');
  await machine.status(repo);
  const shared = JSON.stringify(await machine.call('preview', {}));
  expect([...new Set(shared.match(/\w+\.md/g))]).toEqual(paths);
});

test('a rule that main has lifted is not kept by an older branch', async () => {
  const { member } = await tappedTeam();
  const { machine, repo } = await member('ana');
  const session = await machine.session(repo);
  await session.shell('git push -q origin HEAD:develop && git rm -q .runi-ignore');
  await session.shell('git commit -qm Lift && git push -q');
  await session.edit('runi-ignored/open.md', 'open\n');
  await machine.status(repo);
  expect(JSON.stringify(await machine.call('preview', {}))).toContain('open.md');
});

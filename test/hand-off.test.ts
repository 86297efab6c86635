/** `runi sync --onto`: one agent starts from another's code. */

import { deflateSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { sync } from '../actions/sync/sync.js';
import { contextOf, stateOf, syncIn } from './support/actions.js';
import {
  AUTH,
  changed,
  check,
  checkSays,
  hears,
  outsider,
  squashMerge,
} from './support/forecast.js';
import { type LocalWorker, settle, useLocalPair, useLocalWorktrees } from './support/in-process.js';

async function useTwo(machines: number) {
  if (machines === 1) {
    const { first, second, ...scene } = await useLocalWorktrees();
    await first.session.shell('git switch -qc first');
    return { ...scene, lender: first, borrower: second };
  }
  const { ana, bo, ...scene } = await useLocalPair();
  await ana.session.shell('git switch -qc first');
  await bo.session.shell('git switch -qc second');
  await ana.machine.call('share', { diffs: true });
  return { ...scene, lender: ana, borrower: bo };
}

const commitAndPush = ({ session }: LocalWorker, branch: string) =>
  session.shell(`git commit -qam ${branch}; git push -qf origin ${branch}`);

describe.each([1, 2])('on %i machines', (machines) => {
  it('two agents that need the same lines finish by hand-off, and both land by squash merges', async () => {
    const { world, origin, lender, borrower } = await useTwo(machines);
    await settle(lender, borrower);
    await lender.session.edit(AUTH, changed({ 10: 'first' }));
    await lender.session.edit('.env', 'TOKEN=secret\n');
    await borrower.session.edit(AUTH, changed({ 10: 'second' }));
    await settle(lender, borrower);
    const [, onto] = /runi sync --onto (\w+)/.exec(await hears(borrower));
    await hears(lender);
    const untouched = stateOf(lender.repo);

    expect(await syncIn(borrower, { onto })).toMatchObject({
      result: 'conflicts',
      conflicts: [{ hunks: [{ yours: 'second\n', theirs: 'first\n' }] }],
    });
    expect((await syncIn(borrower, { onto, action: 'edit' })).notes).toEqual([
      expect.stringContaining('which a push would publish'),
      expect.stringContaining('lacks 1 changed file'),
    ]);
    await borrower.session.edit(AUTH, changed({ 10: 'first second' }));
    expect(await syncIn(borrower, { action: 'continue' })).toMatchObject({
      result: 'synced',
      onto: 'first',
    });
    expect(stateOf(lender.repo)).toEqual(untouched);
    expect(Object.keys(stateOf(borrower.repo).files)).not.toContain('.env');
    expect(borrower.repo.git('diff', '--stat')).toContain('1 insertion(+), 1 deletion(-)');

    await settle(borrower, lender);
    const told = await hears(lender);
    expect(told).toContain('Hand-off: second has begun to build on your work');
    expect(told).toContain('CLEARED');
    expect(await check(lender)).toMatchObject({ ok: true, findings: [] });
    expect(await check(borrower)).toMatchObject({
      ok: true,
      findings: [],
      borrowed: { branch: 'first' },
    });
    expect(await checkSays(borrower)).toContain('carries borrowed work');
    const { order } = await lender.machine.call('plan', { cwd: lender.repo.root });
    expect(order).toMatchObject([
      { branch: 'first', clean: true },
      { branch: 'second', clean: true, stackedOn: 'first', borrows: true },
    ]);
    expect(order[1].needsSync).toBeUndefined();
    expect(await syncIn(borrower)).toMatchObject({ result: 'up-to-date' });

    await borrower.session.shell('git commit -qam second');
    await lender.session.edit(AUTH, changed({ 10: 'first', 60: 'more' }));
    await settle(lender, borrower);
    expect(await hears(borrower)).toMatch(/that work has moved on.*\n.*runi sync/);
    expect(await syncIn(borrower)).toMatchObject({ result: 'synced', how: 'rebase' });
    await settle(borrower, lender);
    expect(await hears(lender)).toBe('');

    await commitAndPush(lender, 'first');
    const server = outsider(world, origin);
    squashMerge(server, 'first');
    for (const { repo } of [lender, borrower]) repo.git('fetch', '-q');
    await settle(lender, borrower);
    expect(await checkSays(borrower)).toContain('has landed or was abandoned');
    expect(await syncIn(borrower)).toMatchObject({ result: 'synced', onto: 'main', how: 'rebase' });
    expect(borrower.repo.git('log', '--format=%s', 'origin/main..')).toBe('second');
    await commitAndPush(borrower, 'second');
    squashMerge(server, 'second');
    expect(server.read(AUTH)).toBe(changed({ 10: 'first second', 60: 'more' }));
  });
});

it('takes abandoned work out of a branch that is pushed, without rewriting it', async () => {
  const { lender, borrower } = await useTwo(1);
  await lender.session.edit(AUTH, changed({ 10: 'first' }));
  await syncIn(borrower, { onto: 'first' });
  await borrower.session.edit(AUTH, changed({ 10: 'first', 50: 'second' }));
  await commitAndPush(borrower, 'second');
  expect((await syncIn(lender, { onto: 'second' })).cause.message).toContain(
    "builds on this worktree's work",
  );
  await lender.session.shell('git checkout .');
  expect(await hears(borrower)).toContain('was abandoned');

  expect(await syncIn(borrower)).toMatchObject({ result: 'synced', how: 'merge' });
  expect(borrower.repo.read(AUTH)).toBe(changed({ 50: 'second' }));
  borrower.repo.git('push', '-q', 'origin', 'second');
  expect(await check(borrower)).toMatchObject({ ok: true, findings: [] });
  expect(await syncIn(borrower)).toMatchObject({ result: 'up-to-date' });
});

it("takes a teammate's work only where it is pushed or shared, and no patch that leaves the tree", async () => {
  const { lender, borrower } = await useTwo(2);
  await lender.session.edit(AUTH, changed({ 10: 'first' }));
  await settle(lender, borrower);
  const addition = (path: string, mode = '100644') =>
    `diff --git a/${path} b/${path}\nnew file mode ${mode}\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+/tmp\n`;
  const before = stateOf(borrower.repo);
  for (const [patch, cause] of [
    [addition('../outside'), 'outside the tree'],
    [addition('.GIT/hooks/pre-commit'), 'in .git'],
    [addition('link', '120000') + addition('link/file'), 'beyond a symbolic link'],
  ]) {
    const context = contextOf(borrower);
    const call = async (method, params) => {
      const answer = await context.call(method, params);
      return answer.lender
        ? { ...answer, lender: { ...answer.lender, patch: deflateSync(patch).toString('base64') } }
        : answer;
    };
    expect((await sync({ ...context, call }, { onto: 'first' })).cause.message).toContain(cause);
    expect(stateOf(borrower.repo)).toEqual(before);
  }

  await lender.machine.call('share', { diffs: false });
  await settle(lender, borrower);
  expect((await syncIn(borrower, { onto: 'first' })).cause.message).toContain(
    'they share no diffs',
  );
  await commitAndPush(lender, 'first');
  await settle(lender, borrower);
  expect(await syncIn(borrower, { onto: 'first', fetch: true })).toMatchObject({
    result: 'synced',
    how: 'fast-forward',
  });
  expect(borrower.repo.read(AUTH)).toBe(changed({ 10: 'first' }));
});

it.each(['pause', 'leave'])(
  'keeps borrowed work that is out of sight by a %s, until the target is named',
  async (how) => {
    const { lender, borrower } = await useTwo(2);
    await lender.session.edit('lib.txt', 'lent\n');
    await settle(lender, borrower);
    await syncIn(borrower, { onto: 'first' });
    await lender.machine.runi([how], lender.repo.root);
    await expect
      .poll(() => checkSays(borrower))
      .toContain('cannot see the work that this branch has borrowed');
    expect(await syncIn(borrower)).toMatchObject({ result: 'refused' });
    expect(await syncIn(borrower, { onto: 'main' })).toMatchObject({ result: 'synced' });
    expect(Object.keys(stateOf(borrower.repo).files)).not.toContain('lib.txt');
  },
);

it('follows borrowed work into a stash and to another branch', async () => {
  const { lender, borrower } = await useTwo(1);
  await lender.session.edit('lib.txt', 'lent\n');
  await syncIn(borrower, { onto: 'first' });
  await lender.session.shell('git stash -uq');
  expect((await syncIn(borrower)).cause.message).toContain('is in a stash');
  await lender.session.shell('git stash pop -q && git switch -qc renamed');
  expect(await syncIn(borrower)).toMatchObject({ result: 'up-to-date', onto: 'renamed' });
});

it.each([
  ['.env.example', 'second'],
  ['notes.txt', "second\nBorrow ana's work in progress on first"],
])('drops the commits of a lender who was squashed with %s left over', async (left, commits) => {
  const { world, origin, first, second } = await useLocalWorktrees({
    [AUTH]: changed({}),
    '.env.example': 'A=1\n',
  });
  await first.session.shell('git switch -qc first');
  await first.session.edit(AUTH, changed({ 10: 'first' }));
  await commitAndPush(first, 'first');
  await first.session.edit(left, 'left over\n');
  await syncIn(second, { onto: 'first' });
  await second.session.edit(AUTH, changed({ 10: 'first second' }));
  await second.session.shell('git commit -qam second');
  squashMerge(outsider(world, origin), 'first');
  expect(await syncIn(second, { fetch: true })).toMatchObject({ result: 'synced' });
  expect(second.repo.git('log', '--format=%s', 'origin/main..')).toBe(commits);
});

it('takes no commit that has a secret', async () => {
  const { lender, borrower } = await useTwo(1);
  await lender.session.shell(
    'echo secret >.env; echo lent >lib.txt; git add -A; git commit -qm Both',
  );
  expect((await syncIn(borrower, { onto: 'first' })).notes).toEqual([
    expect.stringContaining('a push would publish'),
    expect.stringContaining('lacks 1'),
  ]);
  expect(borrower.repo.git('log', '--format=', '--name-only', 'origin/main..')).toBe('lib.txt');
});

it('takes commits that may still land out of a pushed branch only by a rebase', async () => {
  const { lender, borrower } = await useTwo(1);
  await lender.session.edit(AUTH, changed({ 10: 'first' }));
  await commitAndPush(lender, 'first');
  await syncIn(borrower, { onto: 'first' });
  await borrower.session.edit(AUTH, changed({ 10: 'first', 50: 'second' }));
  await commitAndPush(borrower, 'second');
  expect((await syncIn(borrower, { onto: 'main' })).cause.message).toContain(
    'would also undo them',
  );
  await syncIn(borrower, { onto: 'main', how: 'rebase' });
  expect(borrower.repo.read(AUTH)).toBe(changed({ 50: 'second' }));
  const tree = lender.repo.git('merge-tree', '--write-tree', 'first', 'second');
  expect(`${lender.repo.git('show', `${tree}:${AUTH}`)}\n`).toBe(
    changed({ 10: 'first', 50: 'second' }),
  );
});

it.each([
  ['is abandoned', 'git checkout . && git clean -qf', {}],
  ['drops it', `git checkout ${AUTH} README.md && echo more >lib.txt`, {}],
  ['takes it further', `sed -i s/both/further/ ${AUTH}`, { 10: 'further', 30: 'first' }],
  ['lands', 'git add -A && git commit -qm First && git push -q origin HEAD:main', { 30: 'first' }],
])(
  'keeps a change that both had made, once, when the borrowed work %s',
  async (_, command, lines) => {
    const { lender, borrower } = await useTwo(1);
    await lender.session.edit(AUTH, changed({ 10: 'both', 30: 'first' }));
    await lender.session.shell('rm README.md && echo lent >lib.txt');
    await borrower.session.edit(AUTH, changed({ 10: 'both', 50: 'second' }));
    await borrower.session.shell('rm README.md');
    await syncIn(borrower, { onto: 'first' });
    await lender.session.shell(command);
    expect(await syncIn(borrower)).toMatchObject({ result: 'synced' });
    expect(borrower.repo.read(AUTH)).toBe(changed({ 10: 'both', 50: 'second', ...lines }));
    expect(Object.keys(stateOf(borrower.repo).files)).not.toContain('README.md');
  },
);

it('takes a chain of hand-offs for one stack, which cannot be closed to a ring', async () => {
  const { world, origin, lender, borrower } = await useTwo(1);
  const { machine } = lender;
  const repo = lender.repo.worktree('third');
  const third = { machine, repo, session: await machine.session(repo) };
  await lender.session.edit(AUTH, changed({ 10: 'a' }));
  await syncIn(borrower, { onto: 'first' });
  await borrower.session.edit(AUTH, changed({ 10: 'a b' }));
  await syncIn(third, { onto: 'second' });
  await third.session.edit(AUTH, changed({ 10: 'a b c' }));
  expect(await check(third)).toMatchObject({ ok: true, findings: [] });
  expect((await syncIn(lender, { onto: 'third' })).cause.message).toContain(
    "builds on this worktree's work",
  );

  await commitAndPush(lender, 'first');
  squashMerge(outsider(world, origin), 'first');
  expect((await syncIn(third, { fetch: true })).notes).toEqual([
    expect.stringContaining('a push would publish'),
    '"main" is left out: it conflicts with "second", which has to sync first or, if it has landed, be deleted.',
  ]);
  for (const one of [borrower, third])
    expect(await syncIn(one)).toMatchObject({
      result: 'synced',
      notes: expect.not.arrayContaining([expect.stringContaining('left out')]),
    });
  expect(await check(third)).toMatchObject({ ok: true, findings: [] });
});

it("does not go back to what was last fetched of a teammate's work", async () => {
  const { lender, borrower } = await useTwo(2);
  await lender.session.edit(AUTH, changed({ 10: 'first' }));
  await commitAndPush(lender, 'first');
  await lender.session.edit('lib.txt', 'lent\n');
  await settle(lender, borrower);
  await syncIn(borrower, { onto: 'first', fetch: true });
  await lender.session.shell(
    'git add -A && git commit -qm Lib && git push -q origin HEAD:main && git switch -q main && git pull -q && git branch -qD first',
  );
  await settle(lender, borrower);
  expect((await syncIn(borrower)).cause.fix).toBe('runi sync --fetch');
  await syncIn(borrower, { fetch: true });
  expect(borrower.repo.read('lib.txt')).toBe('lent\n');
});

it.each(['main', 'first'])('remembers a break that a sync onto %s has found', async (onto) => {
  const { lender, borrower } = await useTwo(1);
  await lender.session.edit('p', 'p\n');
  if (onto === 'main')
    await lender.session.shell('git add p && git commit -qm P && git push -q origin HEAD:main');
  await borrower.session.edit('q', 'q\n');
  const run = '! { test -e p && test -e q; }';
  expect(await syncIn(borrower, { onto, try: true, run })).toMatchObject({ result: 'refused' });
  expect(await check(borrower)).toMatchObject({ ok: false, findings: [{ kind: 'breaks' }] });
});

it('is offered to the side that started second, and not over a file that is untracked', async () => {
  const { lender, borrower } = await useTwo(1);
  const otherSide = async ({ machine, repo }: LocalWorker) =>
    (await machine.call('why', { cwd: repo.root, path: 'new.txt' })).others[0];
  await lender.session.edit('new.txt', 'first\n');
  await borrower.session.edit('new.txt', 'second\n');
  const [first, second] = [await otherSide(lender), await otherSide(borrower)];
  expect([first.kind, first.sync, first.command]).toEqual(['conflict', undefined, undefined]);
  expect([second.sync.untracked, second.command]).toEqual(['new.txt', undefined]);
  borrower.repo.git('add', 'new.txt');
  const [, onto] = /--onto (\w+) --edit$/.exec((await otherSide(borrower)).command);
  expect(await syncIn(borrower, { onto, action: 'edit' })).toMatchObject({ editing: true });
});

it("is advised with the worktree to run it in, where that is a subagent's", async () => {
  const { lender, borrower } = await useTwo(1);
  await lender.session.edit(AUTH, changed({ 10: 'first' }));
  const own = borrower.repo.worktree('helper');
  const write = {
    agent_id: 'helper',
    cwd: own.root,
    tool_name: 'Write',
    tool_input: { file_path: own.path(AUTH) },
  };
  await borrower.session.hook('PreToolUse', write);
  own.write(AUTH, changed({ 10: 'helper' }));
  await borrower.session.hook('PostToolUse', write);
  await borrower.machine.status(own);
  expect(await hears(borrower)).toMatch(
    new RegExp(`runi sync --onto \\w+\n  That is in the worktree "${own.root}"`),
  );
});

const manifest = (...names: string[]) =>
  `${JSON.stringify({ dependencies: Object.fromEntries(names.map((name) => [name, '1'])) }, null, 2)}\n`;

it.each([
  [
    'a dependency',
    'package.json',
    manifest('a', 'shared', 'theirs'),
    manifest('a', 'mine', 'shared'),
    undefined,
  ],
  [
    'a line that their hunk has',
    AUTH,
    changed({ 5: 'both', 6: 'a' }),
    changed({ 5: 'both' }),
    changed({ 5: 'both', 6: 'a' }),
  ],
  ['a new file that theirs has', 'new.txt', 'both\nmore\n', 'both\n', 'both\nmore\n'],
])(
  'keeps %s as its own when the borrowed work is abandoned',
  async (_, path, theirs, mine, settled) => {
    const { first, second } = await useLocalWorktrees({
      [AUTH]: changed({}),
      'package.json': manifest('a'),
    });
    await first.session.shell('git switch -qc first');
    await first.session.edit(path, theirs);
    await second.session.edit(path, mine);
    second.repo.commit();
    await syncIn(second, { onto: 'first', action: 'edit' });
    if (settled) {
      await second.session.edit(path, settled);
      await syncIn(second, { action: 'continue' });
    }
    await first.session.shell('git checkout . && git clean -qf');
    expect(await syncIn(second)).toMatchObject({ result: 'synced', onto: 'main' });
    expect(second.repo.read(path)).toBe(mine);
  },
);

it('keeps a line that both had changed in a file on which the hand-off stopped', async () => {
  const { lender, borrower } = await useTwo(1);
  await lender.session.edit(AUTH, changed({ 2: 'both', 50: 'first' }));
  await borrower.session.edit(AUTH, changed({ 2: 'both', 50: 'second' }));
  await syncIn(borrower, { onto: 'first', action: 'edit' });
  await borrower.session.edit(AUTH, changed({ 2: 'both', 50: 'first second' }));
  await syncIn(borrower, { action: 'continue' });
  await lender.session.shell('git checkout .');
  await syncIn(borrower, { action: 'edit' });
  await borrower.session.edit(AUTH, changed({ 50: 'second' }));
  expect(await syncIn(borrower, { action: 'continue' })).toMatchObject({ result: 'synced' });
  expect(borrower.repo.read(AUTH)).toBe(changed({ 2: 'both', 50: 'second' }));
});

it('does not merge away a commit that the lender has moved to another branch', async () => {
  const { lender, borrower } = await useTwo(1);
  await lender.session.shell('for f in a b; do echo $f >$f; git add $f; git commit -qm $f; done');
  await syncIn(borrower, { onto: 'first' });
  await borrower.session.edit(AUTH, changed({ 50: 'second' }));
  await commitAndPush(borrower, 'second');
  await lender.session.shell('git branch later && git reset -q --hard HEAD~');
  expect((await syncIn(borrower)).cause.message).toContain('no longer has commits');
  await syncIn(borrower, { how: 'merge' });
  expect(borrower.repo.read('b')).toBe('b\n');
});

it("lends no submodule's checkout", async () => {
  const { lender, borrower } = await useTwo(1);
  await lender.session.shell(
    'git init -q sub && git -C sub commit -q --allow-empty -m Old && git -C sub commit -q --allow-empty -m New && git add sub && git commit -qm Sub && git -C sub checkout -q HEAD~',
  );
  await syncIn(borrower, { onto: 'first' });
  expect(borrower.repo.git('rev-parse', 'HEAD:sub')).toBe(lender.repo.git('rev-parse', 'HEAD:sub'));
});

describe('a lender with two commits', () => {
  async function useLoan() {
    const { lender, borrower } = await useTwo(1);
    for (const lines of [{ 10: 'one' }, { 10: 'one', 30: 'two' }]) {
      await lender.session.edit(AUTH, changed(lines));
      await lender.session.shell(`git commit -qam ${Object.values(lines).at(-1)}`);
    }
    expect((await syncIn(borrower, { onto: 'first' })).result).toBe('synced');
    return { lender, borrower };
  }

  it.each([
    ['merge', { 10: 'one', 30: 'two' }],
    ['rebase', { 10: 'one' }],
  ])('leaves the borrower the choice over one that it gives up: %s', async (how, lines) => {
    const { lender, borrower } = await useLoan();
    await lender.session.shell('git reset -q --hard @~');
    expect((await syncIn(borrower)).cause.message).toContain('no longer has commits');
    await syncIn(borrower, { how });
    expect(borrower.repo.read(AUTH)).toBe(changed(lines));
    expect((await syncIn(borrower)).result).toBe('up-to-date');
    expect(borrower.repo.read(AUTH)).toBe(changed(lines));
  });

  it('is followed when its branch is renamed and gets another', async () => {
    const { lender, borrower } = await useLoan();
    const lines = { 10: 'one', 30: 'two', 50: 'three' };
    await lender.session.shell('git branch -m renamed');
    await lender.session.edit(AUTH, changed(lines));
    await lender.session.shell('git commit -qam three');
    expect(await syncIn(borrower)).toMatchObject({ result: 'synced', onto: 'renamed', notes: [] });
    expect(borrower.repo.read(AUTH)).toBe(changed(lines));
  });

  it('has the borrower told where uncommitted work is that it takes back', async () => {
    const { lender, borrower } = await useLoan();
    await lender.session.edit('draft.txt', 'draft\n');
    await syncIn(borrower);
    await lender.session.shell('rm draft.txt');
    const [, commit] = /Commit (\w+) has it/.exec((await syncIn(borrower)).notes.join());
    expect(borrower.repo.git('show', `${commit}:draft.txt`)).toBe('draft');
  });
});

it("passes the borrower's check until a sync has something to take", async () => {
  const { lender, borrower } = await useTwo(2);
  await lender.machine.call('share', { diffs: false });
  await lender.session.edit(AUTH, changed({ 10: 'one' }));
  await commitAndPush(lender, 'first');
  await settle(lender, borrower);
  await syncIn(borrower, { onto: 'first', fetch: true });
  const passesAfter = async (command: string) => {
    await lender.session.shell(command);
    await settle(lender, borrower);
    return (await check(borrower)).ok;
  };
  expect(await passesAfter('echo two >two && git add two && git commit -qm two')).toBe(true);
  expect(await passesAfter('git push -q origin first')).toBe(false);
  await syncIn(borrower, { fetch: true });
  expect(borrower.repo.read('two')).toBe('two\n');
  expect((await check(borrower)).ok).toBe(true);
});

describe('the advice to build on their work', () => {
  async function useColliding(command: string) {
    const { first, second } = await useLocalWorktrees();
    await first.session.shell(command);
    await second.session.edit(AUTH, changed({ 10: 'lender' }));
    await first.session.edit(AUTH, changed({ 10: 'borrower' }));
    return { borrower: first, lender: second, told: await hears(first) };
  }

  it('is not given on main, where the sync refuses', async () => {
    const { borrower, told } = await useColliding('true');
    expect(told).toContain('CONFLICT');
    expect(told).not.toContain('--onto');
    const why = await borrower.machine.call('why', { cwd: borrower.repo.root, path: AUTH });
    expect(JSON.stringify(why)).not.toContain('--onto');
    expect(await syncIn(borrower, { onto: 'second', action: 'edit' })).toMatchObject({
      result: 'refused',
    });
  });

  it('can be followed once their session has ended', async () => {
    const { borrower, lender, told } = await useColliding('git switch -qc mine');
    await lender.session.end();
    const [, onto] = /runi sync --onto (\w+)/.exec(told);
    expect(await syncIn(borrower, { onto })).toMatchObject({ result: 'conflicts' });
  });

  it('ends the conflict of two detached worktrees, and is not given for a third', async () => {
    const { borrower, lender } = await useColliding('git switch -q --detach');
    await lender.session.shell('git switch -q --detach');
    const [{ advice }] = (await check(borrower)).findings;
    await syncIn(borrower, { onto: /--onto (\w+)/.exec(advice)[1], action: 'edit' });
    await borrower.session.edit(AUTH, changed({ 10: 'both' }));
    await syncIn(borrower, { action: 'continue' });
    expect(await check(borrower)).toMatchObject({ ok: true, borrowed: { branch: null } });

    const third = await borrower.machine.session(borrower.repo.worktree('third'));
    await third.edit('src/db.ts', 'third\n');
    await borrower.session.edit('src/db.ts', 'borrower\n');
    const advised = (await check(borrower)).findings.map((finding) => finding.advice);
    expect(advised).toContain('Look at their change, keep off it if you can, and tell your user.');
  });
});

it.each(['as it is', 'with a line changed'])(
  "takes out a teammate's work that has landed %s, before they have fetched",
  async (how) => {
    const { world, origin, lender, borrower } = await useTwo(2);
    await lender.session.edit(AUTH, changed({ 10: 'first' }));
    await lender.session.shell('echo x >debug.txt && git add debug.txt');
    await commitAndPush(lender, 'first');
    borrower.repo.git('fetch', '-q');
    await settle(lender, borrower);
    await syncIn(borrower, { onto: 'first' });
    await borrower.session.edit(AUTH, changed({ 10: 'first', 11: 'second' }));
    const server = outsider(world, origin);
    server.git('merge', '-q', '--squash', 'origin/first');
    if (how === 'with a line changed') server.write('debug.txt', 'reviewed\n');
    server.commit();
    server.git('push', '-q', 'origin', 'main', ':first');
    borrower.repo.git('fetch', '-q', '--prune');
    expect(await syncIn(borrower)).toMatchObject({ result: 'synced' });
    expect(borrower.repo.git('diff', '--name-only', 'origin/main')).toBe(AUTH);
    await borrower.session.edit(AUTH, changed({ 10: 'changed again' }));
    expect((await check(borrower)).ok).toBe(true);
  },
);

describe('once the lender is gone', () => {
  async function useBorrowed() {
    const { lender, borrower } = await useTwo(1);
    await lender.session.edit(AUTH, changed({ 10: 'first' }));
    await lender.session.shell('git commit -qam First');
    await syncIn(borrower, { onto: 'first' });
    await borrower.session.edit('own.txt', 'own');
    await borrower.session.shell('git add -A && git commit -qm Own');
    return { lender, borrower };
  }

  it('a sync does not take out work that another branch has merged', async () => {
    const { lender, borrower } = await useBorrowed();
    await lender.session.shell('git push -q origin first:epic && git switch -q main');
    await lender.session.shell('git branch -qD first');
    expect(await checkSays(borrower)).toContain('runi sync --onto epic');
    expect((await syncIn(borrower)).cause?.fix).toContain('runi sync --onto epic');
    expect(await syncIn(borrower, { onto: 'epic' })).toMatchObject({ result: 'up-to-date' });
    expect(borrower.repo.read(AUTH)).toBe(changed({ 10: 'first' }));
    expect(await check(borrower)).toMatchObject({ ok: true, findings: [] });
  });

  it('a sync does not follow other work under its name', async () => {
    const { lender, borrower } = await useBorrowed();
    await lender.session.shell('git switch -qC first main');
    await lender.session.edit('other.txt', 'other');
    expect(await syncIn(borrower)).toMatchObject({ result: 'synced', onto: 'main' });
    expect(borrower.repo.git('diff', '--name-only', 'main')).toBe('own.txt');
  });
});

/** Habits by which parallel agents lose work. Each is told once, and fails a check until it is mended. */

import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { renderCheck } from '../../cli/render/check.js';
import { rowsOf } from '../../shared/status-rows.js';
import { syncIn } from '../support/actions.js';
import { useBranchAndMain } from '../support/answers.js';
import { AUTH, changed, check, hears, push, squashMerge } from '../support/forecast.js';
import {
  type LocalWorker,
  settle,
  useLocalPair,
  useLocalWorktrees,
} from '../support/in-process.js';

/** Told once, and the finding that fails the check. */
async function toldOf(worker: LocalWorker, reason: string, words: string) {
  expect(await hears(worker)).toContain(words);
  expect(await hears(worker)).not.toContain(words);
  const { ok, findings } = await check(worker);
  expect(ok).toBe(false);
  const finding = findings.find((one) => one.reason === reason);
  expect(finding).toMatchObject({ blocking: true });
  return finding;
}

/** From another directory, with an unrelated change in the worktree that has to survive. */
function mendDirty({ repo, machine }: LocalWorker, command: string): void {
  repo.write('unrelated.txt', 'kept');
  execFileSync('sh', ['-c', command], { cwd: machine.home, env: repo.env, stdio: 'pipe' });
  expect(repo.read('unrelated.txt')).toBe('kept');
}

async function reasonsOf(worker: LocalWorker) {
  return (await check(worker)).findings
    .filter(({ blocking }) => blocking)
    .map(({ reason }) => reason);
}

describe('the shared stash', () => {
  it('tells both of a pop in another worktree, whose session is no author', async () => {
    const { machine, first, second } = await useLocalWorktrees();
    await first.session.edit(AUTH, changed({ 10: 'first' }));
    await machine.status(first.repo);
    await first.session.shell('git stash');
    await machine.status(first.repo);
    const stash = first.repo.git('rev-parse', '--short=12', 'stash');
    await second.session.shell('git stash pop');

    await toldOf(second, 'others-stash', `another worktree's stash, which commit ${stash}`);
    await machine.restart();
    const { command } = await toldOf(first, 'stash-taken', `commit ${stash} still has it`);
    const { sessions } = await machine.status(first.repo);
    expect(sessions.flatMap(({ files }) => files)).toEqual([]);

    mendDirty(first, command);
    expect(first.repo.read(AUTH)).toBe(changed({ 10: 'first' }));
    expect(await reasonsOf(first)).toEqual([]);

    expect(await reasonsOf(second)).toEqual(['others-stash']);
    await second.session.shell(`git restore ${AUTH}`);
    expect(await reasonsOf(second)).toEqual([]);
    await second.session.edit(AUTH, changed({ 10: 'first' }));
    expect(await reasonsOf(second)).toEqual([]);
  });

  it('takes the same change in another clone for an edit, since no stash leads there', async () => {
    const { machine, origin, first } = await useLocalWorktrees();
    const repo = machine.clone(origin, 'apart');
    const apart = { machine, repo, session: await machine.session(repo) };
    await first.session.edit(AUTH, changed({ 10: 'first' }));
    await machine.status(first.repo);
    await first.session.shell('git stash');
    await machine.status(first.repo);
    await apart.session.shell(`sed -i 's/^line 10$/first/' ${AUTH}`);

    expect(await reasonsOf(apart)).toEqual([]);
    expect(await reasonsOf(first)).toEqual([]);
  });

  it('gives back a stash whose short id is all digits', async () => {
    const { machine, first, second } = await useLocalWorktrees();
    const { repo } = first;
    await first.session.edit(AUTH, changed({ 10: 'first' }));
    await machine.status(repo);
    const idOf = (text) =>
      createHash('sha1')
        .update(`commit ${Buffer.byteLength(text)}\0${text}`)
        .digest('hex');
    let input = repo.git('cat-file', 'commit', repo.git('stash', 'create'));
    while (!/^\d{12}/.test(idOf(input))) input += '.';
    const options = { cwd: repo.root, env: repo.env, input };
    execFileSync('git', ['hash-object', '-w', '-t', 'commit', '--stdin'], options);
    await first.session.shell(`git stash store ${idOf(input)} && git reset -q --hard`);
    await machine.status(repo);
    await second.session.shell('git stash pop');
    await machine.status(repo);

    mendDirty(first, (await toldOf(first, 'stash-taken', 'still has it')).command);
    expect(repo.read(AUTH)).toBe(changed({ 10: 'first' }));
  });

  it("tells both halves to two who pop each other's stash of one file", async () => {
    const { machine, first, second } = await useLocalWorktrees();
    await first.session.edit(AUTH, changed({ 10: 'first' }));
    await second.session.edit(AUTH, changed({ 50: 'second' }));
    await machine.status(first.repo);
    for (const command of ['git stash', 'git stash pop']) {
      for (const { session, repo } of [second, first]) {
        await session.shell(command);
        await machine.status(repo);
      }
    }
    for (const worker of [first, second])
      expect((await reasonsOf(worker)).sort()).toEqual(['others-stash', 'stash-taken']);
  });

  it('stands through other edits of the file on both sides, until the lines are back', async () => {
    const { machine, first, second } = await useLocalWorktrees();
    await first.session.edit(AUTH, changed({ 10: 'first' }));
    await machine.status(first.repo);
    await first.session.shell('git stash');
    await machine.status(first.repo);
    await second.session.shell(`git stash pop && echo second >>${AUTH}`);
    await machine.status(first.repo);
    await first.session.edit(AUTH, changed({ 50: 'later' }));
    expect(await reasonsOf(second)).toEqual(['others-stash']);
    const taken = async () =>
      (await check(first)).findings.find(({ reason }) => reason === 'stash-taken');
    expect(await taken()).toMatchObject({ blocking: true });
    expect((await taken()).command).toBeUndefined();

    const status = await machine.status(first.repo);
    const sessions = status.sessions.map((one) => ({
      ...one,
      self: one.checkout === status.checkout,
    }));
    expect(rowsOf({ ...status, sessions }).rows).toMatchObject([
      [{ reason: 'stash-taken' }, { kind: 'apart' }, {}],
    ]);

    first.repo.commit();
    mendDirty(first, (await taken()).command);
    expect(first.repo.read(AUTH)).toBe(changed({ 10: 'first', 50: 'later' }));
    expect(await taken()).toBeUndefined();
  });

  it.each([
    ['is edited in the same command', false, `git stash pop; sed -i s/first/edited/ ${AUTH}`],
    ['stops on a conflict', true, 'git stash pop'],
  ])('tells its owner of a pop that %s', async (_, hasOwnLine, script) => {
    const { machine, first, second } = await useLocalWorktrees();
    if (hasOwnLine) {
      await second.session.edit(AUTH, changed({ 10: 'second' }));
      second.repo.commit();
    }
    await first.session.edit(AUTH, changed({ 10: 'first' }));
    await machine.status(first.repo);
    await first.session.shell('git stash');
    await machine.status(first.repo);
    await second.session.shell(script);
    await machine.status(first.repo);
    await second.session.shell('git reset -q --hard; git stash clear');
    mendDirty(first, (await toldOf(first, 'stash-taken', 'was popped in another')).command);
    expect(first.repo.read(AUTH)).toBe(changed({ 10: 'first' }));
  });

  it.each([
    ['an edit of the next line', false, { 10: 'first', 11: 'second' }],
    ['a conflict that is settled with both', true, { 10: 'second\nfirst' }],
  ])('stands through %s, until its lines are out', async (_, hasOwnLine, lines) => {
    const { machine, first, second } = await useLocalWorktrees();
    const own = changed(hasOwnLine ? { 10: 'second' } : { 11: 'second' });
    if (hasOwnLine) {
      await second.session.edit(AUTH, own);
      second.repo.commit();
    }
    await first.session.edit(AUTH, changed({ 10: 'first' }));
    await machine.status(first.repo);
    await first.session.shell('git stash');
    await machine.status(first.repo);
    await second.session.shell('git stash pop');
    await machine.status(first.repo);
    for (const [text, reasons] of [
      [changed(lines), ['others-stash']],
      [own, []],
    ]) {
      await second.session.edit(AUTH, text);
      await second.session.shell('git add -A');
      expect(await reasonsOf(second)).toEqual(reasons);
    }
  });

  it('is silent when a session moves its own work that way', async () => {
    const { machine, first, second } = await useLocalWorktrees();
    await first.session.edit(AUTH, changed({ 10: 'first' }));
    await machine.status(first.repo);
    await first.session.shell('git stash');
    await machine.status(first.repo);
    await first.session.edit('note', 'here now', second.repo);
    await first.session.shell(`cd ${second.repo.root} && git stash pop`);
    for (const one of [first, second]) expect(await reasonsOf(one)).toEqual([]);
  });
});

describe('a force-push', () => {
  async function useSharedBranch() {
    const pair = await useLocalPair();
    for (const [name, { repo }] of Object.entries({ ana: pair.ana, bo: pair.bo })) {
      for (const role of ['AUTHOR', 'COMMITTER']) repo.env[`GIT_${role}_NAME`] = name;
    }
    const { ana, bo } = pair;
    ana.repo.git('switch', '-q', '-c', 'shared');
    await ana.session.edit('ana.txt', 'ana');
    ana.repo.commit('By ana');
    ana.repo.git('push', '-q', '-u', 'origin', 'shared');
    bo.repo.git('fetch', '-q');
    bo.repo.git('switch', '-q', 'shared');
    await bo.session.edit('bo.txt', 'bo');
    bo.repo.commit('By bo');
    bo.repo.git('push', '-q');
    return { ...pair, lost: bo.repo.git('rev-parse', '--short=12', 'HEAD') };
  }

  it.each([true, false])(
    'is told to the author and the pusher (fetched before: %s)',
    async (hasFetched) => {
      const { ana, bo, lost } = await useSharedBranch();
      if (hasFetched) ana.repo.git('fetch', '-q');
      await ana.session.edit('more.txt', 'more');
      ana.repo.commit('More');
      ana.repo.git('push', '-q', '--force');
      bo.repo.git('fetch', '-q');
      await settle(bo, ana);

      const words = `a force-push took commit ${lost}`;
      const authors = await toldOf(bo, 'force-pushed', words);
      const pushers = await toldOf(ana, 'force-pushed', words);
      const { line } = await bo.machine.call('statusline', { cwd: bo.repo.root });
      expect(line).toBe('Runi: misplaced in bo.txt');
      const mender = hasFetched ? ana : bo;
      mendDirty(mender, (hasFetched ? pushers : authors).command);
      expect(await reasonsOf(mender)).toEqual([]);
      mender.repo.git('push', '-q');
      for (const { repo } of [ana, bo]) repo.git('fetch', '-q');
      await settle(bo, ana);
      for (const one of [ana, bo]) expect(await reasonsOf(one)).not.toContain('force-pushed');
      expect(ana.repo.git('ls-tree', '--name-only', 'origin/shared')).toMatch(/bo.txt\nmore.txt/);
    },
  );

  it('that only rewinds is told, and its command can be run again after git refuses it', async () => {
    const { ana, bo, lost } = await useSharedBranch();
    bo.repo.write('second.txt', 'bo');
    bo.repo.commit('Second');
    bo.repo.git('push', '-q');
    expect(await reasonsOf(ana)).toEqual([]);
    await ana.session.shell('git fetch -q && git push -qf');
    const { command } = await toldOf(ana, 'force-pushed', `a force-push took commit ${lost}`);

    await ana.session.shell('echo staged >staged && git add staged');
    expect(() => mendDirty(ana, command)).toThrow();
    ana.repo.commit();
    mendDirty(ana, command);
    expect(await reasonsOf(ana)).toEqual([]);
  });

  it('that also amends a commit has a command which does not bring the old one back', async () => {
    const { ana, bo, lost } = await useSharedBranch();
    await ana.session.shell(
      'git mv ana.txt kept.txt && git commit -q --amend --no-edit && git push -qf',
    );
    bo.repo.git('fetch', '-q');
    const { command } = await toldOf(bo, 'force-pushed', `a force-push took commit ${lost}`);
    mendDirty(bo, command);
    bo.repo.git('push', '-q');
    expect(bo.repo.git('log', '--format=%s', 'origin/main..origin/shared')).toBe('By bo\nBy ana');
    expect(bo.repo.git('ls-files', '*.txt')).toBe('bo.txt\nkept.txt');
    expect(await reasonsOf(bo)).toEqual([]);
  });

  it("has a command that keeps a third person's commit, which it has dropped too", async () => {
    const { ana, bo } = await useSharedBranch();
    ana.repo.git('pull', '-q');
    await ana.session.shell(
      'echo cy >cy.txt && git add . && git commit -qm Cy --author "cy <cy@example.com>" && git push -q && git reset -q --hard HEAD~2',
    );
    bo.repo.git('pull', '-q');
    await ana.session.shell(
      'echo more >more.txt && git add . && git commit -qm More && git push -qf',
    );
    bo.repo.git('fetch', '-q');
    mendDirty(bo, (await toldOf(bo, 'force-pushed', 'a force-push took commit')).command);
    expect(bo.repo.git('ls-files', '*.txt')).toBe('ana.txt\nbo.txt\ncy.txt\nmore.txt');
  });

  it('is no news where it moves a branch off the one below it', async () => {
    const { ana } = await useSharedBranch();
    await ana.session.shell('git fetch -q && git switch -q --no-track -c above origin/shared');
    await ana.session.edit('above.txt', 'above');
    ana.repo.commit('Above');
    ana.repo.git('push', '-qu', 'origin', 'above');
    await ana.session.shell('git rebase -q --onto origin/main origin/shared && git push -qf');
    expect(await reasonsOf(ana)).toEqual([]);
  });

  it("is no news where it rewrites one's own commits, or rebases the others'", async () => {
    const { ana, bo } = await useSharedBranch();
    bo.repo.git('commit', '-q', '--amend', '-m', 'Better');
    bo.repo.git('push', '-q', '--force');
    expect(await reasonsOf(bo)).toEqual([]);
    ana.repo.git('pull', '-q');
    ana.repo.git('rebase', '-q', '--force-rebase', 'origin/main');
    ana.repo.git('push', '-q', '--force');
    bo.repo.git('fetch', '-q');
    for (const one of [ana, bo]) expect(await reasonsOf(one)).not.toContain('force-pushed');
  });
});

it.each([
  ['merge', 'git merge origin/main; git checkout --ours a && git commit -qam Merge'],
  [
    'rebase',
    'git rebase origin/main; git checkout --theirs a && git add a && GIT_EDITOR=true git rebase --continue',
  ],
])("taking one's own file whole in a %s undoes main's clean lines", async (_, script) => {
  const { ana, repo, land } = await useBranchAndMain({ a: changed({}) });
  await ana.session.edit('a', changed({ 10: 'mine' }));
  repo.commit();
  land((main) => main.write('a', changed({ 10: 'main', 50: 'clean' })));
  await ana.session.shell(script);

  const finding = await toldOf(ana, 'dropped-in-merge', 'UNDOES "a", your lines 50');
  repo.write('a', changed({ 10: 'mine', 90: 'later' }));
  mendDirty(ana, finding.command);
  expect(repo.read('a')).toBe(changed({ 10: 'mine', 50: 'clean', 90: 'later' }));
  expect(await reasonsOf(ana)).toEqual(['dropped-in-merge']);
  repo.commit();
  expect(await reasonsOf(ana)).toEqual([]);
});

it.each([
  ['merge', 'git merge origin/main; git checkout --theirs a && git commit -qam Merge'],
  [
    'rebase',
    'git rebase origin/main; git checkout --ours a && git add a && GIT_EDITOR=true git rebase --continue',
  ],
])("taking main's file whole in a %s drops one's own clean lines", async (_, script) => {
  const { ana, repo, land } = await useBranchAndMain({ a: changed({}) });
  await ana.session.edit('a', changed({ 10: 'mine', 50: 'clean' }));
  repo.commit();
  land((main) => main.write('a', changed({ 10: 'main' })));
  expect(await hears(ana)).toContain('CONFLICT');
  await ana.session.shell(script);

  const told = await hears(ana);
  expect(told).toContain('UNDOES "a", your lines 50');
  expect(told).not.toContain('CLEARED');
  mendDirty(ana, (await check(ana)).findings[0].command);
  expect(repo.read('a')).toBe(changed({ 10: 'main', 50: 'clean' }));
  expect(await reasonsOf(ana)).toEqual([]);
  await ana.session.shell('git commit -qam Mended && git push -q origin HEAD:main');
  expect(await reasonsOf(ana)).toEqual([]);
});

it('a check in a stopped rebase advises settling its conflict, and no sync', async () => {
  const { ana, repo, land } = await useBranchAndMain({ a: changed({}) });
  await ana.session.edit('a', changed({ 10: 'mine' }));
  repo.commit();
  land((main) => main.write('a', changed({ 10: 'main' })));
  await ana.session.shell('git rebase origin/main');
  const said = renderCheck(await check(ana)).join('\n');
  expect(said).toContain('Settle the conflict in the file');
  expect(said).not.toContain('runi sync');
});

it('lines that a merge drops from a lockfile are told as lost, not as generated', async () => {
  const { ana, repo, land } = await useBranchAndMain({ 'yarn.lock': changed({}) });
  await ana.session.edit('yarn.lock', changed({ 10: 'mine' }));
  repo.commit();
  land((main) => main.write('yarn.lock', changed({ 10: 'main', 50: 'clean' })));
  await ana.session.shell('git merge origin/main; git checkout --ours . && git commit -qam Merge');
  await toldOf(ana, 'dropped-in-merge', 'UNDOES "yarn.lock", your lines 50');
});

it.each([
  ['this branch', 'b', 'a'],
  ['main', 'a', 'b'],
])('clean lines are missed also in a file that %s has renamed', async (_, mine, mains) => {
  const { ana, repo, land } = await useBranchAndMain({ a: changed({}) });
  await ana.session.shell('rm a');
  await ana.session.edit(mine, changed({ 10: 'mine' }));
  repo.commit();
  land((main) => {
    main.git('rm', '-q', 'a');
    main.write(mains, changed({ 10: 'main', 50: 'clean' }));
  });
  expect(await hears(ana)).toContain('CONFLICT');
  await ana.session.shell('git merge origin/main; git checkout --ours b && git commit -qam Merge');

  const told = await hears(ana);
  expect(told).toContain('UNDOES "b", your lines 50');
  expect(told).not.toContain('CLEARED');
  mendDirty(ana, (await check(ana)).findings[0].command);
  expect(repo.read('b')).toBe(changed({ 10: 'mine', 50: 'clean' }));
  expect(await reasonsOf(ana)).toEqual(['dropped-in-merge']);
  repo.commit();
  expect(await reasonsOf(ana)).toEqual([]);
});

it.each([
  'git pull --no-rebase; git checkout --ours a && git commit -qam Merge',
  'git pull --rebase; git checkout --theirs a && git add a && GIT_EDITOR=true git rebase --continue',
])("a teammate's clean lines on a shared branch are dropped by: %s", async (script) => {
  const { ana, repo, server } = await useBranchAndMain({ a: changed({}) });
  repo.git('push', '-qu', 'origin', 'mine');
  server.write('a', changed({ 10: 'theirs', 50: 'clean' }));
  server.commit();
  server.git('push', '-q', 'origin', 'HEAD:mine');
  await ana.session.edit('a', changed({ 10: 'mine' }));
  repo.commit();
  await ana.session.shell(script);

  mendDirty(ana, (await toldOf(ana, 'dropped-in-merge', 'UNDOES "a"')).command);
  expect(repo.read('a')).toBe(changed({ 10: 'mine', 50: 'clean' }));
  expect(await reasonsOf(ana)).toEqual(['dropped-in-merge']);
  repo.commit();
  expect(await reasonsOf(ana)).toEqual([]);
});

it("a merge into the local main that drops a branch's clean lines is told before the push", async () => {
  const { ana, repo, land } = await useBranchAndMain({ a: changed({}) });
  await ana.session.edit('a', changed({ 10: 'mine', 50: 'clean' }));
  repo.commit();
  land((main) => main.write('a', changed({ 10: 'main' })));
  await ana.session.shell('git switch -q main && git merge -q origin/main');
  await ana.session.shell('git merge mine; git checkout --ours a && git commit -qam Merge');
  await toldOf(ana, 'dropped-in-merge', 'UNDOES "a"');
});

describe('a merge of the branch below, settled with the upper file', () => {
  async function mergeLower(
    upper: Record<number, string>,
    lower: Record<number, string>,
    flags = '',
  ) {
    const { ana, repo } = await useBranchAndMain({ a: changed({}) });
    const commit = (lines: Record<number, string>, ...more: string[]) => {
      repo.write('a', changed(lines));
      repo.git('commit', '-qam', 'Work', ...more);
    };
    commit({ 10: 'lower', 50: 'stub' });
    repo.git('switch', '-qc', 'upper');
    commit(upper);
    repo.git('switch', '-q', 'mine');
    commit(lower, ...(flags ? [flags] : []));
    await ana.session.shell(
      'git switch -q upper; git merge mine; git checkout --ours a && git commit -qam Merge',
    );
    return reasonsOf(ana);
  }

  it('drops a correction to its own line', async () => {
    const reasons = await mergeLower({ 10: 'upper', 50: 'stub' }, { 10: 'again', 50: 'real' });
    expect(reasons).toEqual(['dropped-in-merge']);
  });

  it('drops no line that the upper branch has taken out', async () => {
    expect(await mergeLower({ 10: 'upper' }, { 10: 'again', 50: 'stub' }, '--amend')).toEqual([]);
  });
});

describe('lines that are dropped and pushed to main in one go', () => {
  const PULL = 'git pull -q --no-rebase';
  const REBASE = 'git pull -q --rebase';
  async function pushed(settle: string) {
    const scene = await useBranchAndMain({ a: changed({}) });
    const { ana, repo, land } = scene;
    await ana.session.shell('git switch -q main');
    await ana.session.edit('a', changed({ 10: 'mine', 90: 'my clean' }));
    repo.commit();
    land((main) => main.write('a', changed({ 10: 'main', 50: 'clean' })));
    await ana.session.shell(`${settle} && git push -q`);
    expect(repo.git('rev-parse', 'HEAD')).toBe(repo.git('rev-parse', 'origin/main'));
    return scene;
  }
  const GO_ON = 'git add a && GIT_EDITOR=true git rebase --continue';

  it.each([
    [`${PULL}; git checkout --ours a && git commit -qam Merge`, 'mine', 50],
    [`${PULL}; git checkout --theirs a && git commit -qam Merge`, 'main', 90],
    [`${REBASE}; git checkout --theirs a && ${GO_ON}`, 'mine', 50],
    [`${REBASE}; git checkout --ours a && ${GO_ON}`, 'main', 90],
  ])('are told after %s', async (settle, kept, line) => {
    const { ana, repo } = await pushed(settle);
    const finding = await toldOf(ana, 'dropped-in-merge', `UNDOES "a", your lines ${line}`);
    mendDirty(ana, finding.command);
    expect(repo.read('a')).toBe(changed({ 10: kept, 50: 'clean', 90: 'my clean' }));
    const areOthers = line === 50;
    expect(await reasonsOf(ana)).toEqual(areOthers ? ['dropped-in-merge'] : []);
    await ana.session.shell('git commit -qam Mended && git push -q');
    expect(await reasonsOf(ana)).toEqual([]);
  });

  it('are no news once a teammate has put them back, beside another change', async () => {
    const { ana, server, land } = await pushed(
      `${PULL}; git checkout --ours a; git commit -qam Merge`,
    );
    server.git('pull', '-q');
    land((main) =>
      main.write('a', changed({ 10: 'mine', 50: 'clean', 51: 'more', 90: 'my clean' })),
    );
    expect(await reasonsOf(ana)).toEqual([]);
  });

  it.each([`${PULL} -X ours --no-edit`, `${REBASE} -X ours`, `${REBASE} -X theirs`])(
    'are none after %s',
    async (settle) => expect(await reasonsOf((await pushed(settle)).ana)).toEqual([]),
  );
});

describe('lines that a merge has dropped', () => {
  async function merged(settle: string, mine = changed({ 10: 'mine' })) {
    const scene = await useBranchAndMain({ a: changed({}) });
    await scene.ana.session.edit('a', mine);
    scene.repo.commit();
    scene.land((main) => main.write('a', changed({ 10: 'main', 50: 'clean' })));
    await scene.ana.session.shell(`git merge origin/main; ${settle} && git commit -qam Merge`);
    return scene;
  }

  it('stay so through an edit beside them, with no command, since none would mend it', async () => {
    const { ana, repo } = await merged('git checkout --ours a');
    await ana.session.edit('a', changed({ 10: 'mine', 51: 'beside' }));
    repo.commit();
    const finding = await toldOf(ana, 'dropped-in-merge', 'UNDOES "a", your lines 50-51');
    expect(finding.command).toBeUndefined();
    await ana.session.edit('a', changed({ 10: 'mine', 50: 'clean', 51: 'beside' }));
    repo.commit();
    expect(await reasonsOf(ana)).toEqual([]);
  });

  it("may be changed again once they were back, main's and one's own alike", async () => {
    const mine = changed({ 10: 'mine', 90: 'own' });
    for (const side of ['--ours', '--theirs']) {
      const { ana, repo } = await merged(`git checkout ${side} a`, mine);
      mendDirty(ana, (await toldOf(ana, 'dropped-in-merge', 'UNDOES')).command);
      repo.commit();
      await ana.session.edit('a', changed({ 10: 'mine', 50: 'new', 90: 'new' }));
      expect(await reasonsOf(ana)).toEqual([]);
    }
  });

  it("are one's own where main's file was taken, and the conflict then typed anew", async () => {
    const retyped = changed({ 10: 'both', 50: 'clean' });
    const { ana } = await merged(`printf '${retyped}' >a`, changed({ 10: 'mine', 90: 'own' }));
    await toldOf(ana, 'dropped-in-merge', 'UNDOES "a", your lines 90');
  });
});

describe('a stash that is popped after a pull', () => {
  async function popped(mine: string, script: string, move = 'merge origin/main') {
    const scene = await useBranchAndMain({ a: changed({}) });
    await scene.ana.session.edit('a', mine);
    scene.land((main) => main.write('a', changed({ 10: 'main', 50: 'clean' })));
    await scene.ana.session.shell(`git stash; git ${move}; git stash pop; ${script}`);
    return scene;
  }

  it("undoes main's clean lines where its file is taken whole, also once it is dropped", async () => {
    const script = 'git checkout --theirs a && git commit -qam Mine && git stash drop';
    const { ana, repo, land } = await popped(changed({ 10: 'mine' }), script);
    await toldOf(ana, 'dropped-in-merge', 'UNDOES "a", your lines 50');
    land((main) => main.write('a', `top\n${changed({ 10: 'main', 50: 'clean' })}`));
    await ana.session.shell('git rebase origin/main');
    mendDirty(ana, (await check(ana)).findings[0].command);
    expect(repo.read('a')).toBe(`top\n${changed({ 10: 'mine', 50: 'clean' })}`);
    repo.commit();
    expect(await reasonsOf(ana)).toEqual([]);
  });

  it('does so on a new branch too, before any commit', async () => {
    const move = 'switch -c fresh origin/main';
    const { ana } = await popped(
      changed({ 10: 'mine' }),
      'git checkout --theirs a; git add a',
      move,
    );
    await toldOf(ana, 'dropped-in-merge', 'UNDOES "a", your lines 50');
  });

  it("is no cause where it was settled by hand, and main's line is taken back later", async () => {
    const settle = `printf '${changed({ 10: 'mine', 50: 'clean' })}' >a && git commit -qam Mine`;
    const { ana } = await popped(changed({ 10: 'mine' }), settle);
    await ana.session.edit('a', changed({ 10: 'mine' }));
    expect(await reasonsOf(ana)).toEqual([]);
  });

  it.each([
    ["one of main's lines", { 10: 'main' }],
    ["all of main's lines", {}],
  ])('is no cause where it merged, and %s are then taken back', async (_, kept) => {
    const { ana } = await popped(changed({ 90: 'mine' }), 'true');
    await ana.session.edit('a', changed({ ...kept, 90: 'mine' }));
    expect(await reasonsOf(ana)).toEqual([]);
  });
});

describe('a cherry-pick that stops', () => {
  async function picked(settle: string) {
    const scene = await useBranchAndMain({ a: changed({}) });
    const { ana, repo, land } = scene;
    repo.git('switch', '-qc', 'other');
    repo.write('a', changed({ 10: 'fix' }));
    repo.commit('Fix');
    repo.git('switch', '-q', 'mine');
    land((main) => main.write('a', changed({ 10: 'main', 50: 'clean' })));
    await ana.session.shell(
      `git merge origin/main; git cherry-pick other; ${settle} && git commit -qa --no-edit`,
    );
    return scene;
  }

  it("undoes the target's clean lines where the picked file is taken whole", async () => {
    const { ana, repo } = await picked('git checkout --theirs a');
    const { command } = await toldOf(ana, 'dropped-in-merge', 'UNDOES "a", your lines 50');
    mendDirty(ana, command);
    expect(repo.read('a')).toBe(changed({ 10: 'fix', 50: 'clean' }));
    repo.commit();
    expect(await reasonsOf(ana)).not.toContain('dropped-in-merge');
  });

  it('is no cause where it is settled by hand', async () => {
    const { ana } = await picked('git checkout --theirs a && echo adapted >>a');
    expect(await reasonsOf(ana)).not.toContain('dropped-in-merge');
  });
});

describe('a soft reset', () => {
  const SQUASH = 'git reset -q --soft origin/main && git commit -qm Squashed';

  async function useBothChanged() {
    const scene = await useBranchAndMain({ a: changed({}), b: changed({}) });
    await scene.ana.session.edit('a', changed({ 10: 'mine' }));
    scene.repo.commit();
    return scene;
  }

  it("undoes main's lines in a file that the branch has changed too, under any later name of the branch", async () => {
    const { ana, repo, land } = await useBothChanged();
    land((main) => main.write('a', changed({ 50: 'main' })));
    await ana.session.shell(SQUASH);
    await toldOf(ana, 'dropped-in-merge', 'UNDOES "a", your lines 50');

    await ana.session.shell('git switch -qc review');
    expect(await hears(ana)).toBe('');
    mendDirty(ana, (await check(ana)).findings[0].command);
    expect(repo.read('a')).toBe(changed({ 10: 'mine', 50: 'main' }));
    expect(await reasonsOf(ana)).toEqual(['dropped-in-merge']);
    repo.commit();
    expect(await reasonsOf(ana)).toEqual([]);
  });

  it.each([
    ['added', (main) => main.write('c', 'main\n'), 'c'],
    ['deleted', (main) => main.git('rm', '-q', 'b'), 'b'],
  ])('undoes a file that main has %s, whatever the disk has there', async (_, change, path) => {
    const { ana, land } = await useBothChanged();
    land(change);
    await ana.session.shell(SQUASH);
    await ana.session.edit(path, 'draft\n');
    expect((await check(ana)).findings).toMatchObject([{ kind: 'undoes', path }]);
  });

  it('stands through a rebase that changes the file again, and when the branch is left', async () => {
    const { ana, repo, land } = await useBothChanged();
    land((main) => main.write('b', changed({ 5: 'main' })));
    await ana.session.shell(SQUASH);
    expect(await hears(ana)).toContain('UNDOES "b"');
    land((main) => main.write('b', changed({ 5: 'main', 90: 'later' })));
    await ana.session.shell('git rebase -q origin/main');
    expect(await hears(ana)).not.toContain('CLEARED');
    expect(await reasonsOf(ana)).toEqual(['dropped-in-merge']);

    await ana.session.shell('git switch -qc other origin/main');
    expect(await hears(ana)).toBe('');
    const { order } = await ana.machine.call('plan', { cwd: repo.root });
    expect(order).toMatchObject([{ branch: 'mine', clean: false, conflicts: [{ paths: ['b'] }] }]);
  });

  it('stands while the index lacks the lines that are back on the disk', async () => {
    const { ana, repo, land } = await useBothChanged();
    land((main) => main.write('a', changed({ 50: 'main' })));
    await ana.session.shell('git reset -q --soft origin/main');
    mendDirty(ana, (await toldOf(ana, 'dropped-in-merge', 'UNDOES "a"')).command);
    expect(await reasonsOf(ana)).toEqual(['dropped-in-merge']);
    repo.git('add', 'a');
    expect(await reasonsOf(ana)).toEqual([]);
  });

  it("undoes main's rename of a file that the branch has changed", async () => {
    const { ana, land } = await useBothChanged();
    land((main) => main.git('mv', 'a', 'c'));
    await ana.session.shell(SQUASH);
    expect(await hears(ana)).toContain('UNDOES "c"');
  });

  it('is mended under the name that the file has since got', async () => {
    const { ana, repo, land } = await useBothChanged();
    land((main) => main.write('a', changed({ 50: 'main' })));
    await ana.session.shell(`${SQUASH} && git mv a c && git commit -qm Rename`);
    mendDirty(ana, (await toldOf(ana, 'dropped-in-merge', 'UNDOES "c"')).command);
    expect(repo.read('c')).toBe(changed({ 10: 'mine', 50: 'main' }));
  });

  it('is not a hard one with a revert after it', async () => {
    const { ana, repo, land } = await useBothChanged();
    land((main) => main.write('b', changed({ 50: 'main' })));
    repo.env.GIT_COMMITTER_DATE = new Date(Date.now() - 60_000).toISOString();
    repo.git('reset', '-q', '--hard', 'origin/main');
    await ana.session.shell('git revert -n HEAD');
    expect(await reasonsOf(ana)).toEqual([]);
  });

  it('is not a hard one, after which the lines are there', async () => {
    const { ana, land } = await useBothChanged();
    land((main) => main.write('a', changed({ 50: 'main' })));
    await ana.session.shell('git reset -q --hard origin/main');
    await ana.session.edit('a', changed({ 10: 'again', 50: 'main' }));
    expect(await reasonsOf(ana)).toEqual([]);
  });
});

it('a rebase drops the clean lines of one commit, though it keeps those of the next', async () => {
  const { ana, repo, land } = await useBranchAndMain({ a: changed({}) });
  await ana.session.edit('a', changed({ 10: 'mine', 50: 'clean' }));
  repo.commit();
  await ana.session.edit('a', changed({ 10: 'mine', 50: 'clean', 90: 'next' }));
  repo.commit();
  land((main) => main.write('a', changed({ 10: 'main' })));
  await ana.session.shell(
    'git rebase origin/main; git checkout --ours a && git add a && GIT_EDITOR=true git rebase --continue',
  );
  const { command } = await toldOf(ana, 'dropped-in-merge', 'UNDOES "a", your lines 50');
  mendDirty(ana, command);
  expect(repo.read('a')).toBe(changed({ 10: 'main', 50: 'clean', 90: 'next' }));
  expect(await reasonsOf(ana)).toEqual([]);
});

it.each(['merge --no-edit', 'rebase'])(
  'a driver that keeps one side drops lines in a %s',
  async (how) => {
    const { ana, repo, land } = await useBranchAndMain({
      a: changed({}),
      '.gitattributes': 'a merge=ours',
    });
    repo.git('config', 'merge.ours.driver', 'true');
    await ana.session.edit('a', changed({ 10: 'mine' }));
    repo.commit();
    land((main) => main.write('a', changed({ 90: 'main' })));
    expect(await hears(ana)).toContain(
      'a merge into the branch would drop that of the integration branch',
    );
    await ana.session.shell(`git ${how} origin/main`);
    expect(await reasonsOf(ana)).toEqual(['dropped-in-merge']);
    mendDirty(ana, (await check(ana)).findings[0].command);
    expect(repo.read('a')).toBe(changed({ 10: 'mine', 90: 'main' }));
    repo.commit();
    expect(await reasonsOf(ana)).toEqual([]);
  },
);

it('a conflict that is settled line by line drops nothing', async () => {
  const { ana, repo, land } = await useBranchAndMain({ a: changed({}) });
  await ana.session.edit('a', changed({ 10: 'mine' }));
  repo.commit();
  land((main) => main.write('a', changed({ 10: 'main', 50: 'clean' })));
  repo.git('merge', '-q', '--no-edit', '-X', 'ours', 'origin/main');
  expect(await check(ana)).toMatchObject({ ok: true, findings: [] });
});

describe('a branch whose commit is on main', () => {
  async function useLanded(land: (server, commit: string) => void) {
    const scene = await useBranchAndMain();
    const { ana, repo, server } = scene;
    await ana.session.edit(AUTH, changed({ 10: 'first' }));
    repo.commit('First');
    repo.git('push', '-q', 'origin', 'mine');
    land(server, repo.git('rev-parse', 'HEAD'));
    repo.git('fetch', '-q');
    expect(await reasonsOf(ana)).toEqual([]);
    await ana.session.edit('later.txt', 'later');
    repo.commit('Later');
    return scene;
  }

  it('by a squash is finished, and its later commits are carried over', async () => {
    const { ana, repo } = await useLanded((server) => squashMerge(server, 'mine'));
    const { command } = await toldOf(ana, 'finished-branch', 'is finished');
    mendDirty(ana, command);
    expect(repo.git('log', '--format=%s %D', 'origin/main..')).toBe('Later HEAD -> mine-2');
    expect(await reasonsOf(ana)).toEqual([]);
  });

  it('by a squash is carried over to a name that is free', async () => {
    const { ana, repo } = await useLanded((server) => squashMerge(server, 'mine'));
    repo.git('branch', 'mine-2', 'main');
    mendDirty(ana, (await toldOf(ana, 'finished-branch', 'is finished')).command);
    expect(repo.git('log', '--format=%s %D', 'origin/main..')).toBe('Later HEAD -> mine-3');
  });

  it.each([
    ['merge', 'true'],
    ['rebase', 'git push -q origin :mine'],
  ])(
    'by a squash keeps what a later commit takes back, through a sync by %s',
    async (how, then) => {
      const { ana, repo, server } = await useBranchAndMain();
      await ana.session.edit(AUTH, changed({ 10: 'first', 50: 'debug' }));
      await ana.session.edit('debug.txt', 'debug');
      await ana.session.shell('git add -A && git commit -qm First && git push -q origin mine');
      squashMerge(server, 'mine');
      await ana.session.edit(AUTH, changed({ 10: 'first' }));
      await ana.session.shell(`git fetch -q; git rm -q debug.txt; git commit -qam Tidy; ${then}`);
      await toldOf(ana, 'finished-branch', 'is finished');

      const notes = [expect.stringContaining('landed by a squash')];
      expect(await syncIn(ana)).toMatchObject({ result: 'synced', how, notes });
      expect(repo.read(AUTH)).toBe(changed({ 10: 'first' }));
      expect(repo.git('ls-files', 'debug.txt')).toBe('');
      expect(await reasonsOf(ana)).toEqual([]);
    },
  );

  it('by a squash is finished, also where it had merged main', async () => {
    const { ana, repo, server, land } = await useBranchAndMain();
    await ana.session.edit(AUTH, changed({ 10: 'first' }));
    repo.commit('First');
    land((main) => main.write('other.txt', 'other'));
    await ana.session.shell('git merge -q --no-edit origin/main && git push -q origin mine');
    squashMerge(server, 'mine');
    await ana.session.shell(
      'git fetch -q; echo later >later.txt; git add -A; git commit -qm Later',
    );
    await toldOf(ana, 'finished-branch', 'MISPLACED "later.txt"');
  });

  it('by a squash of a branch that it has merged is not finished', async () => {
    const { ana, repo, server } = await useBranchAndMain();
    await ana.session.edit(AUTH, changed({ 10: 'mine' }));
    await ana.session.shell('git commit -qam Mine');
    push(server, 'lower', { [AUTH]: changed({ 50: 'lower' }) });
    await ana.session.shell('git fetch -q && git merge -q --no-edit origin/lower');
    server.git('switch', '-q', 'main');
    squashMerge(server, 'lower');
    repo.git('fetch', '-q');
    expect(await reasonsOf(ana)).toEqual([]);
  });

  it('by a squash of a branch that it has merged is not finished for a new checkout either', async () => {
    const { ana, repo, server } = await useBranchAndMain();
    push(server, 'lower', { [AUTH]: changed({ 50: 'lower' }) });
    push(server, 'upper', { [AUTH]: changed({ 10: 'upper' }) });
    server.git('merge', '-q', '--no-edit', 'lower');
    server.git('push', '-q', 'origin', 'upper');
    server.git('switch', '-q', 'main');
    squashMerge(server, 'lower');
    repo.git('fetch', '-q');
    repo.git('switch', '-q', 'upper');
    expect(await reasonsOf(ana)).toEqual([]);
  });

  it('by a squash is open again once that is reverted, until the revert is', async () => {
    const { ana, repo, server, land } = await useBranchAndMain();
    await ana.session.edit(AUTH, changed({ 10: 'first' }));
    await ana.session.edit('new.txt', 'new');
    await ana.session.shell('git add -A && git commit -qm First && git push -q origin mine');
    squashMerge(server, 'mine');
    land((main) => main.write(AUTH, changed({ 10: 'first', 90: 'other' })));
    const other = { ...ana, repo: repo.worktree('other') };
    other.repo.git('reset', '-q', '--hard', 'origin/main');
    const revert = (commit: string) => {
      land((main) => main.git('revert', '--no-commit', commit));
      other.repo.git('reset', '-q', '--hard', 'origin/main');
      other.repo.write(AUTH, changed({ 10: 'second', 90: 'other' }));
    };

    revert('HEAD~');
    expect((await check(other)).findings).toMatchObject([{ kind: 'conflict', branch: 'mine' }]);
    revert('HEAD');
    expect(await check(other)).toMatchObject({ ok: true, findings: [] });
  });

  it('by a squash is open once that is reverted, though its version had landed before', async () => {
    const { ana, repo, server, land } = await useBranchAndMain();
    await ana.session.edit(AUTH, changed({ 10: 'first' }));
    await ana.session.shell('git commit -qam First && git push -q origin mine');
    land((main) => main.write(AUTH, changed({ 10: 'first' })));
    land((main) => {
      main.write(AUTH, changed({}));
      main.write('other.txt', 'other');
    });
    squashMerge(server, 'mine');
    land((main) => main.git('revert', '--no-commit', 'HEAD'));
    const other = { ...ana, repo: repo.worktree('other') };
    other.repo.git('reset', '-q', '--hard', 'origin/main');
    other.repo.write(AUTH, changed({ 10: 'second' }));
    expect((await check(other)).findings).toMatchObject([{ kind: 'conflict', branch: 'mine' }]);
  });

  it('by a squash is not finished once that is reverted, after other edits of its file', async () => {
    const { ana } = await useLanded((server) => {
      squashMerge(server, 'mine');
      server.write(AUTH, changed({ 10: 'first', 90: 'other' }));
      server.commit('Other');
      server.git('revert', '--no-edit', 'HEAD~');
      server.git('push', '-q');
    });
    expect(await reasonsOf(ana)).toEqual([]);
  });

  it('by a cherry-pick is still open', async () => {
    const { ana } = await useLanded((server, commit) => {
      server.git('fetch', '-q');
      server.git('cherry-pick', '-x', commit);
      server.git('push', '-q');
    });
    expect(await reasonsOf(ana)).toEqual([]);
  });
});

const alembic = (id: string, parent: string) =>
  `revision: str = '${id}'\ndown_revision: Union[str, None] = '${parent}'\n`;
const django = (_id: string, parent: string) =>
  `from django.db import migrations\nclass Migration(migrations.Migration):\n    dependencies = [\n        ("shop", "${parent}"),\n    ]\n`;

it.each([
  ['Alembic', alembic, ['a1', 'b2_users', 'c3_orders']],
  ['Django', django, ['0001_initial', '0002_users', '0002_orders']],
])(
  'two %s migrations after one parent clash, until one follows the other',
  async (_, text, names) => {
    const [root, theirs, mine] = names;
    const pathOf = (name: string) => `shop/migrations/${name}.py`;
    const { ana, repo, server } = await useBranchAndMain({ [pathOf(root)]: '' });
    server.git('switch', '-q', '-c', 'theirs');
    server.write(pathOf(theirs), text(theirs, root));
    server.commit();
    server.git('push', '-q', 'origin', 'theirs');
    repo.git('fetch', '-q');
    await ana.session.edit(pathOf(mine), text(mine, root));
    repo.commit();
    const clash = {
      kind: 'same-number',
      reason: 'same-parent',
      otherPath: pathOf(theirs),
      blocking: true,
    };
    expect((await check(ana)).findings).toMatchObject([{ ...clash, against: 'pushed' }]);

    server.git('push', '-q', 'origin', 'theirs:main');
    repo.git('fetch', '-q');
    expect((await check(ana)).findings).toMatchObject([{ ...clash, against: 'integration' }]);
    expect(await hears(ana)).toContain('two heads');
    repo.git('rebase', '-q', 'origin/main');
    expect((await check(ana)).findings).toMatchObject([{ ...clash, against: 'integration' }]);
    expect(await hears(ana)).toBe('');

    repo.git('rm', '-q', pathOf(mine));
    await ana.session.edit(pathOf('0003_orders'), text('0003_orders', theirs));
    repo.commit();
    expect((await check(ana)).findings).toEqual([]);
  },
);

it('a merge migration settles two Django migrations that have one number', async () => {
  const pathOf = (name: string) => `shop/migrations/${name}.py`;
  const { ana, land } = await useBranchAndMain({ [pathOf('0001_initial')]: '' });
  land((main) => main.write(pathOf('0002_users'), django('', '0001_initial')));
  await ana.session.shell('git merge -q origin/main');
  await ana.session.edit(pathOf('0002_orders'), django('', '0001_initial'));
  expect(await reasonsOf(ana)).toEqual(['same-parent']);
  const both = django('', '0002_users"), ("shop", "0002_orders');
  await ana.session.edit(pathOf('0003_merge'), both);
  expect(await reasonsOf(ana)).toEqual([]);
});

it('a lockfile that git has merged into a duplicate key is to be regenerated', async () => {
  const LOCK = 'package-lock.json';
  const lock = (names: string) =>
    `${JSON.stringify({ packages: Object.fromEntries([...names].map((name) => [name, { resolved: name }])) }, null, 2)}\n`;
  const { ana, repo, land } = await useBranchAndMain({ [LOCK]: lock('abcd') });
  await ana.session.edit(LOCK, lock('axbcd'));
  repo.commit();
  land((main) => main.write(LOCK, lock('abcxd')));
  await ana.session.shell('git merge --no-edit origin/main');
  await toldOf(ana, 'duplicate-key', 'Regenerate it');

  await ana.session.edit(LOCK, lock('abcdx'));
  expect(await reasonsOf(ana)).toEqual(['duplicate-key']);
  repo.git('add', LOCK);
  expect(await ana.machine.call('check', { cwd: repo.root, commit: true })).toMatchObject({
    ok: true,
  });
  repo.commit();
  expect(await reasonsOf(ana)).toEqual([]);
});

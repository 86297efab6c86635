/** A merge, a rebase, a stash or a reset drops lines without a word. */

import { describe, expect, it } from 'vitest';
import { renderCheck } from '../../cli/render/check.js';
import { useBranchAndMain } from '../support/answers.js';
import { changed, check, hears } from '../support/forecast.js';
import { mendDirty, reasonsOf, toldOf } from './lost-work.js';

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

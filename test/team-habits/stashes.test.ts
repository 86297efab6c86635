/** Worktrees share one list of stashes. */

import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { rowsOf } from '../../shared/status-rows.js';
import { AUTH, changed, check } from '../support/forecast.js';
import { useLocalWorktrees } from '../support/in-process.js';
import { mendDirty, reasonsOf, toldOf } from './lost-work.js';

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

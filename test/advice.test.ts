/** Advice holds nothing to paste but a sync, and doing as it says ends the finding with no work lost. */

import { describe, expect, it } from 'vitest';
import { renderPlan } from '../cli/render/plan.js';
import { renderStatus } from '../cli/render/status.js';
import { renderWhy } from '../cli/render/why.js';
import { checkText } from '../mcp/forecast-text.js';
import { whyText } from '../mcp/why-text.js';
import { adviceFor, REASON_MEANINGS } from '../shared/advice.js';
import { OVERLAP_KINDS } from '../shared/overlap-kinds.js';
import { syncIn } from './support/actions.js';
import {
  AUTH,
  changed,
  check,
  checkSays,
  hears,
  outsider,
  push,
  squashMerge,
} from './support/forecast.js';
import { settle, useLocalPair, useLocalWorktrees } from './support/in-process.js';

const COMMAND =
  /\bgit (-\S+|checkout|cherry-pick|clean|fetch|merge|pull|push|rebase|reset|restore|stash|switch) |\bnpm |--autostash/;

const LOCKFILE = 'web/package-lock.json';
const DB = 'src/db.ts';
const DIRT = { 'staged.txt': 'staged\n', 'unstaged.txt': 'unstaged\n', 'untracked.txt': 'new\n' };

async function useScene() {
  const {
    world,
    origin,
    first,
    second: me,
  } = await useLocalWorktrees({
    [AUTH]: changed({}),
    [DB]: changed({}),
    [LOCKFILE]: '{}\n',
    'staged.txt': '',
    'unstaged.txt': '',
  });
  const { machine, repo, session } = me;

  async function shell(command: string): Promise<void> {
    expect(await session.shell(command)).toMatchObject({ code: 0 });
  }

  /** Makes the worktree dirty, and reads the finding on `path` in every place that shows it. */
  async function adviceOn(path: string): Promise<string> {
    for (const [name, content] of Object.entries(DIRT)) await session.edit(name, content);
    await shell('git add staged.txt');
    const cwd = repo.root;
    const why = await machine.call('why', { cwd, path });
    const status = await machine.status(repo);
    const texts = [
      await hears(me),
      await checkSays(me),
      checkText(await check(me)),
      whyText(why),
      ...renderWhy(why),
      ...renderPlan(await machine.call('plan', { cwd })),
      ...renderStatus(status, true),
      // What the app is given.
      JSON.stringify([why, status]),
    ];
    expect(texts.join(' \n')).not.toMatch(COMMAND);
    expect(why.others).toHaveLength(1);
    return why.others[0].advice;
  }

  async function expectSettled(kept: Record<string, string>): Promise<void> {
    await expect.poll(() => check(me)).toMatchObject({ ok: true, findings: [] });
    for (const [path, content] of Object.entries({ ...DIRT, ...kept }))
      expect(repo.read(path)).toBe(content);
  }

  return { me, first, cy: outsider(world, origin), shell, adviceOn, expectSettled };
}

it("no advice holds a command of git's, for any finding and any reader", () => {
  const choices = {
    reason: Object.keys(REASON_MEANINGS),
    situation: ['both-add', 'own-reformat', 'their-reformat', 'pushed', 'left-branch'],
    against: ['integration'],
    actor: [0, 1],
    generated: [true],
    hasSeenIt: [true],
    upstream: [true],
    readerFirst: [true],
  };
  let standings = [{}];
  for (const [key, values] of Object.entries(choices)) {
    standings = standings.flatMap((one) => [
      one,
      ...values.map((value) => ({ ...one, [key]: value })),
    ]);
  }
  const all = OVERLAP_KINDS.flatMap((kind) => standings.map((one) => adviceFor(kind, one)));
  expect([...new Set(all)].filter((advice) => COMMAND.test(advice))).toEqual([]);
});

describe('on a dirty worktree, doing as the advice says', () => {
  const COMMIT = 'git add -A && git commit -m Work';

  it.each([
    ['soft', 'git reset --soft origin/main'],
    ['mixed', 'git reset origin/main'],
    ['committed', 'git reset --soft origin/main && git commit -m Squashed'],
  ])('takes back what a %s reset undoes', async (name, reset) => {
    const { me, cy, shell, adviceOn, expectSettled } = await useScene();
    await me.session.edit(AUTH, changed({ 10: 'ana' }));
    push(cy, 'main', { [DB]: changed({ 5: 'main' }) });
    await shell(`git commit -am Mine && git fetch && ${reset}`);
    expect(await adviceOn(DB)).toContain('restore only these from that commit, in the index too');

    await shell(`git restore --source=origin/main --staged --worktree -- ${DB}`);
    if (name === 'committed') await shell(`git commit -m Restore -- ${DB}`);
    await expectSettled({ [AUTH]: changed({ 10: 'ana' }), [DB]: changed({ 5: 'main' }) });
    expect(me.repo.git('diff', '--cached', 'origin/main', '--', DB)).toBe('');
    expect(me.repo.git('show', ':staged.txt')).toBe('staged');
  });

  it('puts back the lines that a soft reset drops where both changed the file', async () => {
    const { me, cy, shell, adviceOn, expectSettled } = await useScene();
    await me.session.edit(AUTH, changed({ 10: 'ana' }));
    push(cy, 'main', { [AUTH]: changed({ 11: 'main' }) });
    await shell('git commit -am Mine && git fetch && git reset --soft origin/main');
    expect(await adviceOn(AUTH)).toContain('Put those lines back');
    await me.session.edit(AUTH, changed({ 10: 'ana', 11: 'main' }));
    await shell(`git commit -m Both -- ${AUTH}`);
    await expectSettled({ [AUTH]: changed({ 10: 'ana', 11: 'main' }) });
  });

  it('settles a conflict with main, where git stops at it', async () => {
    const { me, cy, shell, adviceOn, expectSettled } = await useScene();
    push(cy, 'main', { [AUTH]: changed({ 10: 'main' }) });
    await me.session.edit(AUTH, changed({ 10: 'ana' }));
    await shell('git fetch');
    expect(await adviceOn(AUTH)).toContain('with: runi sync.');
    await syncIn(me, { action: 'edit' });
    await me.session.edit(AUTH, changed({ 10: 'both' }));
    await syncIn(me, { action: 'continue' });
    await expectSettled({ [AUTH]: changed({ 10: 'both' }) });
  });

  it("settles a conflict with a branch of one's name, which a pull would not bring", async () => {
    const { me, cy, shell, adviceOn, expectSettled } = await useScene();
    push(cy, 'second', { [AUTH]: changed({ 10: 'cy' }) });
    await me.session.edit(AUTH, changed({ 10: 'ana' }));
    await shell('git fetch && git branch --set-upstream-to origin/main');
    expect(await adviceOn(AUTH)).toMatch(
      /with: runi sync --onto origin\/second.*only shares the name, rename/,
    );

    await shell('git branch -m mine');
    await expect
      .poll(async () => (await check(me)).findings.map(({ upstream }) => upstream))
      .toEqual([undefined]);
    await shell('git branch -m second');
    await syncIn(me, { onto: 'origin/second', action: 'edit' });
    await me.session.edit(AUTH, changed({ 10: 'both' }));
    await syncIn(me, { action: 'continue' });
    await expectSettled({ [AUTH]: changed({ 10: 'both' }) });
  });

  it('restacks onto a rewritten branch', async () => {
    const { me, first, shell, adviceOn, expectSettled } = await useScene();
    await first.session.shell('git switch -c lower');
    await first.session.edit(AUTH, changed({ 50: 'lower' }));
    await first.session.shell('git commit -am Lower');
    await shell('git merge lower');
    await me.session.edit(AUTH, changed({ 50: 'reworked' }));
    await shell('git commit -am Rework');
    await first.session.shell('git commit --amend -m Reworded');
    expect(await adviceOn(AUTH)).toContain('runi sync --onto');
    expect(await syncIn(me, { onto: 'lower' })).toMatchObject({ result: 'synced', how: 'rebase' });
    expect(me.repo.git('log', '--format=%s', 'main..')).toBe('Rework\nReworded');
    await expectSettled({ [AUTH]: changed({ 50: 'reworked' }) });
  });

  it('sends the third branch of a stack onto the second, and only once that has restacked', async () => {
    const { me, first, shell } = await useScene();
    await first.session.shell('git switch -c lower');
    await first.session.edit(AUTH, changed({ 50: 'lower' }));
    await first.session.shell('git commit -am Lower');
    const middle = first.repo.worktree('middle');
    middle.write(DB, changed({ 50: 'middle' }));
    middle.commit();
    await me.session.edit('upper.txt', 'upper\n');
    await shell('git merge middle && git add -A && git commit -m Upper');
    await first.session.edit(AUTH, changed({ 50: 'amended' }));
    await first.session.shell('git commit --amend -am Lower');
    const commands = async () => (await checkSays(me)).match(/runi sync --onto \S+/g) ?? [];
    expect([(await check(me)).ok, await commands()]).toEqual([false, []]);
    middle.git('rebase', '-q', '--onto', 'lower', 'HEAD~');
    expect(await commands()).toEqual(['runi sync --onto middle']);
    await syncIn(me, { onto: 'middle' });
    expect((await check(me)).ok).toBe(true);
  });

  it.each(['by hand', 'by a sync'])('leaves a branch that has landed, %s', async (how) => {
    const { me, cy, shell, adviceOn, expectSettled } = await useScene();
    await me.session.edit(AUTH, changed({ 10: 'ana' }));
    await shell('git commit -am Mine && git push origin second');
    squashMerge(cy, 'second');
    push(cy, 'main', { [AUTH]: changed({ 10: 'later' }) });
    await shell('git fetch');
    expect(await adviceOn(AUTH)).toContain('bring over what has not landed, or run: runi sync');

    const carryOver = 'git switch --no-track -c next origin/main && git cherry-pick second';
    if (how === 'by hand') await shell(`${COMMIT} && ${carryOver} && git branch -D second`);
    else expect(await syncIn(me)).toMatchObject({ result: 'synced' });
    await expectSettled({ [AUTH]: changed({ 10: 'later' }) });
  });

  it('regenerates a lockfile in a subdirectory', async () => {
    const { me, cy, shell, adviceOn, expectSettled } = await useScene();
    push(cy, 'main', { [LOCKFILE]: '{ "a": 1 }\n' });
    await me.session.edit(LOCKFILE, '{ "b": 1 }\n');
    await shell('git fetch');
    expect(await adviceOn(LOCKFILE)).toContain('start from their file, and regenerate it');

    await shell(`${COMMIT} && git merge --no-edit -X theirs origin/main`);
    await me.session.edit(LOCKFILE, '{ "a": 1, "b": 1 }\n');
    await expectSettled({});
  });

  it("keeps a teammate's unreviewed branch out of one's own", async () => {
    const { me, cy, shell, adviceOn } = await useScene();
    push(cy, 'side', { [AUTH]: changed({ 10: 'cy' }) });
    await me.session.edit(AUTH, changed({ 10: 'ana' }));
    await shell('git fetch');
    expect(await adviceOn(AUTH)).toContain(
      'Keep off their lines, or run runi sync once it has landed',
    );

    await me.session.edit(AUTH, changed({ 20: 'ana' }));
    await expect.poll(() => check(me)).toMatchObject({ ok: true });
  });
});

it("advises a sync with the upstream, where a teammate's live session has pushed to it", async () => {
  const { ana, bo } = await useLocalPair();
  await ana.session.shell('git switch -qc shared && git push -qu origin shared');
  await bo.session.shell('git fetch -q && git switch -q shared');
  await bo.session.edit(AUTH, changed({ 10: 'bo' }));
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  await ana.session.shell('git commit -qam Ana && git push -q');
  bo.repo.git('fetch', '-q');
  await settle(ana, bo);
  const [{ advice }] = (await check(bo)).findings;
  expect(advice).toContain('runi sync --onto origin/shared');
});

it('advises a sync with main, where a person has merged the other side into the local one', async () => {
  const { machine, first, second } = await useLocalWorktrees();
  await first.session.end();
  await second.session.edit(AUTH, changed({ 10: 'second' }));
  first.repo.write(AUTH, changed({ 10: 'merged' }));
  await machine.status(first.repo);
  first.repo.commit();
  expect((await check(second)).findings).toMatchObject([
    { against: 'integration', advice: expect.stringContaining('runi sync') },
  ]);
});

it('keeps an accept when the other side is then known by its ref, and undoes it there', async () => {
  const { machine, first, second } = await useLocalWorktrees();
  await first.session.edit(AUTH, changed({ 10: 'first' }));
  await second.session.edit(AUTH, changed({ 10: 'second' }));
  const accept = (undo?: true) =>
    machine.call('accept', { cwd: second.repo.root, path: AUTH, undo });
  expect(await accept()).toMatchObject({ count: 1 });
  first.repo.commit();
  await first.session.end();
  expect(await check(second)).toMatchObject({
    ok: true,
    findings: [{ against: 'integration', accepted: true }],
  });
  expect(await accept(true)).toMatchObject({ count: 1 });
  expect((await check(second)).ok).toBe(false);
});

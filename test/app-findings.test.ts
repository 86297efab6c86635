/** How the page lists findings and settles them, on daemons in this process. */
import { describe, expect, it } from 'vitest';
import { gatherCrowd } from '../bench/support/crowd.js';
import { BROWSERS } from './support/browser.js';
import { settle, useLocalPair, useLocalWorktrees } from './support/in-process.js';
import { axeViolations } from './support/page-checks.js';
import { useTab } from './support/tab.js';
import { numberedLines } from './support/world.js';

const TOKEN = 'export function parseToken() {}\nexport function other() {}\n';

describe.each(BROWSERS.slice(0, 1))('findings in %s', (browser) => {
  const sharedTab = useTab(browser);

  it('lists yours first among 100, filters them, and keeps the keyboard’s place', async () => {
    const names = ['x.ts', 'y.sql', 'z.ts'];
    const { ana, bo } = await useLocalPair(
      Object.fromEntries(names.map((name) => [name, numberedLines(30)])),
    );
    const { machine, repo } = ana;
    for (const name of names) {
      await bo.session.edit(name, numberedLines(30, { 5: 'bo' }));
      await ana.session.edit(name, numberedLines(30, { [name === 'x.ts' ? 25 : 5]: 'ana' }));
    }
    const crowd = await gatherCrowd({
      admin: machine.call,
      repository: (await machine.status(repo)).repository.id,
      sessions: 10,
      filesPerSession: 21,
      pathOf: (session, file) => (file === 0 ? 'all.ts' : `a/${session >> 1}-${file}.ts`),
    });
    await settle(bo, ana);
    expect((await machine.status(repo)).overlaps.length).toBeGreaterThan(100);
    const tab = sharedTab();
    await tab.visitApp(machine, repo.root);
    const rows = tab.shown('.finding h3');
    await rows.toMatch(/^y\.sql \| z\.ts \| x\.ts \| a/);
    await tab.fill('Filter', 'all.ts');
    await rows.toBe('all.ts');
    await tab.fill('Filter', '*.sql');
    await rows.toBe('y.sql');
    await tab.fill('Filter', 'conflict');
    await rows.toBe('y.sql | z.ts');

    await tab.press('Escape', 'j', 'j');
    await tab.focused.toContain('z.ts');
    await bo.session.edit('x.ts', numberedLines(30, { 25: 'bo' }));
    await rows.toMatch(/^x\.ts \| y\.sql \| z\.ts/);
    await tab.focused.toContain('z.ts');
    await tab.press('k', 'o');
    await tab.shown('.diff').toContain('+ana');
    await tab.closeDialog();
    await tab.focused.toContain('y.sql');
    await tab.press('o');
    await ana.session.edit('y.sql', numberedLines(30));
    await tab.shown('dialog').toContain('It has ended');
    await tab.closeDialog();
    await tab.focused.toContain('z.ts');
    crowd.close();
  });

  it('mutes and accepts for the side that it names, once, from any worktree', async () => {
    const files = { 'src/token.ts': TOKEN, 'apart.txt': numberedLines(30) };
    const { machine, first: caller, second: definer } = await useLocalWorktrees(files);
    const third = caller.repo.worktree('third');
    await definer.session.edit('src/token.ts', TOKEN.replace(/.*\n/, ''));
    await definer.session.edit('apart.txt', numberedLines(30, { 2: 'one' }));
    await caller.session.edit('apart.txt', numberedLines(30, { 28: 'two' }));
    await caller.session.edit(
      'src/use.ts',
      "import { parseToken } from './token.js';\nparseToken();\n",
    );
    const mutedIn = ({ root }) =>
      expect.poll(async () => (await machine.call('mute', { cwd: root })).patterns);
    const tab = sharedTab();
    const buttons = tab.shown('.finding-actions button');
    const openBreak = async ({ root }) => {
      await tab.visitApp(machine, root);
      await tab.activate('src/token.ts');
      await buttons.toMatch(/in api-second.*in api /);
    };

    await openBreak(caller.repo);
    await tab.doubleClick('Mute in api-second', () =>
      buttons.toContain('Unmute src/token.ts in api-second'),
    );
    await tab.run(`document.querySelectorAll('.finding-actions .form-foot')[1].lastChild.click()`);
    await tab.shown('.finding-head').toContain('muted');
    await mutedIn(caller.repo).toEqual(['src/use.ts']);
    await mutedIn(definer.repo).toEqual(['src/token.ts']);
    expect(await caller.session.prompt()).not.toContain('parseToken');
    expect(await axeViolations(tab)).toEqual([]);

    await openBreak(definer.repo);
    await tab.activate('Unmute src/use.ts in api');
    await mutedIn(caller.repo).toEqual([]);

    await openBreak(third);
    await tab.activate('Unmute src/token.ts in api-second');
    await mutedIn(definer.repo).toEqual([]);
    await tab.doubleClick('Accept in api-second', () =>
      buttons.toContain('Undo accept in api-second'),
    );
    await tab.activate('Mute in api-second');
    await mutedIn(definer.repo).toEqual(['src/token.ts']);
    await mutedIn(third).toEqual([]);
    expect((await machine.call('check', { cwd: definer.repo.root })).ok).toBe(true);
    await tab.activate('Unmute src/token.ts in api-second');
    await tab.closeDialog();
    await tab.activate('apart.txt');
    await buttons.toMatch(/Mute in.*Mute in/);
    await buttons.not.toContain('Accept');

    await tab.visitApp(machine, definer.repo.root);
    await tab.press('5');
    await tab.section('Still open').toMatch(/Breaks.*accepted/);
    await tab.polled(`document.querySelectorAll('.days li').length`).toBe(7);
  });

  it('shows first, and marks, where two long changes collide', async () => {
    const changed = (name: string, first: number) => {
      const places = Array.from({ length: 200 }, (_, index) => [
        first + index * 14,
        `${name} ${'x'.repeat(60)}`,
      ]);
      return numberedLines(3000, { ...Object.fromEntries(places), 2900: `${name} collides` });
    };
    const { ana, bo } = await useLocalPair({ 'long.txt': numberedLines(3000) });
    await ana.session.edit('long.txt', changed('ana', 3));
    await bo.session.edit('long.txt', changed('bo', 10));
    await settle(bo, ana);
    const why = async () => (await ana.machine.runi(['why', 'long.txt'], ana.repo.root)).stdout;
    expect(await why()).toMatch(/they replace:\n.*2900: line 2900/);

    await bo.machine.call('share', { diffs: true });
    await settle(bo, ana);
    expect(await why()).toMatch(
      /Where it collides with yours:\n(.*\n){5}.*\+bo collides[\s\S]*The rest of it/,
    );
    const tab = sharedTab();
    await tab.visitApp(ana.machine, ana.repo.root);
    await tab.activate('long.txt');
    await tab.shown('.diff > :first-child').toMatch(/^Collides @@ -2897.* \| Collides @@ -2897/);
    await tab.shown('[data-collides].added').toBe('2900 +ana collides | 2900 +bo collides');
    await tab.shown('.no-diff').toMatch(/too long to show whole.* \| .*too long to show whole/);
  });

  it('offers the buttons of every finding on a file with many holders', async () => {
    const { ana } = await useLocalPair();
    await ana.session.edit('src/auth.ts', numberedLines(100, { 5: 'ana' }));
    const crowd = await gatherCrowd({
      admin: ana.machine.call,
      repository: (await ana.machine.status(ana.repo)).repository.id,
      sessions: 12,
      filesPerSession: 1,
      pathOf: () => 'src/auth.ts',
    });
    const { overlaps } = await ana.machine.status(ana.repo);
    const { others } = await ana.machine.call('why', { cwd: ana.repo.root, path: 'src/auth.ts' });
    const past = overlaps.find(({ id, advice }) => advice && !others.some((one) => one.id === id));
    const link = new URL((await ana.machine.call('app', { cwd: ana.repo.root })).url);
    link.searchParams.set('finding', past.id);
    await sharedTab().visit(link);
    await sharedTab().shown('.finding-actions').toContain('Mute in api');
    crowd.close();
  });

  it('tells detached worktrees apart, and outlasts the one that it was opened in', async () => {
    const { machine, first, second } = await useLocalWorktrees();
    for (const [index, { repo, session }] of [first, second].entries()) {
      repo.git('switch', '-q', '--detach');
      await session.edit('src/auth.ts', numberedLines(100, { 5: `side ${index}` }));
    }
    const tab = sharedTab();
    await tab.visitApp(machine, second.repo.root);
    await tab.shown('.lane .side-name').toMatch(/worktree api-second \| .*worktree api$/);
    await tab.press('4');
    await tab.shown('.step-title').toMatch(/in (api|api-second) \| .*in (?!\1$)api/);
    await tab.press('2');
    await tab.shown('.work-title').toMatch(/in api-second ·/);
    await tab.shown('.work-title').toMatch(/in api ·/);

    first.repo.git('worktree', 'remove', '--force', second.repo.root);
    await tab.shown('.work-title').toMatch(/^[^|]*in api ·[^|]*$/);
    await tab.shown().not.toContain('Not updating');
  });
});

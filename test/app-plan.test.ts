/** The plan, trials and syncs as the page shows them, on daemons in this process. */
import { describe, expect, it } from 'vitest';
import { tryPlan } from '../actions/trial/try-plan.js';
import { renderWhy } from '../cli/render/why.js';
import { whyText } from '../mcp/why-text.js';
import { contextOf, stateOf, tryIn } from './support/actions.js';
import { BROWSERS } from './support/browser.js';
import { outsider, push } from './support/forecast.js';
import { useLocalWorktrees } from './support/in-process.js';
import { axeViolations, layoutFaults } from './support/page-checks.js';
import { useTab } from './support/tab.js';
import { numberedLines } from './support/world.js';

const TOKEN = 'export function parseToken() {}\nexport function other() {}\n';
const USE = "import { parseToken } from './token.js';\nparseToken();\n";
/** The build fails where both flags are there. */
const RUN = 'if [ -e flag-a -a -e flag-b ]; then echo "<b>both flags</b>"; exit 1; fi';

describe.each(BROWSERS)('plans and syncs in %s', (browser) => {
  const sharedTab = useTab(browser);

  it('says what a sync would do, and copies the command without running it', async () => {
    const files = { 'a.txt': numberedLines(30), 'CHANGELOG.md': '# Changes\n' };
    const {
      world,
      origin,
      machine,
      second: { repo, session },
    } = await useLocalWorktrees(files);
    push(outsider(world, origin), 'main', {
      'a.txt': numberedLines(30, { 5: 'landed' }),
      'CHANGELOG.md': '# Changes\n- theirs\n',
    });
    repo.git('fetch', '-q');
    await session.edit('CHANGELOG.md', '# Changes\n- ours\n');
    await session.edit('a.txt', numberedLines(30, { 5: 'ours' }));
    const why = await machine.call('why', { cwd: repo.root, path: 'a.txt' });
    for (const text of [renderWhy(why).join('\n'), whyText(why)])
      expect(text).toMatch(/runi sync would stop on "?a\.txt/);
    const tab = sharedTab();
    await tab.visitApp(machine, repo.root);
    await tab.activate('a.txt');
    await tab.shown('.advice').toContain('runi sync would stop on a.txt');
    await tab.shown('.command code').toMatch(/runi sync --edit$/);
    await tab.closeDialog();

    await session.edit('a.txt', numberedLines(30));
    const before = stateOf(repo);
    await tab.activate('CHANGELOG.md');
    await tab.shown('.advice').toContain('would go through, and settle CHANGELOG.md');
    expect(await axeViolations(tab)).toEqual([]);
    await tab.activate('Copy command');
    await tab.shown('.command').toContain('Copied');
    await tab.closeDialog();
    await tab.press('/');
    await tab.page.keyboard.down('Control');
    await tab.press('v');
    await tab.page.keyboard.up('Control');
    await tab.state('Filter', 'value').toBe(`cd ${repo.root} && runi sync`);
    expect(stateOf(repo)).toEqual(before);
  });

  it('draws a lane for each target, with stacks, evidence and what to change', async () => {
    const { world, origin, machine, first, second } = await useLocalWorktrees({
      'src/token.ts': TOKEN,
    });
    const { repo } = first;
    const cy = outsider(world, origin);
    push(cy, 'release/1', { VERSION: '1\n' });
    cy.git('switch', '-qc', 'backport');
    cy.write('fix.txt', 'fix\n');
    cy.commit();
    cy.git('push', '-q', 'origin', 'backport');
    push(cy, 'a-flag', { 'flag-a': 'a\n' });
    push(cy, 'a-removal', { 'src/token.ts': TOKEN.replace(/.*\n/, '') });
    cy.git('switch', '-qc', 'upper');
    cy.write('upper.txt', 'upper\n');
    cy.commit();
    cy.git('push', '-q', 'origin', 'upper');
    repo.git('fetch', '-q');
    await second.session.edit('src/use.ts', USE);
    const tab = sharedTab();
    await tab.visitApp(machine, repo.root);
    await tab.press('4');
    const steps = tab.section('Order of merging into main');
    await tab
      .section('Order of merging into release/1')
      .toMatch(/backport .*Clean Lines, changed just now/);
    await steps.toMatch(/upper \S+ · pushed · on top of a-removal/);
    await steps.toMatch(
      /second .*Breaks .*To change: src\/use\.ts line 2 calls parseToken.*Lines and names/,
    );

    cy.git('switch', '-qc', 'b-flag', 'origin/main');
    cy.write('flag-b', 'b\n');
    cy.commit();
    repo.git('fetch', '-q', cy.root, 'b-flag:b-flag');
    await steps.toContain('b-flag');

    await tryPlan(contextOf(first), { run: RUN });
    await steps.toMatch(/Breaks Passes alone, and fails with .-flag.*A trial, just now/);
    await steps.toMatch(/upper .*Passes .*A trial, just now/);
    await steps.toMatch(/Clean Passed together with \S+ \(step \d\)/);
    await tab.activate('Output of the trial');
    await tab.shown('.step .output').toBe('<b>both flags</b>');
    expect(await axeViolations(tab)).toEqual([]);
    for (const width of [320, 1280]) {
      await tab.resize(width);
      expect(await layoutFaults(tab)).toEqual([]);
    }

    repo.git('merge', '-q', 'origin/a-flag');
    await machine.status(repo);
    await tab.visit(tab.page.url());
    await tab.shown('.step .branch').toContain('upper');
    await tab.shown('.step .branch').not.toContain('main');
    await tab.shown('.lane-head').toBe('main | release/1');
  });

  it('opens a failed trial’s finding to its output, as `runi why` does', async () => {
    const { machine, first, second } = await useLocalWorktrees();
    first.repo.git('switch', '-qc', 'first');
    await first.session.edit('flag-a', 'a\n');
    await second.session.edit('flag-b', 'b\n');
    await tryIn(first, { with: ['second'], run: RUN });
    const why = await machine.call('why', { cwd: first.repo.root, path: 'flag-a' });
    expect(renderWhy(why).join('\n')).toContain('│ <b>both flags</b>');
    expect(whyText(why)).toContain('```\n<b>both flags</b>\n```');
    const tab = sharedTab();
    await tab.visitApp(machine, first.repo.root);
    await tab.activate('flag-');
    await tab.shown('dialog .output').toBe('<b>both flags</b>');

    await tab.closeDialog();
    await tab.press('4');
    await tab.shown('.step > .badge').toContain('Breaks');
    // Only the plan is held back, as when git is slow to answer for it.
    await tab.run(`const plainFetch = fetch;
      const released = new Promise((resolve) => { window.release = resolve; });
      window.fetch = async (url, options) => {
        if (url.endsWith('/plan')) await released;
        return plainFetch(url, options);
      }; 0`);
    await first.session.edit('broken', 'broken\n');
    await tryIn(first, { run: 'if [ -e broken ]; then echo alone; exit 1; fi' });
    await tab.shown('section:has(.stale .plan)').toContain('Updating…');
    await tab.run('release()');
    await tab.shown('.card:not(.stale) .step').toContain('fails on its target alone');
    await tab.activate('Output of the trial');
    await tab.shown('.step .output').toBe('alone');
  });
});

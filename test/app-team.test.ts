/** The page when a part of the team is out of reach, on daemons in this process. */
import { describe, expect, it } from 'vitest';
import { BROWSERS } from './support/browser.js';
import { settle, useLocalPair, useLocalWorld } from './support/in-process.js';
import { axeViolations, greenParts, layoutFaults } from './support/page-checks.js';
import { useTab } from './support/tab.js';
import { numberedLines } from './support/world.js';

describe.each(BROWSERS.slice(0, 1))('the team in %s', (browser) => {
  const sharedTab = useTab(browser);

  it('shows the last known state, dated and grey, while the relay is away', async () => {
    const { ana, bo, relay } = await useLocalPair();
    ana.repo.git('switch', '-q', '-c', 'ours');
    bo.repo.git('switch', '-q', '-c', 'theirs');
    await ana.session.edit('src/auth.ts', numberedLines(100, { 5: 'ana' }));
    await bo.session.edit('src/auth.ts', numberedLines(100, { 5: 'bo' }));
    await ana.session.edit('src/db.ts', numberedLines(100, { 5: 'ana' }));
    await bo.session.edit('src/db.ts', numberedLines(100, { 50: 'bo' }));
    await bo.session.edit('lib/only-bo.ts', 'bo\n');
    await settle(bo, ana);
    const tab = sharedTab();
    await tab.visitApp(ana.machine, ana.repo.root, 390);
    await tab.section('Overlaps').toContain('bo claude theirs');
    expect(await greenParts(tab)).not.toEqual([]);

    await relay.stop();
    await tab.shown('.stale-notice').toMatch(/relay is out of reach.*last seen, just now/);
    await tab.section('Overlaps').toMatch(/Conflict.*bo claude theirs.*Apart.*bo claude theirs/);
    await tab.section('Live sessions').toMatch(/bo.*Last seen (working|idle)/);
    expect(await axeViolations(tab)).toEqual([]);
    expect(await layoutFaults(tab)).toEqual([]);
    await tab.run('scrollTo(0, document.body.scrollHeight)');
    const top = `document.querySelector('.stale-notice').getBoundingClientRect().top`;
    await tab.polled(`scrollY > 200 && ${top} >= 0 && ${top} < 100`).toBe(true);
    expect(await greenParts(tab)).toEqual([]);
    await tab.press('2');
    await tab.section('Where work is gathering').toContain('lib');
    await tab.section('Members').not.toMatch(/unmerged|Offline/);
    expect(await greenParts(tab)).toEqual([]);
    await tab.press('4');
    await tab.shown('.step > .badge').toBe('Unsure | Rebase');
    expect(await greenParts(tab)).toEqual([]);

    await relay.restart();
    await tab.shown('.step > .badge').toBe('Clean | Rebase');
    await tab.shown('.stale-notice').toBe('');
  });

  it('lists an absent machine’s branch once, and gets a message to its owner’s next session', async () => {
    const { ana, bo, relay, member } = await useLocalPair();
    const desktop = await member('desktop', await relay.invite('bo'));
    await bo.session.edit('one.ts', 'one\n');
    await (await bo.machine.session(bo.repo)).edit('two.ts', 'two\n');
    await settle(bo, ana);
    const tab = sharedTab();
    await tab.visitApp(ana.machine, ana.repo.root);
    await tab.press('2');

    const text = '    indented\nnot indented';
    await tab.activate('Message bo');
    await tab.fill('Message', text);
    await tab.closeDialog();
    await ana.session.edit('three.ts', 'three\n');
    await tab.section('Members').toContain('three.ts');
    await tab.page.reload();
    await tab.activate('Message bo');
    await tab.state('Message', 'value').toBe(text);
    await tab.activate('Send');
    await tab.section('Sent').toContain('Waiting');

    await bo.machine.service.stop();
    await tab.shown('.work.unmerged').toMatch(/^[^|]*one\.ts two\.ts$/);
    const next = await desktop.machine.session(desktop.repo);
    await expect.poll(() => next.prompt()).toContain(JSON.stringify(text));
    await tab.section('Sent').toContain('Delivered');
    await bo.machine.restart();
    await settle(bo);
    expect(await bo.session.prompt()).not.toContain('indented');
  });

  it('shares an offered repository from its gap, and explains patterns', async () => {
    const local = useLocalWorld();
    const relay = await local.relay();
    const machine = local.machine('bo');
    const anasLink = await relay.invite('ana');
    await machine.call('join', { link: await relay.invite('bo') });
    const ana = await local.worker('ana', anasLink);
    await ana.session.edit('src/auth.ts', 'ana\n');
    const repo = machine.clone(local.origin);
    await settle(ana, { machine, repo });
    const tab = sharedTab();
    await tab.visitApp(machine, repo.root);
    await tab.section('Gaps').toMatch(/you have not shared it.*runi track/);
    expect(await axeViolations(tab)).toEqual([]);
    await tab.activate('Share with acme');
    await tab.section('Live sessions').toMatch(/ana.*src\/auth\.ts/);
    await tab.section('Gaps').toBe('');

    await tab.press('3');
    await tab.fill('Second pattern', 'src/a.ts');
    for (const [pattern, hint] of [
      ['**.ts', /read as "\*\.ts".*write "\*\*\/\*\.ts"/],
      ['[ab].ts', /read as a name with brackets.*one pattern for each/],
      ['a.ts,b.ts', /read as one name with a comma.*"a\.ts" and "b\.ts"/],
    ] as const) {
      await tab.fill('First pattern', pattern);
      await tab.shown('.verdict').toMatch(hint);
    }
  });
});

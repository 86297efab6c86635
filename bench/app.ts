/** The page on a large team, through a real relay and daemon, in Chromium. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Browser, Page } from 'puppeteer-core';
import { BROWSERS, launchBrowser } from '../test/support/browser.js';
import { World } from '../test/support/world.js';
import { type Figure, type Measure, median } from './report.js';
import { gatherCrowd } from './support/crowd.js';

const SESSIONS = 200;
const FILES_PER_SESSION = 100;
const SHARED_FILES_PER_SESSION = 10;
const ROUNDS = 7;
const TARGET = 1_000;

/** Milliseconds. */
type Visit = Record<'empty' | 'load' | 'team' | 'filter', number>;

/** Sessions come in pairs that share some files, so there are overlaps to grade and draw. */
function pathOf(session: number, file: number): string {
  const part = file < SHARED_FILES_PER_SESSION ? Math.floor(session / 2) : session;
  return `packages/part${part}/src/area${file % 10}/file${file}.ts`;
}

/**
 * Runs `action` in the page, and gives the time until the frame after `condition` first holds.
 * With no action the time is counted from the start of the navigation.
 */
function timeUntil(page: Page, condition: string, action?: string): Promise<number> {
  return page.evaluate(`(async () => {
    const start = ${action ? 'performance.now()' : 0};
    ${action ?? ''};
    while (!(${condition})) await new Promise(requestAnimationFrame);
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - start;
  })()`) as Promise<number>;
}

/** One visit to each page, each in a new profile with an empty cache. */
async function visit(browser: Browser, emptyUrl: string, link: string): Promise<Visit> {
  const profile = await browser.createBrowserContext();
  const blank = await profile.newPage();
  await blank.goto(emptyUrl);
  const empty = await timeUntil(blank, `document.querySelector('h1')`);
  await profile.close();

  const page = await (await browser.createBrowserContext()).newPage();
  await page.goto(link);
  const load = await timeUntil(page, `document.querySelector('.session')`);
  const team = await timeUntil(
    page,
    `document.querySelector('.tile')`,
    `document.querySelector('a[href*="view=team"]').click()`,
  );
  const filter = await timeUntil(
    page,
    `document.querySelectorAll('.member').length === 1`,
    `const box = document.getElementById('filter');
    box.value = 'part150/';
    box.dispatchEvent(new Event('input'))`,
  );
  await page.browserContext().close();
  return { empty, load, team, filter };
}

export async function run(): Promise<Figure[]> {
  if (!BROWSERS.includes('chromium')) return [];
  const world = new World();
  const browser = await launchBrowser('chromium', world.root);
  const server = createServer((_, response) => response.end('<!doctype html><h1>Empty</h1>'));
  try {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const emptyUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
    const relay = await world.relay();
    const { machine, repo } = await world.member('ana', relay.invite('ana'), world.origin());
    const crowd = await gatherCrowd({
      admin: machine.call,
      repository: (await machine.status(repo)).repository.id as string,
      sessions: SESSIONS,
      filesPerSession: FILES_PER_SESSION,
      pathOf,
    });
    const { sessions, overlaps } = await machine.status(repo);
    const files = sessions.flatMap((session) => session.files).length;
    if (files !== SESSIONS * FILES_PER_SESSION) throw new Error(`The daemon sees ${files} files.`);

    const visits: Visit[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      const { url } = await machine.call('app', { cwd: repo.root });
      visits.push(await visit(browser, emptyUrl, url));
    }
    crowd.close();

    const measure = (label: string, key: keyof Visit): Measure => ({
      label,
      value: median(visits.map((each) => each[key])),
      unit: 'ms',
    });
    const baseline = measure('loading an empty page', 'empty');
    const scene = `${sessions.length} sessions, ${files} files and ${overlaps.length} overlaps`;
    const load = measure(`page drawn with ${scene}`, 'load');
    return [
      { ...load, baseline, target: { text: 'under 1 s', met: load.value < TARGET } },
      { ...measure('switch to Team and its map', 'team'), baseline },
      { ...measure('filter by a path', 'filter'), baseline },
    ];
  } finally {
    server.close();
    await browser.close();
    await world.close();
  }
}

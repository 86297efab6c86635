import { expect, test } from 'vitest';
import { observe } from '../daemon/model/history/observe.js';
import { LIMITS } from '../shared/limits.js';
import { DAY, MINUTE, SECOND } from '../shared/timing.js';
import { settle, useLocalPair } from './support/in-process.js';
import { numberedLines } from './support/world.js';

const write = ({ session }, path, text) =>
  session.edit(path, numberedLines(100, text ? { 40: text } : {}));
const reportOf = ({ machine, repo }, more = {}) =>
  machine.call('report', { cwd: repo.root, ...more });
const outcomes = ({ rows }) => rows.map(({ path, outcome }) => `${path} ${outcome}`).sort();

test("each finding ends gone, landed or open, teammates' included, and outlasts a restart", async () => {
  const { ana, bo, worker, relay } = await useLocalPair();
  const cy = await worker('cy', await relay.invite('cy'));
  for (const path of ['src/auth.ts', 'src/db.ts', 'src/routes.ts']) {
    await write(ana, path, 'ana');
    await write(bo, path, 'bo');
  }
  await settle(ana, bo, cy);
  await bo.session.prompt();
  await write(bo, 'src/auth.ts', undefined);
  ana.repo.git('commit', '-qm', 'Lands', 'src/db.ts');
  ana.repo.git('push', '-q');
  await settle(ana, bo, cy);
  bo.repo.git('fetch', '-q');

  const ended = ['src/auth.ts gone', 'src/db.ts landed', 'src/routes.ts open'];
  expect(outcomes(await reportOf(cy))).toEqual(ended);
  await bo.machine.restart();
  const report = await reportOf(bo);
  // What has landed now conflicts with main.
  expect(outcomes(report)).toEqual([...ended, 'src/db.ts open'].sort());
  expect(report).toMatchObject({ found: 4, told: 3, gone: 1, landed: 1, open: 2 });
  expect(report.medianWarningMs).toBeGreaterThan(0);
  expect(report.medianWarningMs).toBeLessThan(MINUTE);
  expect((await reportOf(cy)).told).toBe(0);

  cy.machine.clock.skip(8 * DAY);
  expect([(await reportOf(cy)).found, (await reportOf(cy, { within: 30 * DAY })).found]).toEqual([
    0, 3,
  ]);
});

test('what goes out of sight is not gone, and what a side ignores is not named', async () => {
  const { ana, bo } = await useLocalPair();
  await write(ana, 'src/auth.ts', 'ana');
  await write(bo, 'src/auth.ts', 'bo');
  await settle(ana, bo);
  ana.repo.write('.runi-ignore', 'src/auth.ts\n');
  await settle(ana, bo);
  for (const member of [ana, bo]) {
    const report = await reportOf(member);
    expect(report).toMatchObject({ found: 1, gone: 0, open: 1 });
    expect(JSON.stringify(report)).not.toContain('auth.ts');
  }
});

test('the history is bounded, and drops what has ended before what is open', () => {
  const finding = (index) => ({
    id: `f${index}`,
    kind: 'conflict',
    sides: ['a', 'b'].map((work) => ({
      work,
      branch: work,
      path: `${index}.ts`,
      file: {},
      holdings: [],
      changedAt: 0,
    })),
  });
  const seeing = (from, count) => ({
    repository: 'api',

    isOutOfSight: () => false,
    isPaused: () => false,
    forecast: {
      findings: Array.from({ length: count }, (_, at) => finding(from + at)),
      gaps: [],
      unfetched: new Set(),
      isOfAll: true,
      hasLanded: () => false,
    },
  });
  const most = LIMITS.findingsRecorded;
  const records = observe(observe([], seeing(0, most), 0), seeing(100, most - 50), SECOND);
  expect(records).toHaveLength(most);
  expect(records.filter(({ outcome }) => outcome === 'open')).toHaveLength(most - 50);
  expect(observe(records, seeing(0, 0), 91 * DAY)).toEqual([]);
});

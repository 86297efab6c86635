import { rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { homeOf, makePrivateDirectory } from '../../shared/node/home.js';
import { useWorld } from '../../test/support/use-world.js';
import { CLOCK_LAG } from '../platform/stamp.js';
import { HookInbox } from './hook-inbox.js';

function scratchHome() {
  const home = homeOf(useWorld().root);
  makePrivateDirectory(home.state);
  return home;
}

/** The time that the service is given for an event that arrives with the file clock `lag` behind. */
async function timesOf(home, type: string, lag: number) {
  const given = [];
  const service = { hook: async (_event, { at }) => given.push(at) };
  const inbox = new HookInbox(home, service, pino({ enabled: false }));
  const at = Date.now() + lag;
  await inbox.receive({ type, agent: 'claude' }, { at }, async () => true);
  await setImmediate();
  return { arrived: at, given: given[0] };
}

test.each(['edit-start', 'shell-start'])(
  '%s comes before the write that follows it, though file times lag by several ticks',
  async (type) => {
    const home = scratchHome();
    const { given } = await timesOf(home, type, 80);
    const file = join(home.user, 'written');
    writeFileSync(file, 'by the tool');
    expect(given).toBeLessThanOrEqual(Math.ceil(statSync(file).ctimeMs) + CLOCK_LAG);
  },
);

test("a tool's end keeps its time, so that the tool's last write stays inside it", async () => {
  const { arrived, given } = await timesOf(scratchHome(), 'shell-end', 80);
  expect(given).toBe(arrived);
});

test("a start keeps its time where the home's disk has another computer's clock", async () => {
  const { arrived, given } = await timesOf(scratchHome(), 'edit-start', 1_000);
  expect(given).toBe(arrived);
});

test('a start keeps its time where the file clock cannot be read', async () => {
  const home = scratchHome();
  rmSync(home.state, { recursive: true });
  const { arrived, given } = await timesOf(home, 'edit-start', 80);
  expect(given).toBe(arrived);
});

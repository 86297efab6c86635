import { existsSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { homeOf, makePrivateDirectory } from '../../shared/node/home.js';
import { NOTE_SUFFIX, spool, spoolDirectoryOf, spooledFiles } from '../../shared/node/spool.js';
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
  await inbox.receive(
    { type, agent: 'claude' },
    { at, left: new Promise(() => {}) },
    async () => true,
  );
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

/** An inbox whose service takes events only once `open` is called. */
function slowInbox(home) {
  const taken = [];
  let open: () => void;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  const hook = async ({ session }, { at, entered }) => {
    await opened;
    taken.push([session, at]);
    entered?.();
  };
  const inbox = new HookInbox(home, { hook }, pino({ enabled: false }));
  const receive = (session, at, left = new Promise(() => {})) =>
    inbox.receive(eventOf(session), { at, left, findAgent: () => undefined }, async () => false);
  return { inbox, taken, open, receive };
}

const eventOf = (session) => ({ type: 'prompt', agent: 'claude', session, cwd: '/', text: 'hush' });

function leaveNote(home, pid) {
  makePrivateDirectory(spoolDirectoryOf(home));
  const note = join(spoolDirectoryOf(home), `${pid}${NOTE_SUFFIX}`);
  writeFileSync(note, '');
  return note;
}

test('an event that outlasts its hook takes effect once', async () => {
  const home = scratchHome();
  const { inbox, taken, open, receive } = slowInbox(home);
  const receiving = receive('a', 1, Promise.resolve());
  await expect.poll(() => spooledFiles(home)).toHaveLength(1);

  const replaying = inbox.replaySpool();
  open();
  await Promise.all([receiving, replaying]);

  expect(taken).toEqual([['a', 1]]);
  await expect.poll(() => spooledFiles(home)).toEqual([]);
});

test('an event that outlasts its hook and its daemon reaches the next, without its text', async () => {
  const home = scratchHome();
  void slowInbox(home).receive('a', 1, Promise.resolve());
  await expect.poll(() => spooledFiles(home)).toHaveLength(1);
  expect(readFileSync(spooledFiles(home)[0], 'utf8')).not.toContain('hush');

  const next = slowInbox(home);
  next.open();
  await next.inbox.replaySpool();

  expect(next.taken).toEqual([['a', 1]]);
});

test('events keep their order, whichever way each of them comes', async () => {
  const home = scratchHome();
  const { taken, open, receive } = slowInbox(home);
  open();
  const note = leaveNote(home, 7);
  const receiving = [receive('left', 2, Promise.resolve()), receive('waits', 4)];
  await setImmediate();

  spool(home, { at: 3, event: eventOf('later') });
  spool(home, { at: 1, event: eventOf('noted') });
  rmSync(note);
  await Promise.all(receiving);

  expect(taken.map(([session]) => session)).toEqual(['noted', 'left', 'later', 'waits']);
});

test('nothing waits for a hook that sent its payload, or for a note that is old', () => {
  const home = scratchHome();
  const { inbox } = slowInbox(home);
  inbox.hasPayloadOf('7');
  leaveNote(home, 7);
  const old = leaveNote(home, 8);
  utimesSync(old, 1, 1);

  expect(inbox.replaySpool()).toBeUndefined();
  expect(existsSync(old)).toBe(false);
});

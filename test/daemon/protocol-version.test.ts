import { expect, onTestFinished, test } from 'vitest';
import { PROTOCOL_VERSION } from '../../shared/protocol.js';
import { TIMING } from '../../shared/timing.js';
import { useLocalWorld } from '../support/in-process.js';
import { Tap } from '../support/tap.js';
import { numberedLines } from '../support/world.js';

/** Ana is a member, and the relay now hears another version of the protocol from her. */
async function speaking(protocol: number) {
  const local = useLocalWorld();
  const relay = await local.relay();
  const tap = await Tap.open(relay.url);
  onTestFinished(() => tap.close());
  const ana = await local.worker('ana', await relay.invite('ana', tap.url));
  tap.rewrite = (text) => text.replace(/"protocol":\d+/, `"protocol":${protocol}`);
  await ana.machine.restart();
  return { ...ana, tap };
}

test.for([
  [PROTOCOL_VERSION - 1, 'Runi on this machine is too old', 'Upgrade Runi on this machine'],
  [PROTOCOL_VERSION + 1, 'The relay is too old', 'Ask its operator to upgrade'],
])(
  'with protocol %i the older side is named, and local warnings go on',
  async ([version, cause, fix]) => {
    const { machine, repo, session, tap } = await speaking(version);
    const second = await machine.session(repo.worktree('second'));
    await session.edit('src/auth.ts', numberedLines(100, { 5: 'first' }));
    await second.edit('src/auth.ts', numberedLines(100, { 5: 'second' }));
    expect(JSON.stringify((await machine.status(repo)).problems)).toMatch(
      new RegExp(`${cause}.*${fix}`),
    );
    const told = await session.prompt();
    expect(told).toContain(cause);
    expect(told).toContain('CONFLICT "src/auth.ts"');

    tap.rewrite = (text) => text;
    machine.clock.skip(TIMING.reconnectRefused);
    await expect.poll(async () => (await machine.status(repo)).relay).toBe('connected');
  },
);

test('leaving a relay of another version does not claim to have revoked the token', async () => {
  const { machine } = await speaking(PROTOCOL_VERSION + 1);
  expect(await machine.call('leave', {})).toMatchObject({ revoked: false });
});

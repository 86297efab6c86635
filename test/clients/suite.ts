import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Client } from './clients.js';
import { FINISH, type Step } from './mock-model.js';
import { alone, SHARED, WARNING, withTeammate } from './stage.js';

const BRIEFING = 'others are at work in this repository';

/** What every real client must do once `runi setup` has run. */
export function testClient(client: Client): void {
  test('is warned at its next prompt, and its status call names the other session', async () => {
    const { agent, repo, held, ours, theirs, theyEdit, untilConflict } = await withTeammate(client);
    await theyEdit('src/db.ts', { 40: 'theirs' });
    const first = await agent.run(
      client.read(repo.path('src/db.ts')),
      client.write(repo.path(SHARED), 'ours'),
      client.shell('cp src/db.ts src/copy.ts'),
      untilConflict,
      () => expect.poll(held).toEqual([`${client.name} src/copy.ts`, `${client.name} ${SHARED}`]),
    );
    for (const text of [BRIEFING, 'HELD \\"', WARNING])
      expect(first.requests.join()).not.toContain(text);

    const claimed = [{ agent: client.name, claims: [{ pattern: 'docs/**' }] }];
    const next = await agent.resume(
      client.runi('runi_team_status'),
      client.runi('runi_claim', { patterns: ['docs/**'] }),
      () => expect.poll(ours).toMatchObject(claimed),
    );
    expect(next.requests[0]).toContain(WARNING);
    const mentions = (request = '', id = '') => request.split(id).length;
    const { id } = await theirs();
    expect(mentions(next.requests[1], id)).toBeGreaterThan(mentions(next.requests[0], id));
    await expect.poll(ours).toEqual([]);
  }, 180_000);

  test("the user's denial of one of Runi's tools wins, and leaves the others allowed", async () => {
    const { agent, ours, theirs } = await withTeammate(client);
    agent.deny('runi_team_status', 'runi_claim');
    const { requests } = await agent.run(
      client.runi('runi_team_status'),
      client.runi('runi_claim', { patterns: ['docs/**'] }),
      async () => expect((await ours()).flatMap(({ claims }) => claims)).toEqual([]),
      client.runi('runi_check'),
    );
    const { id } = await theirs();
    expect(requests.join()).not.toContain(id);
    const checked = requests.map((request) => request.includes('Runi: No conflicts'));
    expect(checked).toEqual([false, false, false, true]);
  });

  test('under guard deny, a first edit goes through with a warning and a second does not', async () => {
    const { agent, machine, repo, theirs, theyClaim } = await withTeammate(client);
    await machine.call('config', { key: 'guard', value: 'deny' });
    await theyClaim('src/billing/**');
    await expect.poll(theirs).toMatchObject({ claims: [{ pattern: 'src/billing/**' }] });
    const path = repo.path('src/billing/tax.ts');
    repo.write('src/billing/.keep', '');
    const { requests } = await agent.run(
      client.write(path, 'first'),
      client.rewrite?.(path, 'first', 'second') ?? client.write(path, 'second'),
    );
    expect(repo.read('src/billing/tax.ts')).toBe('first\n');
    const warnings = requests.map((request) => request.split('src/billing/**').length - 1);
    expect(warnings).toEqual([0, 1, 2]);
    const { rows } = await machine.call('log', {});
    const answers = rows.filter(({ type }) => type === 'guard').map(({ answer }) => answer);
    expect(answers.sort()).toEqual(['deny', 'warn']);
  });

  test('under autonomous, one prompt brings the briefing, the note on a read and the conflict', async () => {
    const { agent, machine, repo, theyEdit } = await withTeammate(client);
    await theyEdit('src/auth.ts', { 40: 'theirs', 41: 'theirs' });
    await machine.call('config', { key: 'mode', value: 'autonomous' });
    const overlaps = async () => (await machine.status(repo)).overlaps;
    const { requests } = await agent.run(
      client.read(repo.path('src/auth.ts')),
      client.shell(`sed -i.bak 's/^line 40$/ours/' src/auth.ts`),
      // On a loaded machine the scan can outlast the hook's wait, and the next tool has the news.
      () => expect.poll(overlaps).toMatchObject([{ kind: 'conflict' }]),
      client.read(repo.path('README.md')),
    );
    const times = (text: string) => requests.map((request) => request.split(text).length - 1);
    expect(times(BRIEFING)).toEqual([1, 1, 1, 1]);
    expect(times('lines 40-41')).toEqual([0, 1, 1, 1]);
    expect(times('CONFLICT \\"src/auth.ts\\"')).toEqual([0, 0, expect.toBeOneOf([0, 1]), 1]);
  });

  test('a run that ends on a conflict unheard is counted by doctor and report', async () => {
    const { agent, machine, repo, untilConflict } = await withTeammate(client);
    const { requests } = await agent.run(client.write(repo.path(SHARED), 'ours'), untilConflict);
    expect(requests.join()).not.toContain(WARNING);
    const counted = /1 session ended on a conflict.*runi config mode autonomous/s;
    const printed = async (command: string) => (await machine.runi([command], repo.root)).stdout;
    await expect.poll(() => printed('report')).toMatch(counted);
    expect(await printed('doctor')).toMatch(counted);
  });

  // OpenCode has no hook that keeps a turn from ending.
  if (client.name !== 'opencode') {
    test('under stop-check, it hears a conflict as it finishes, and goes on once', async () => {
      const { agent, machine, repo, theyEdit, untilConflict } = await withTeammate(client);
      await theyEdit('src/new.ts', { 1: 'theirs' });
      await machine.call('config', { key: 'stop-check', value: 'on' });
      const overlaps = async () => (await machine.status(repo)).overlaps;
      const { requests } = await agent.run(
        client.write(repo.path(SHARED), 'ours'),
        untilConflict,
        FINISH,
        client.write(repo.path('src/new.ts'), 'ours'),
        () => expect.poll(overlaps).toHaveLength(2),
      );
      expect(requests.map((request) => request.includes(WARNING))).toEqual([
        false,
        false,
        true,
        true,
      ]);
    });
  }

  const { subagent } = client;
  if (subagent) {
    test("a subagent is warned, and its edit is its parent's", async () => {
      const { agent, repo, held, ours, untilConflict } = await withTeammate(client);
      const child = agent.model.turn(client.write(repo.path('src/sub.ts'), 'sub'));
      await agent.run(
        client.write(repo.path(SHARED), 'ours'),
        untilConflict,
        subagent(child.prompt),
        () => expect.poll(held).toContain(`${client.name} src/sub.ts`),
        () => expect.poll(ours).toHaveLength(1),
      );
      expect(child.requests[0]).toContain(WARNING);
    });
  }

  test("finishes with the daemon hung, the daemon dead, and Runi's files deleted", async () => {
    const { agent, machine, repo, held } = await alone(client);
    const expectEdit = async (name: string, ...checks: Step[]) => {
      await agent.run(client.write(repo.path(name), name), ...checks);
      expect(repo.read(name)).toBe(`${name}\n`);
    };
    // Otherwise the client would end a hook that hangs, and finish whatever Runi does.
    agent.waitForHooks();
    await expectEdit('well', () => expect.poll(held).toEqual([`${client.name} well`]));

    agent.env.RUNI_HOOK_TIMEOUT = undefined;
    process.kill(machine.daemonPid as number, 'SIGSTOP');
    await expectEdit('hung');
    await machine.killDaemon();
    // Only a hook can have started this daemon.
    await expectEdit('dead', () => expect.poll(() => machine.daemonPid).toBeDefined());
    // It must not outlive its pid file.
    await machine.call('health', {});
    await machine.killDaemon();
    rmSync(join(machine.home, '.runi'), { recursive: true });
    await expectEdit('deleted');
    expect(existsSync(join(machine.home, '.runi'))).toBe(false);
  }, 180_000);
}

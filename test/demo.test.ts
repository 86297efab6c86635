import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isLoss } from '../shared/finding.js';
import { connectToDaemon } from '../shared/node/client.js';
import { homeOf } from '../shared/node/home.js';
import { DIST } from '../shared/node/install.js';
import { OVERLAP_KINDS } from '../shared/overlap-kinds.js';
import { run } from './support/run.js';
import { terminalIn } from './support/terminal.js';
import { useWorld } from './support/use-world.js';

/** A user with an empty home and a temporary folder of their own. */
function newcomer() {
  const world = useWorld();
  const temporary = join(world.root, 'temp files');
  mkdirSync(temporary);
  const { home, env } = world.machine('user', { TMPDIR: temporary });
  const processes = () =>
    execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' })
      .split('\n')
      .filter((line) => line.includes(temporary));
  const leftovers = () => [...readdirSync(home), ...readdirSync(temporary), ...processes()];
  return { home, env, temporary, processes, leftovers, ...terminalIn({ root: home, env }) };
}

/** As a terminal does it: to the whole process group. */
async function pressCtrlC({ child }) {
  process.kill(-child.pid, 'SIGINT');
  return (await once(child, 'close'))[0];
}

test('npm start shows a real warning, ends by itself and leaves nothing', async () => {
  const { home, env, leftovers } = newcomer();
  const { code, stdout, stderr } = await run(process.execPath, [join(DIST, 'start.cjs')], {
    cwd: home,
    env,
  });
  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(
    /agent is told:\n +Runi: 2 overlaps.*\n +CONFLICT "src\/auth\/login.ts".* ana /,
  );
  expect(stdout).toContain('APART "src/routes.ts"');
  expect(stdout).toMatch(
    /runi sync --onto .*Synced with fix-login.*CLEARED "src\/auth\/login.ts"/s,
  );
  expect(stdout).toMatch(/Their task: Fix the login.*\+ +const again = .*What to do: /s);
  expect(leftovers()).toEqual([]);
});

test.each([1, 2])('Ctrl-C leaves nothing, with %i of its processes started', async (count) => {
  const { start, processes, leftovers } = newcomer();
  const demo = start('demo');
  await expect.poll(() => processes().length).toBeGreaterThanOrEqual(count);
  expect(await pressCtrlC(demo), demo.stderr).toBe(130);
  expect(leftovers()).toEqual([]);
});

test('without git it says so, and leaves nothing', async () => {
  const { home, env, leftovers } = newcomer();
  const { runi } = terminalIn({ root: home, env: { ...env, PATH: home } });
  expect(await runi('demo')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('needs git'),
  });
  expect(leftovers()).toEqual([]);
});

test('a reader that leaves early leaves nothing', async () => {
  const { start, leftovers } = newcomer();
  const { child } = start('demo');
  child.stdout.destroy();
  await once(child, 'close');
  expect(leftovers()).toEqual([]);
});

test('--app shows a team with every kind of overlap that keeps working until Ctrl-C', async () => {
  const { start, temporary, leftovers } = newcomer();
  const demo = start('demo', '--app', '--no-open');
  await expect.poll(() => demo.stdout, { timeout: 150_000 }).toMatch(/^http:\/\/\S+\n$/);

  const home = join(temporary, readdirSync(temporary)[0], 'ana');
  const call = connectToDaemon({ home: homeOf(home), start: false });
  const status = () => call('status', { cwd: join(home, 'api') });
  const kinds = async () => [...new Set((await status()).overlaps.map(({ kind }) => kind))];
  await expect.poll(kinds).toEqual(OVERLAP_KINDS.filter((kind) => !isLoss({ kind })));
  const sources = (await status()).forecast.flatMap(({ sides }) =>
    sides.map(({ source }) => source),
  );
  expect(new Set(sources)).toEqual(new Set(['session', 'unmerged', 'pushed', 'integration']));
  const { sessions, members, unmerged } = await status();
  expect(new Set(sessions.map(({ agent }) => agent))).toEqual(
    new Set(['claude', 'codex', 'gemini']),
  );
  expect(sessions.flatMap(({ claims }) => claims)).toHaveLength(2);
  expect(members.filter(({ machines }) => !machines[0].online)).toMatchObject([{ name: 'eli' }]);
  expect(unmerged).toMatchObject([{ member: 'eli' }]);
  expect(JSON.stringify((await status()).problems)).not.toContain("eli's");
  await expect.poll(async () => JSON.stringify(await status())).toContain('src/http/errors.ts');

  expect(await pressCtrlC(demo)).toBe(0);
  expect(leftovers()).toEqual([]);
}, 200_000);

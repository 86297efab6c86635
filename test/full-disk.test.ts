import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { homeOf } from '../shared/node/home.js';
import { isAnswering } from '../shared/node/socket.js';
import { claimsSeen } from './support/pair.js';
import { findProgram } from './support/programs.js';
import { CLI, run } from './support/run.js';
import { useWorld } from './support/use-world.js';
import { numberedLines } from './support/world.js';

const unshare = findProgram('unshare');

test.skipIf(!unshare)(
  'a daemon with a full disk goes on warning, accepts no message or claim, and catches up',
  async () => {
    const world = useWorld();
    const origin = world.origin();
    const relay = await world.relay();
    const ana = await world.member('ana', relay.invite('ana'), origin);

    // Bo's state is on a small disk that only his daemon sees.
    const machine = world.machine('bo');
    const home = homeOf(machine.home);
    mkdirSync(home.state, { recursive: true, mode: 0o700 });
    const script = 'mount -t tmpfs -o size=1m tmpfs "$0" && exec "$@"';
    const command = ['-rm', 'sh', '-c', script, home.state, process.execPath, CLI, 'daemon', 'run'];
    const daemon = world.spawn(unshare, command, machine.env);
    await expect.poll(() => isAnswering(home)).toBe(true);
    const state = `/proc/${daemon.pid}/root${home.state}`;
    const repo = machine.clone(origin);
    await machine.call('join', { link: relay.invite('bo') });
    const a = await ana.machine.session(ana.repo);
    const b = await machine.session(repo);
    await machine.status(repo);

    expect(() => writeFileSync(`${state}/filler`, Buffer.alloc(2 << 20))).toThrow(/ENOSPC/);
    await a.edit('src/auth.ts', numberedLines(100, { 40: 'ana' }));
    await b.edit('src/auth.ts', numberedLines(100, { 40: 'bo' }));
    await ana.machine.call('send', { to: 'bo', text: 'while it was full' });
    await ana.machine.status(ana.repo);
    await machine.status(repo);
    expect(await b.prompt()).toContain('CONFLICT "src/auth.ts"');
    await expect(machine.call('send', { to: 'ana', text: 'never accepted' })).rejects.toThrow(
      /Cannot write/,
    );
    const claim = () => machine.call('claim', { cwd: repo.root, patterns: ['docs'] });
    await expect(claim()).rejects.toThrow(/Cannot write/);
    expect(await claimsSeen({ machine, repo })).toEqual([]);
    expect(await claimsSeen(ana)).toEqual([]);
    expect((await machine.call('health', {})).problems[0].message).toMatch(/ENOSPC/);

    rmSync(`${state}/filler`);
    await expect.poll(() => b.prompt()).toMatch(/^Runi: 1 message\..*\n.*"while it was full"/);
    expect((await claim()).granted).toBe(true);
    expect(await a.prompt()).not.toContain('never accepted');
    expect((await machine.call('sent', {})).messages).toEqual([]);
  },
);

test.skipIf(!unshare)('a read-only home is named, with its fix, and doctor fails', async () => {
  const { home, env } = useWorld().machine('ana');
  const { root } = homeOf(home);
  mkdirSync(root);
  const script = 'mount -t tmpfs -o ro tmpfs "$0" && exec "$@"';
  const runi = (command) =>
    run(unshare, ['-rm', 'sh', '-c', script, root, process.execPath, CLI, command], {
      cwd: home,
      env,
    });
  const cause = `Runi cannot write to ${root}: it is mounted read-only.`;
  const repos = await runi('repos');
  expect(repos.stderr).toContain(`${cause}\nFix: Mount it writable`);
  const doctor = await runi('doctor');
  expect(doctor).toMatchObject({ code: 1, stdout: expect.stringContaining('mounted read-only') });
});

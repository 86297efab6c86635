/** A command that Runi prints loses no work, and acts where it is meant to from any terminal. */

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { inspect } from '../../daemon/inspect.js';
import { homeOf } from '../../shared/node/home.js';
import { Checkout } from '../support/checkout.js';
import { AUTH, changed, check, outsider, push } from '../support/forecast.js';
import { useLocalWorld } from '../support/in-process.js';

it.each([
  ['a mirror', '--mirror'],
  ['a bare clone that fetches into its branches', '--bare'],
])('the fetch that deepens %s leaves its branches alone', async (_, kind) => {
  const { world, origin, machine: machineOf } = useLocalWorld();
  const server = outsider(world, origin);
  push(server, 'feature', { [AUTH]: changed({ 10: 'feature' }) });
  push(server, 'other', { 'other.txt': 'other' });
  const machine = machineOf('ana');
  const bare = new Checkout(join(machine.home, 'api.git'), machine.env);
  server.git('clone', '-q', kind, '--depth=1', '--no-single-branch', `file://${origin}`, bare.root);
  if (kind === '--bare') bare.git('config', 'remote.origin.fetch', '+refs/heads/*:refs/heads/*');
  bare.git('config', 'fetch.prune', 'true');
  const repo = new Checkout(join(machine.home, 'my work'), machine.env);
  bare.git('worktree', 'add', '-q', repo.root, 'other');
  repo.write('other.txt', 'unpushed');
  repo.commit();
  repo.git('switch', '-q', '-c', 'work', 'feature');
  repo.write(AUTH, changed({ 10: 'dirty' }));
  await machine.call('track', { cwd: repo.root });
  const branches = repo.git('for-each-ref', 'refs/heads');

  const { problems } = await check({ machine, repo });
  expect((await inspect(homeOf(machine.home), repo.root)).problems).toEqual(problems);
  execFileSync('sh', ['-c', problems[0].fix], { cwd: world.root, env: repo.env, stdio: 'pipe' });

  expect(repo.git('for-each-ref', 'refs/heads')).toBe(branches);
  expect(repo.read(AUTH)).toBe(changed({ 10: 'dirty' }));
  expect((await check({ machine, repo })).problems).toEqual([]);
});

it('an offer that is read from elsewhere names its directory', async () => {
  const { relay, member, machine: machineOf, origin } = useLocalWorld();
  const team = await relay();
  const adminsLink = await team.invite('ana');
  const machine = machineOf('bo');
  await machine.call('join', { link: await team.invite('bo') });
  const repo = machine.clone(origin);
  await member('ana', adminsLink);
  const { repository } = await machine.status(repo);

  const { problems } = await machine.call('status', { repository: repository.id });

  expect(problems[0].fix).toContain(`To share it: cd ${repo.root} && runi track.`);
});

it('a path that Runi has printed is understood in a subdirectory', async () => {
  const { machine, repo } = await useLocalWorld().member('ana');
  const why = await machine.call('why', { cwd: repo.path('src'), path: AUTH });
  expect(why.path).toBe(AUTH);
});

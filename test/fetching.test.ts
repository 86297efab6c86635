import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, it, onTestFinished } from 'vitest';
import { AUTH, changed, forecastOf, hears, outsider, push } from './support/forecast.js';
import { useLocalWorktrees } from './support/in-process.js';

it('prefetches only when told to, and moves none of the refs that git shows', async () => {
  const { world, machine, second } = await useLocalWorktrees();
  const cy = outsider(world, second.repo.git('remote', 'get-url', 'origin'));
  push(cy, 'side', { 'src/db.ts': changed({ 10: 'cy' }) });
  push(cy, 'main', { [AUTH]: changed({ 10: 'main' }) });
  cy.git('tag', 'v1');
  cy.git('push', '-q', '--tags');
  await second.session.edit(AUTH, changed({ 10: 'ana' }));
  await second.session.edit('src/db.ts', changed({ 10: 'ana' }));
  const refs = () => second.repo.git('for-each-ref', 'refs/heads', 'refs/remotes', 'refs/tags');
  const before = refs();
  expect(await forecastOf(second)).toEqual([]);
  expect(await machine.runi(['config', 'fetch', 'often'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('5m'),
  });

  await machine.runi(['config', 'fetch', '5m']);
  const sources = async () => (await forecastOf(second)).map(({ sides }) => sides[1].source);
  await expect.poll(sources).toEqual(['integration', 'pushed']);
  expect(await hears(second)).toContain('with the integration branch');
  expect(refs()).toBe(before);
  expect((await machine.runi(['doctor'], second.repo.root)).stdout).toMatch(
    /Fetching is on.*last done/,
  );
});

it('asks nobody for a password, waits longer after a failure, and shows that in doctor', async () => {
  const { world, machine, first } = await useLocalWorktrees();
  const server = createServer((_request, response) =>
    response.writeHead(401, { 'WWW-Authenticate': 'Basic' }).end(),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const origin = first.repo.git('remote', 'get-url', 'origin');
  first.repo.git('remote', 'add', 'locked', `http://127.0.0.1:${server.address().port}/api.git`);
  writeFileSync(`${world.root}/ask`, `#!/bin/sh\ntouch "${origin}.asked"\n`, { mode: 0o755 });
  first.repo.git('config', 'core.askPass', `${world.root}/ask`);

  await machine.call('config', { key: 'fetch', value: '10m' });
  const latest = async () => (await machine.call('health', {})).fetches?.[0];
  await expect.poll(latest).toMatchObject({ failure: expect.stringContaining('credentials') });
  expect(Date.parse((await latest()).nextAt) - Date.now()).toBeGreaterThan(15 * 60_000);
  expect(existsSync(`${origin}.asked`)).toBe(false);
  expect((await machine.runi(['doctor'], first.repo.root)).stdout).toMatch(
    /Fetching fails.*credentials/s,
  );
});

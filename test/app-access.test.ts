import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type IncomingMessage, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { seal, unseal } from '../shared/page-api.js';
import { useWorld } from './support/use-world.js';
import type { World } from './support/world.js';

/** A machine whose one session holds `NAME.ts`, and a link to its page. */
async function working(world: World, name: string) {
  const machine = world.machine(name);
  const repo = machine.clone(world.origin(undefined, name));
  const { repository } = await machine.call('track', { cwd: repo.root });
  await (await machine.session(repo)).edit(`${name}.ts`, 'work\n');
  const { stdout } = await machine.runi(['app', '--no-open'], repo.root);
  return { machine, repo, repository: repository.id, link: new URL(stdout.trim()) };
}

/** Not `fetch`, which will not set a Host of the caller's choosing. */
async function ask(link: URL, path: string, headers: Record<string, string>, body?: unknown) {
  const method = body === undefined ? 'GET' : 'POST';
  const sent = request(`http://127.0.0.1:${link.port}`, {
    path,
    method,
    headers: { host: link.host, ...headers },
    agent: false,
  });
  sent.end(typeof body === 'object' ? JSON.stringify(body) : body);
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

function signIn(link: URL, origin = link.origin) {
  return ask(link, '/runi/sign-in', { origin }, { token: link.hash.slice('#token='.length) });
}

async function credentials(link: URL) {
  const { headers, body } = await signIn(link);
  const [cookie = '', ...attributes] = headers['set-cookie']?.[0]?.split('; ') ?? [];
  expect(attributes).toEqual(expect.arrayContaining(['HttpOnly', 'SameSite=Strict']));
  return { origin: link.origin, cookie, 'x-runi-key': JSON.parse(body).key };
}

it('gives no data to a foreign Host or Origin, or without both credentials', async () => {
  const { link, repository } = await working(useWorld(), 'ana');
  expect(link.hostname).toMatch(/^(127\.0\.0\.1|runi-\w+\.localhost)$/);
  expect((await signIn(link, 'http://example.com')).status).toBe(403);
  const own = await credentials(link);
  expect((await signIn(link)).status).toBe(401);
  expect((await ask(link, '/runi/status', own, { repository })).body).toContain('ana.ts');

  const foreign = `example.com:${link.port}`;
  const refused: [Record<string, string>, number][] = [
    [{ ...own, host: foreign }, 403],
    [{ ...own, host: foreign, origin: `http://${foreign}` }, 403],
    [{ ...own, origin: 'http://example.com' }, 403],
    [{ ...own, origin: 'http://127.0.0.1:1' }, 403],
    [{ ...own, origin: 'null' }, 403],
    [{ cookie: own.cookie, 'x-runi-key': own['x-runi-key'] }, 403],
    [{ origin: own.origin }, 401],
    [{ ...own, cookie: '' }, 401],
    [{ ...own, 'x-runi-key': '' }, 401],
  ];
  for (const [headers, status] of refused) {
    const answer = await ask(link, '/runi/status', headers, { repository });
    expect(answer.status, JSON.stringify(headers)).toBe(status);
    expect(answer.body).not.toContain('ana.ts');
  }
  for (const host of [foreign, `${link.hostname}.example.com:${link.port}`]) {
    expect((await ask(link, '/', { host })).status).toBe(403);
  }
});

it('passes on only what the page needs, and survives bad requests', async () => {
  const { link, repo, repository } = await working(useWorld(), 'ana');
  const own = await credentials(link);
  const refused: [string, unknown, number][] = [
    ['/runi/invite', { member: 'eve' }, 404],
    ['/runi/config', { key: 'guard', value: 'off' }, 400],
    ['/runi/constructor', {}, 404],
    ['/runi/track', { repository }, 404],
    ['/runi/share-offered', { repository }, 422],
    ['/runi/reconnect', { sealed: [1] }, 401],
    ['/runi/status', { cwd: repo.root }, 400],
    ['/runi/send', { repository, to: 'ana', text: 'Hi', caller: { pid: 1 } }, 400],
    ['/runi/status', '{"repository":', 400],
    ['/runi/status', 'null', 400],
    ['/runi/status', ' '.repeat(70_000), 413],
    ['/runi/status', undefined, 405],
    ['/../cli.cjs', undefined, 404],
    ['/%2e%2e/cli.cjs', undefined, 404],
    ['/%00%zz', undefined, 404],
  ];
  for (const [path, body, status] of refused) {
    expect((await ask(link, path, own, body)).status, path).toBe(status);
  }
  const index = await ask(link, '/', { range: 'bytes=9-2' });
  expect(index.status).toBe(200);
  expect(index.headers['content-security-policy']).toMatch(/^default-src 'none'/);
  expect(index.headers['content-security-policy']).not.toMatch(/unsafe|\*|http|data:/);
});

it('takes no credentials of an earlier daemon, nor those that 0.2 stored', async () => {
  const { link, machine, repo, repository } = await working(useWorld(), 'ana');
  const own = await credentials(link);
  expect((await ask(link, '/runi/status', own, { repository })).status).toBe(200);
  await machine.killDaemon();
  const secrets = { cookie: 'c'.repeat(43), secret: 's'.repeat(43) };
  const stored = { version: 1, data: { port: Number(link.port), secrets, usedAt: Date.now() } };
  writeFileSync(join(machine.home, '.runi/state/app.json'), JSON.stringify(stored));

  const next = new URL((await machine.call('app', { cwd: repo.root })).url);
  expect(next.origin).not.toBe(link.origin);
  const fresh = await credentials(next);
  const statusWith = async (changes: object) =>
    (await ask(next, '/runi/status', { ...fresh, ...changes }, { repository })).status;
  expect(await statusWith({})).toBe(200);
  for (const cookie of [own.cookie.split('=')[1], secrets.cookie]) {
    expect(await statusWith({ cookie: `runi-${next.port}=${cookie}` })).toBe(401);
  }
  for (const key of [own['x-runi-key'], secrets.secret]) {
    expect(await statusWith({ 'x-runi-key': key })).toBe(401);
  }
});

it('leads only a tab of the daemon before it to its address, and tells nobody else', async () => {
  const { link, machine } = await working(useWorld(), 'ana');
  const { reconnectKey } = JSON.parse((await signIn(link)).body);
  const reconnect = async (key: string) =>
    ask(link, '/runi/reconnect', { origin: link.origin }, { sealed: await seal(key, 'tab') });
  expect((await reconnect(reconnectKey)).status).toBe(401);

  await machine.runi(['daemon', 'restart']);
  const next = new URL((await machine.call('app', {})).url);
  expect((await reconnect(btoa('x'.repeat(32)))).status).toBe(401);
  const { body } = await reconnect(reconnectKey);
  expect(body).not.toContain(next.hostname);
  const answer = await unseal(reconnectKey, JSON.parse(body).sealed);
  expect(answer.hostName).toBe(next.hostname);
  const replayed = JSON.parse((await reconnect(reconnectKey)).body);
  expect(await unseal(reconnectKey, replayed.sealed)).toEqual(answer);

  // A tab at 127.0.0.1 has only the port to set one daemon apart from the next.
  next.hostname = '127.0.0.1';
  expect(Object.keys(JSON.parse((await signIn(next)).body))).toEqual(['key']);
  await machine.runi(['daemon', 'restart']);
  await expect(reconnect(reconnectKey)).rejects.toThrow('ECONNREFUSED');
});

import { once } from 'node:events';
import { createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { expect, it, onTestFinished } from 'vitest';
import { listenOnLoopback, newHostName } from './loopback.js';

const addresses = Object.values(networkInterfaces())
  .flat()
  .filter(({ address }) => address === '127.0.0.1' || address === '::1')
  .map(({ address }) => address);

it('takes a new name each time, except on macOS', () => {
  expect(newHostName('linux')).toMatch(/^runi-[0-9a-f]{16}\.localhost$/);
  expect(newHostName('win32')).not.toBe(newHostName('win32'));
  expect(newHostName('darwin')).toBe('127.0.0.1');
});

it('holds its port on every loopback address, and listens nowhere else', async () => {
  const { port, servers } = await listenOnLoopback();
  const bound = servers.map((server) => server.address());
  for (const server of servers) server.close();
  expect(bound).toMatchObject(addresses.map((address) => ({ address, port })));
});

it('does not share its port with another program', async () => {
  const other = createServer().listen(0, addresses.at(-1));
  onTestFinished(() => void other.close());
  await once(other, 'listening');
  await expect(listenOnLoopback(other.address().port)).rejects.toThrow('EADDRINUSE');
});

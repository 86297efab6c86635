import { spawnSync } from 'node:child_process';

const NAMESPACE = ['unshare', '-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];

const canIsolate = spawnSync('env', [...NAMESPACE, 'true']).status === 0;

/** Serves a unix socket on a loopback port for as long as a command runs. */
const FORWARDER = `
const { createServer, connect } = require('node:net');
const { pipeline } = require('node:stream');
const [socket, port, command, ...args] = process.argv.slice(1);
const baseDiff = createServer((client) => pipeline(client, connect(socket), client, () => {}));
baseDiff.listen(Number(port), '127.0.0.1', () => {
  const child = require('node:child_process').spawn(command, args, { stdio: 'inherit' });
  child.on('exit', (code) => process.exit(code ?? 1));
});`;

/**
 * `command`, with the mock model at `port` on its loopback. Where the system allows, it runs in a
 * network namespace of its own, in which nothing else can be reached.
 */
export function isolated(command: string[], modelSocket: string, port: number): string[] {
  const forwarded = [process.execPath, '-e', FORWARDER, modelSocket, String(port), ...command];
  return canIsolate ? [...NAMESPACE, ...forwarded] : forwarded;
}

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { onTestFinished } from 'vitest';
import { findProgram } from '../programs.js';
import { freePort } from '../world.js';

export const REDIS_SERVER = findProgram('redis-server');

export class RedisServer {
  private process: ChildProcess | undefined;

  constructor(
    private readonly folder: string,
    readonly port: number,
    private readonly settings: string[],
  ) {}

  get url(): string {
    return `redis://127.0.0.1:${this.port}`;
  }

  async start(): Promise<void> {
    const address = ['--bind', '127.0.0.1', '--port', String(this.port)];
    const args = [...address, '--dir', this.folder, '--save', '', ...this.settings];
    const child = spawn(REDIS_SERVER as string, args, { env: {} });
    this.process = child;
    let output = '';
    await new Promise((resolve, reject) => {
      child.on('exit', () => reject(new Error(`Redis did not start: ${output}`)));
      child.stdout.on('data', (chunk) => {
        output += chunk;
        if (output.includes('Ready to accept connections')) resolve(undefined);
      });
    });
  }

  async command(name: string, ...args: (string | number)[]): Promise<unknown> {
    const redis = new Redis(this.url);
    return redis.call(name, ...args).finally(() => redis.disconnect());
  }

  async kill(): Promise<void> {
    if (this.process?.kill('SIGKILL')) await once(this.process, 'exit');
  }
}

/** A Redis of the running test's own. */
export async function useRedis(settings = ['--appendonly', 'yes']): Promise<RedisServer> {
  const folder = mkdtempSync(join(tmpdir(), 'runi-redis-'));
  const redis = new RedisServer(folder, await freePort(), settings);
  onTestFinished(async () => {
    await redis.kill();
    rmSync(folder, { recursive: true, force: true });
  });
  await redis.start();
  return redis;
}

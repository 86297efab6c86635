import { Redis } from 'ioredis';
import { messageOf, RuniError, UsageError } from '../../shared/errors.js';
import { SECOND, TIMING } from '../../shared/timing.js';
import { RELAY_TIMING } from '../limits.js';
import { FORMAT_KEY, RedisStore } from './redis.js';
import { RedisBus } from './redis-bus.js';
import { type Backend, checkFormat, type Purpose, STORE_FORMAT } from './store.js';

export async function openRedis(url: string, purpose: Purpose): Promise<Backend> {
  if (!/^rediss?:\/\//.test(url) || !URL.canParse(url)) {
    throw new UsageError(
      'The Redis address is not a redis:// or rediss:// URL.',
      'Write it like redis://:PASSWORD@HOST:6379/0, with the password percent-encoded.',
    );
  }
  // The URL may hold a password.
  const place = `Redis at ${new URL(url).host}`;
  const connections: Redis[] = [];
  const close = async (): Promise<void> => {
    for (const connection of connections) connection.disconnect();
  };
  try {
    const redis = await connect(url, connections);
    if (purpose === 'write' || purpose === 'serve') await redis.setnx(FORMAT_KEY, STORE_FORMAT);
    checkFormat(Number((await redis.get(FORMAT_KEY)) ?? STORE_FORMAT), place);
    const store = new RedisStore(redis);
    if (purpose !== 'serve') return { store, close };
    const bus = new RedisBus(redis, await connect(url, connections));
    return { store, bus, close, warning: await durabilityWarning(redis) };
  } catch (error) {
    await close();
    if (error instanceof RuniError) throw error;
    throw new RuniError(
      `Cannot use ${place}: ${messageOf(error)}`,
      'Check that it is running, and the address and password in the URL.',
    );
  }
}

async function connect(url: string, connections: Redis[]): Promise<Redis> {
  const redis: Redis = new Redis(url, {
    lazyConnect: true,
    commandTimeout: RELAY_TIMING.storeCommand,
    socketTimeout: TIMING.heartbeat,
    keepAlive: TIMING.heartbeat,
    retryStrategy: (attempt: number): number => Math.min(attempt * 100, SECOND),
    // While Redis is away a request fails at once, and its daemon asks again.
    enableOfflineQueue: false,
    autoResendUnfulfilledCommands: false,
    maxRetriesPerRequest: 0,
    autoResubscribe: false,
    // After a failover the address leads to the new primary, and open connections to the old one.
    reconnectOnError: ({ message }: Error): boolean => {
      if (!message.includes('READONLY')) return false;
      for (const other of connections) if (other !== redis) other.disconnect(true);
      return true;
    },
  });
  connections.push(redis);
  // `connect` only says that the connection closed, while the event says why. Later errors
  // reach the relay as failed commands.
  await new Promise((resolve, reject) => {
    redis.on('error', reject);
    redis.connect().then(resolve, reject);
  });
  return redis;
}

async function durabilityWarning(redis: Redis): Promise<string | undefined> {
  if (!(await redis.info('persistence')).includes('aof_enabled:0')) return undefined;
  return 'Redis has appendonly off, so its restart can lose members and messages. Turn it on.';
}

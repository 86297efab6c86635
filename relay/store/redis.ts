import type { Redis } from 'ioredis';
import {
  type Commit,
  type Entry,
  REVISIONS_KEPT,
  type Reading,
  STORE_FORMAT,
  type Store,
} from './store.js';

export const FORMAT_KEY = 'runi:format';
const WORKSPACES = 'runi:workspaces';

/**
 * KEYS: the revision, the records, each key's last revision, the set of workspaces.
 * ARGV: the caller's revision (-1 for none), the workspace, then keys and values ('' deletes).
 * Returns nothing when the caller is up to date, and otherwise what it missed.
 */
const EXCHANGE = `
  local known = tonumber(ARGV[1])
  local revision = tonumber(redis.call('GET', KEYS[1]) or 0)
  if known < 0 or known > revision or known < revision - ${REVISIONS_KEPT} then
    return {revision, 1, redis.call('HGETALL', KEYS[2])}
  end
  if known < revision then
    local missed = {}
    for _, key in ipairs(redis.call('ZRANGEBYSCORE', KEYS[3], known + 1, '+inf')) do
      missed[#missed + 1] = key
      missed[#missed + 1] = redis.call('HGET', KEYS[2], key) or ''
    end
    return {revision, 0, missed}
  end
  if #ARGV > 2 then
    revision = redis.call('INCR', KEYS[1])
    redis.call('SADD', KEYS[4], ARGV[2])
    for index = 3, #ARGV, 2 do
      local key, value = ARGV[index], ARGV[index + 1]
      if value == '' then redis.call('HDEL', KEYS[2], key) else redis.call('HSET', KEYS[2], key, value) end
      redis.call('ZADD', KEYS[3], revision, key)
    end
    redis.call('ZREMRANGEBYSCORE', KEYS[3], '-inf', revision - ${REVISIONS_KEPT})
  end
  return {}
`;

type Reply = [] | [revision: number, full: 0 | 1, keysAndValues: string[]];
type WithExchange = Redis & { exchange(keysAndArguments: string[]): Promise<Reply> };

export class RedisStore implements Store {
  /**
   * Workspaces read in full on this connection. A Redis that restarted may have lost its last
   * writes and reused their revisions, so a revision from an earlier connection proves nothing.
   */
  private readonly trusted = new Set<string>();

  constructor(private readonly redis: Redis) {
    redis.defineCommand('exchange', { numberOfKeys: 4, lua: EXCHANGE });
    redis.on('close', () => this.trusted.clear());
  }

  async read(workspace: string, since = -1): Promise<Reading> {
    const missed = await this.commit(workspace, { revision: since, entries: [] });
    return missed ?? { revision: since, full: false, entries: [] };
  }

  async commit(workspace: string, { revision, entries }: Commit): Promise<Reading | undefined> {
    if (this.redis.status !== 'ready') throw new Error('Redis is out of reach');
    const known = revision === 0 || this.trusted.has(workspace) ? revision : -1;
    const reply = await (this.redis as WithExchange).exchange([
      ...['revision', 'records', 'changes'].map((part) => `runi:${workspace}:${part}`),
      WORKSPACES,
      String(known),
      workspace,
      ...entries.flatMap(([key, value]) => [key, value ?? '']),
    ]);
    const missed = readingOf(reply);
    // Anyone can name a workspace that does not exist, and those must not pile up.
    if (missed ? missed.revision > 0 : entries.length > 0) this.trusted.add(workspace);
    return missed;
  }

  async workspaces(): Promise<string[]> {
    return (await this.redis.smembers(WORKSPACES)).sort();
  }

  async check(): Promise<void> {
    await this.redis.setnx(FORMAT_KEY, STORE_FORMAT);
  }

  async close(): Promise<void> {
    this.redis.disconnect();
  }
}

function readingOf(reply: Reply): Reading | undefined {
  if (reply.length === 0) return undefined;
  const [revision, full, keysAndValues] = reply;
  const entries: Entry[] = [];
  for (let index = 0; index < keysAndValues.length; index += 2) {
    entries.push([keysAndValues[index] as string, keysAndValues[index + 1] || null]);
  }
  return { revision, full: full === 1, entries };
}

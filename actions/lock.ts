/** A lock that ends with its process, however that ends. */

import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { randomId } from '../shared/node/ids.js';
import { findDead, identifyProcess } from '../shared/node/processes.js';

/** Those of the entries in `folder` whose processes live. */
export async function holdersOf(folder: string): Promise<string[]> {
  const holders = (existsSync(folder) ? readdirSync(folder) : []).map((name) => {
    const [pid, started = ''] = name.split('.');
    return { name, pid: Number(pid), started };
  });
  const dead = await findDead(holders);
  return holders.filter((one) => !dead.includes(one)).map(({ name }) => name);
}

/**
 * Each contender adds its name and then looks for others, so two at once may both lose, and never both win.
 * Gives the function that ends the lock, or nothing if another process has it.
 */
export async function takeLock(folder: string): Promise<(() => void) | undefined> {
  const own = `${process.pid}.${identifyProcess(process.pid)?.started ?? ''}.${randomId(6)}`;
  const remove = (name: string): void => rmSync(join(folder, name), { force: true });
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(join(folder, own), '');
  const before = readdirSync(folder);
  const live = await holdersOf(folder);
  for (const name of before) if (name !== own && !live.includes(name)) remove(name);
  if (live.every((name) => name === own)) return () => remove(own);
  remove(own);
  return undefined;
}

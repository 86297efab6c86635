import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';

import type { RealAgent } from './real-agent.js';

/** Stores what Codex stores when the person trusts the hooks, by the keys and hashes it reports. */
export async function trustHooks(agent: RealAgent, home: string): Promise<void> {
  const { stdin, output, exited } = agent.start(['app-server']);
  const messages = [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } },
    { method: 'initialized' },
    { id: 2, method: 'hooks/list', params: {} },
  ];
  for (const message of messages) stdin.write(`${JSON.stringify(message)}\n`);
  const listing = () => /^\{"id":2,.*\n/m.exec(output())?.[0];
  await expect.poll(listing).toBeDefined();
  stdin.end();
  await exited;
  for (const { key, currentHash } of JSON.parse(listing() ?? '').result.data[0].hooks) {
    const table = `\n[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`;
    appendFileSync(join(home, '.codex/config.toml'), table);
  }
}

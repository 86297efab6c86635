import { describe, expect, test } from 'vitest';
import { codex } from './clients.js';
import { trustHooks } from './codex-trust.js';
import { alone } from './stage.js';
import { testClient } from './suite.js';

describe.skipIf(!codex.program)('the real Codex', () => {
  testClient(codex);

  test('doctor says that the hooks are not trusted until Codex runs them', async () => {
    const { agent, machine, repo } = await alone({ ...codex, args: (prompt) => ['exec', prompt] });
    const doctor = async () => (await machine.runi(['doctor'], repo.root)).stdout;
    const agents = async () => (await machine.status(repo)).sessions.map(({ agent }) => agent);
    expect(await doctor()).toContain('not trusted');
    await agent.run(async () => expect(await agents()).toEqual([]));

    await trustHooks(agent, machine.home);
    await machine.runi(['setup', '--agent', 'codex', '--yes'], repo.root);
    expect(await doctor()).not.toContain('not trusted');
    await agent.run(() => expect.poll(agents).toEqual(['codex']));
  });

  test('in a sandbox it claims unasked, but neither syncs nor tries', async () => {
    const args = (prompt) => [...codex.args(prompt, false), '-c', 'sandbox_mode="read-only"'];
    const { agent } = await alone({ ...codex, args });
    const { requests } = await agent.run(
      codex.runi('runi_sync'),
      codex.runi('runi_try'),
      codex.runi('runi_claim', { patterns: ['docs'] }),
    );
    const isAnswered = requests.map((request) => request.includes('Worktree: '));
    expect(isAnswered).toEqual([false, false, false, true]);
  });

  test('a patch sent through the shell is held, and a later edit by a person is not', async () => {
    const { agent, repo, held } = await alone(codex);
    await agent.run(
      codex.shell(`cd src && apply_patch <<'EOF'\n${codex.write('new.ts', 'x').input}EOF`),
      () => expect.poll(held).toEqual(['codex src/new.ts']),
      () => repo.write('README.md', 'by hand\n'),
      () => expect.poll(held).toEqual(['codex src/new.ts', 'manual README.md']),
    );
  });
});

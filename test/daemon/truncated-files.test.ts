/** The file of a machine's claims or messages is cut short while its daemon is down. */
import { readdirSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { HOUR } from '../../shared/timing.js';
import { settle, useLocalPair, useLocalWorktrees } from '../support/in-process.js';
import { claim, claimsSeen } from '../support/pair.js';

function restartWithCut(machine, ...names) {
  const folder = join(machine.home, '.runi/state/workspaces');
  const meanwhile = () => {
    const paths = readdirSync(folder, { recursive: true }).filter((path) =>
      names.some((name) => path.endsWith(name)),
    );
    expect(paths).toHaveLength(names.length);
    for (const path of paths) truncateSync(join(folder, path), 20);
  };
  return machine.restart({ meanwhile });
}

const problemsAt = async ({ machine, repo }) =>
  (await machine.status(repo)).problems.map(({ message }) => message).join('\n');

describe.each([
  ['with a relay', true, () => useLocalPair().then(({ ana, bo }) => [ana, bo, 'ana'])],
  [
    'alone',
    false,
    () => useLocalWorktrees().then(({ first, second }) => [second, first, 'branch:second']),
  ],
])('%s', (_name, hasRelay, workers) => {
  async function scene() {
    const [owner, other, to] = await workers();
    await claim(owner, 'src/api/**');
    await settle(owner, other);
    await other.machine.call('send', { cwd: other.repo.root, to, text: 'Mind the schema' });
    await settle(other, owner);
    return { owner, other };
  }

  test('claims and messages come back from their spares', async () => {
    const { owner, other } = await scene();
    await restartWithCut(owner.machine, 'claims.json', 'mail.json');
    await settle(owner, other);

    await expect.poll(() => claimsSeen(other)).toEqual(['src/api/**']);
    const told = await owner.session.prompt();
    expect(told).toContain('Mind the schema');
    expect(told + (await problemsAt(owner))).not.toContain('forget');
  });

  test.each([
    ['claims.json', 'forget the claims'],
    ['mail.json', 'forget the messages'],
  ])('with both copies of %s cut, status and the next prompt say so', async (name, words) => {
    const { owner } = await scene();
    await restartWithCut(owner.machine, name, `${name}.spare`);
    await owner.machine.restart();
    expect(await problemsAt(owner)).toContain(words);

    const { hookSpecificOutput, systemMessage } = await owner.session.hook('UserPromptSubmit', {
      prompt: 'go on',
    });
    const told = hookSpecificOutput.additionalContext;
    expect(told).toContain(words);
    expect(systemMessage).toContain(words);
    expect(told.includes('Mind the schema')).toBe(hasRelay || name !== 'mail.json');

    await owner.machine.restart();
    expect(await owner.session.prompt()).not.toContain(words);
  });
});

test('a session that was idle hears of a loss after status has ceased to list it', async () => {
  const { machine, first } = await useLocalWorktrees();
  await claim(first, 'src/api/**');
  await restartWithCut(machine, 'claims.json', 'claims.json.spare');
  await machine.clock.skip(HOUR + 1);

  expect(await problemsAt(first)).not.toContain('forget');
  expect(await first.session.prompt()).toContain('forget the claims');
  expect(await (await machine.session(first.repo)).prompt()).toBe('');
});

/** Whose an edit is when the hooks that would say so are late, elsewhere or cut off. */
import { existsSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { useLocalSolo, useSolo } from './support/holding.js';
import { payloadOf, runHook } from './support/hooks.js';

const IMPATIENT = { RUNI_HOOK_TIMEOUT: '0.2' };

it("gives a command's write in a worktree that it made inside its own to the session", async () => {
  const { session, held } = await useLocalSolo();
  await held();
  await session.shell('git worktree add -q .wt/n -b n && cd .wt/n && echo more >> src/db.ts');
  await expect.poll(held).toEqual({ claude: ['src/db.ts'] });
});

it("leaves a person's edit in a sibling worktree to the manual session while a command runs", async () => {
  const { repo, session, held } = await useLocalSolo();
  const sibling = repo.worktree('sibling');
  await held();
  await session.hook('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'npm test' } });
  sibling.write('src/db.ts', 'by hand\n');
  expect(await held()).toEqual({ manual: ['src/db.ts'] });
});

it('holds, on coming back, what one command committed to a branch and left', async () => {
  const { session, held } = await useLocalSolo();
  await held();
  await session.shell(
    'git switch -c fix && echo x >> src/db.ts && git commit -am Fix && git switch mine',
  );
  expect(await held()).toEqual({});
  await session.shell('git switch fix');
  expect(await held()).toEqual({ claude: ['src/db.ts'] });
});

it('credits what was written while the daemon was stalled, once it wakes', async () => {
  const { machine, repo, session, held } = await useSolo();
  await held();
  const use = async (call, path) => {
    const send = (event) => runHook(machine, payloadOf(repo, session.id, event, call), IMPATIENT);
    await send('PreToolUse');
    repo.write(path, 'changed\n');
    await send('PostToolUse');
  };
  process.kill(machine.daemonPid, 'SIGSTOP');
  await use(
    { tool_name: 'Write', tool_input: { file_path: repo.path('src/auth.ts') } },
    'src/auth.ts',
  );
  await use({ tool_name: 'Bash', tool_input: { command: 'make' }, tool_use_id: 'a' }, 'src/db.ts');
  await sleep(2_000);
  process.kill(machine.daemonPid, 'SIGCONT');
  await expect.poll(held).toEqual({ claude: ['src/auth.ts', 'src/db.ts'] });
});

it('takes back from the manual session what waited in the spool', async () => {
  const { machine, repo, held } = await useSolo();
  await held();
  await machine.killDaemon();
  const paths = Array.from({ length: 8 }, (_, index) => `new-${index}.ts`);
  await Promise.all(
    paths.map(async (path) => {
      const call = { tool_name: 'Write', tool_input: { file_path: repo.path(path) } };
      await runHook(machine, payloadOf(repo, path, 'PreToolUse', call));
      repo.write(path, 'new\n');
      await runHook(machine, payloadOf(repo, path, 'PostToolUse', call));
    }),
  );
  await expect.poll(held).toEqual({ claude: paths });
});

it('keeps the hold when the daemon is killed between an edit and its report', async () => {
  const { machine, repo, session, held } = await useSolo();
  await held();
  await session.hook('PreToolUse', {
    tool_name: 'Write',
    tool_input: { file_path: repo.path('src/db.ts') },
  });
  await sleep(500);
  await machine.killDaemon();
  repo.write('src/db.ts', 'changed\n');
  expect(await held()).toEqual({ claude: ['src/db.ts'] });
});

it('replaces a daemon that has left hooks unanswered for a minute, and keeps the holds', async () => {
  const { machine, repo, session, held } = await useSolo();
  await session.edit('src/db.ts', 'changed\n');
  await held();
  const mark = join(machine.home, '.runi', 'unanswered');
  const prompt = () => runHook(machine, payloadOf(repo, session.id, 'Stop'), IMPATIENT);
  const hung = machine.daemonPid;
  process.kill(hung, 'SIGSTOP');
  await prompt();
  expect(existsSync(mark)).toBe(true);
  process.kill(hung, 'SIGCONT');
  await expect.poll(() => existsSync(mark)).toBe(false);

  process.kill(hung, 'SIGSTOP');
  await prompt();
  utimesSync(mark, 0, 0);
  expect(await prompt()).toMatchObject({ code: 0, stdout: '' });
  await expect.poll(() => machine.daemonPid ?? hung, { timeout: 40_000 }).not.toBe(hung);
  expect(await held()).toEqual({ claude: ['src/db.ts'] });
});

import { describe, expect, it } from 'vitest';
import { useLocalPair, useLocalWorktrees } from './support/in-process.js';
import { claim, claimsSeen, useTwoWorktrees, worker } from './support/pair.js';
import { ScriptedSession } from './support/session.js';

/** `silent`, `warn` or `deny`. A warning must leave the decision to the agent's permission flow. */
function verdictOf({ systemMessage, hookSpecificOutput: output }) {
  if (output?.permissionDecision) return output.permissionDecision;
  return systemMessage && output?.additionalContext
    ? 'warn'
    : (systemMessage ?? output ?? 'silent');
}

function aim(session, path) {
  return session.hook('PreToolUse', { tool_name: 'Edit', tool_input: { file_path: path } });
}

async function verdicts(session, ...paths) {
  const found = [];
  for (const path of paths) found.push(verdictOf(await aim(session, path)));
  return found;
}

async function guardRows(machine) {
  return (await machine.call('log', {})).rows.filter(({ type }) => type === 'guard');
}

/** The first worktree's session has claimed src, and the guard is in this mode. */
async function useClaimed(mode, useWorktrees = useLocalWorktrees) {
  const desk = await useWorktrees();
  if (mode) await desk.machine.call('config', { key: 'guard', value: mode });
  await claim(desk.first, 'src');
  return desk;
}

const DB = 'src/db.ts';

it('only warns by default, each time, and is silent when off or elsewhere', async () => {
  const { machine, first, second } = await useClaimed();
  expect(await verdicts(second.session, DB, DB, DB)).toEqual(['warn', 'warn', 'warn']);
  expect(await verdicts(second.session, 'README.md', 'srcs/a.ts')).toEqual(['silent', 'silent']);
  expect(await verdicts(first.session, DB)).toEqual(['silent']);
  await machine.runi(['config', 'guard', 'off']);
  expect(await verdicts(second.session, DB)).toEqual(['silent']);
});

it("warns and then denies over a teammate's claim, where the machine's owner chose so", async () => {
  const { ana, bo } = await useLocalPair();
  await bo.machine.runi(['config', 'guard', 'deny']);
  await claim(ana, 'src');
  await claim(bo, 'docs');
  await expect.poll(() => claimsSeen(bo)).toEqual(['docs', 'src']);
  await expect.poll(() => claimsSeen(ana)).toEqual(['docs', 'src']);

  const { before: warning } = await bo.session.edit(DB, 'first\n');
  expect(verdictOf(warning)).toBe('warn');
  expect(warning.hookSpecificOutput.additionalContext).toMatch(/src\/db\.ts.*ana.*denied/s);
  const { before: denial } = await bo.session.edit(DB, 'second\n');
  expect(denial.hookSpecificOutput.permissionDecisionReason).toMatch(/src\/db\.ts.*ana/s);
  expect(bo.repo.read(DB)).toBe('first\n');

  expect(await guardRows(bo.machine)).toMatchObject([
    { tool: 'Write', path: DB, answer: 'warn', holder: expect.stringContaining('ana') },
    { tool: 'Write', path: DB, answer: 'deny' },
  ]);
  expect((await bo.machine.runi(['log'])).stdout).toMatch(/deny/);
  expect(await verdicts(ana.session, 'docs/a.md', 'docs/a.md')).toEqual(['warn', 'warn']);
});

describe('under deny', () => {
  it('counts per session and path, and remembers through a restart', async () => {
    const { machine, second } = await useClaimed('deny', useTwoWorktrees);
    const third = await worker(machine, second.repo);
    expect(await verdicts(second.session, DB, 'src/auth.ts', DB)).toEqual(['warn', 'warn', 'deny']);
    expect(await verdicts(third.session, DB)).toEqual(['warn']);
    await machine.runi(['daemon', 'restart']);
    expect(await verdicts(third.session, DB)).toEqual(['deny']);
  });

  it("counts an edit once that Copilot reports by its own hook and by Claude Code's", async () => {
    const { machine, second } = await useClaimed('deny');
    const [cwd, input] = [second.repo.root, { path: second.repo.path(DB) }];
    const own = { sessionId: 'c', timestamp: 1, cwd, toolName: 'create', toolArgs: input };
    const borrowed = {
      hook_event_name: 'PreToolUse',
      session_id: 'c',
      timestamp: 'now',
      cwd,
      tool_name: 'Write',
      tool_input: input,
    };
    const decision = async (words, payload) => {
      const { stdout } = await machine.runi(['hook', ...words], cwd, JSON.stringify(payload));
      return JSON.parse(stdout).permissionDecision ?? 'warn';
    };
    const edit = async () => [
      await decision(['copilot', 'preToolUse'], own),
      await decision(['claude'], borrowed),
    ];
    expect(await edit()).toEqual(['warn', 'warn']);
    expect(await edit()).toEqual(['deny', 'deny']);
  });

  it('counts two simultaneous hooks as two hits', async () => {
    const { world, machine, second } = await useClaimed('deny', useTwoWorktrees);
    const twin = new ScriptedSession(world, machine.home, second.repo, second.session.id);
    await aim(twin, 'README.md');
    const answers = await Promise.all([aim(second.session, DB), aim(twin, DB)]);
    expect(answers.map(verdictOf).sort()).toEqual(['deny', 'warn']);
    expect(await guardRows(machine)).toHaveLength(2);
  });

  it('never denies a session, or its subagent, over its own claim in another worktree', async () => {
    const { first, second } = await useClaimed('deny');
    const there = second.repo.path(DB);
    expect(await verdicts(first.session, there, there, there)).toEqual(['warn', 'warn', 'warn']);
    const subagent = { agent_id: 'a1', tool_name: 'Write', tool_input: { file_path: there } };
    expect(verdictOf(await first.session.hook('PreToolUse', subagent))).toBe('warn');
  });

  it("guards an absolute path into the claimant's worktree, and counts it apart", async () => {
    const { first, second } = await useClaimed('deny');
    const theirs = first.repo.path(DB);
    expect(await verdicts(second.session, theirs, theirs, DB)).toEqual(['warn', 'deny', 'warn']);
  });

  it('finds the target of each edit tool from the cwd, and leaves other tools alone', async () => {
    const { second } = await useClaimed('deny');
    const use = async (tool_name, tool_input) => {
      const call = { tool_name, tool_input, cwd: second.repo.path('src') };
      return verdictOf(await second.session.hook('PreToolUse', call));
    };
    expect(await use('Read', { file_path: 'db.ts' })).toBe('silent');
    expect(await use('Bash', { command: 'echo x > db.ts' })).toBe('silent');
    expect(await use('Write', { file_path: '../README.md' })).toBe('silent');
    expect(await use('MultiEdit', { file_path: 'db.ts' })).toBe('warn');
    expect(await use('Edit', { path: './new/../db.ts' })).toBe('deny');
    expect(await use('NotebookEdit', { notebook_path: 'new/a.ipynb' })).toBe('warn');
  });

  it('lets go when the claimant dies', async () => {
    const { first, second } = await useClaimed('deny', useTwoWorktrees);
    expect(await verdicts(second.session, DB, DB)).toEqual(['warn', 'deny']);
    first.session.process.kill('SIGKILL');
    await expect.poll(() => verdicts(second.session, DB)).toEqual(['silent']);
  });

  it("lets go when the claimant's worktree is removed", async () => {
    const { first, second } = await useClaimed('deny');
    await claim(second, 'docs');
    expect(await verdicts(first.session, 'docs/a.md', 'docs/a.md')).toEqual(['warn', 'deny']);
    first.repo.git('worktree', 'remove', '--force', second.repo.root);
    await expect.poll(() => verdicts(first.session, 'docs/a.md')).toEqual(['silent']);
  });

  it('is silent about the same path in another repository', async () => {
    const { world, machine, second } = await useClaimed('deny');
    const web = machine.clone(world.origin({ [DB]: 'web\n' }, 'web'), 'web');
    await machine.call('track', { cwd: web.root });
    const other = await worker(machine, web);
    expect(await verdicts(other.session, DB, DB)).toEqual(['silent', 'silent']);
    expect(await verdicts(second.session, web.path(DB), DB)).toEqual(['silent', 'warn']);
    expect((await claim(other, 'src')).granted).toBe(true);
  });

  it('never names an ignored path', async () => {
    const { machine, second } = await useClaimed('deny');
    second.repo.write('.runi-ignore', 'payroll.ts\n');
    await machine.status(second.repo);
    const answers = [];
    for (const path of ['src/payroll.ts', 'src/payroll.ts', 'src/.env', 'src/.env', DB]) {
      answers.push(await aim(second.session, path));
    }
    const said = JSON.stringify([answers, await machine.call('log', {})]);
    expect(said).toContain(DB);
    expect(said).not.toMatch(/payroll|\.env/);
  });

  it('is silent while the daemon is hung or dead', async () => {
    const { machine, second } = await useClaimed('deny', useTwoWorktrees);
    expect(await verdicts(second.session, DB, DB)).toEqual(['warn', 'deny']);
    process.kill(machine.daemonPid, 'SIGSTOP');
    second.session.env.RUNI_HOOK_TIMEOUT = '0.25';
    expect(await verdicts(second.session, DB)).toEqual(['silent']);
    delete second.session.env.RUNI_HOOK_TIMEOUT;
    await machine.killDaemon();
    expect(await verdicts(second.session, DB)).toEqual(['silent']);
    await expect.poll(() => verdicts(second.session, DB)).toEqual(['deny']);
  });
});

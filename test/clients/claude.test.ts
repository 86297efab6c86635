import { describe, expect, test } from 'vitest';
import { numberedLines } from '../support/world.js';
import { claude } from './clients.js';
import { alone, SHARED, WARNING, withTeammate } from './stage.js';
import { testClient } from './suite.js';

const STREAMING = ['--input-format=stream-json', '--output-format=stream-json', '--verbose'];
const userMessage = (content) =>
  `${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`;

describe.skipIf(!claude.program)('the real Claude Code', () => {
  testClient(claude);

  test('is warned once in a session that stays open, and again after /clear', async () => {
    const { agent, repo, untilConflict } = await withTeammate(claude);
    const { stdin, output, exited } = agent.start([
      '-p',
      '--permission-mode=acceptEdits',
      ...STREAMING,
    ]);
    const results = () => output().split('"type":"result"').length;
    const say = async (content) => {
      const before = results();
      stdin.write(userMessage(content));
      await expect.poll(results).toBeGreaterThan(before);
    };
    const warningsAtPrompt = async (...steps) => {
      const turn = agent.model.turn(...steps);
      await say(turn.prompt);
      return turn.requests[0].split(WARNING).length - 1;
    };

    expect(await warningsAtPrompt(claude.write(repo.path(SHARED), 'ours'), untilConflict)).toBe(0);
    expect(await warningsAtPrompt()).toBe(1);
    // The first warning stays in the conversation, and no second one joins it.
    expect(await warningsAtPrompt()).toBe(1);
    await say('/clear');
    expect(await warningsAtPrompt()).toBe(1);
    stdin.end();
    await exited;
  });

  test('its tools answer for the worktree that it has entered, and for that of a subagent', async () => {
    const args = (prompt) => [...claude.args(prompt, false), '--allowedTools=EnterWorktree'];
    const { agent, repo } = await withTeammate({ ...claude, args });
    const check = claude.runi('runi_check');
    const collide = claude.shell(`echo ours > ${SHARED}`);
    const child = agent.model.turn(collide, check);
    const { tool, input } = claude.subagent(child.prompt);
    const lastAnswer = (request) =>
      JSON.stringify(JSON.parse(request).messages.findLast(({ role }) => role === 'user'));
    const { requests } = await agent.run(
      { tool, input: { ...input, isolation: 'worktree' } },
      () => expect.poll(() => child.finished).toBe(true),
      check,
      { tool: 'EnterWorktree', input: { name: 'entered' } },
      collide,
      check,
    );

    const answers = [child.requests[2], requests[2], requests[5]].map(lastAnswer);
    const named = answers.map((answer) => /Worktree: \\+"(.*?)\\/.exec(answer)[1]);
    const inside = repo.path('.claude/worktrees');
    expect(named).toEqual([
      expect.stringContaining(`${inside}/agent-`),
      repo.root,
      `${inside}/entered`,
    ]);
    expect(answers.map((answer) => answer.includes('No conflicts'))).toEqual([false, true, false]);
    expect(answers.join()).not.toContain('cannot tell');
  });

  test('is idle once its turn has ended on an error of the API', async () => {
    const { agent, ours } = await withTeammate(claude);
    const { stdin, output, exited } = agent.start(['-p', ...STREAMING]);
    const { prompt } = agent.model.turn(async () => {
      expect(await ours()).toMatchObject([{ state: 'working' }]);
      agent.model.isRefusing = true;
    });
    stdin.write(userMessage(prompt));
    await expect.poll(output).toContain('API Error');
    await expect.poll(ours).toMatchObject([{ state: 'idle' }]);
    stdin.end();
    await expect(exited).rejects.toThrow('API Error');
  });

  test("gets a sibling worktree's diff from runi_why, with no question asked", async () => {
    const { agent, machine, repo } = await alone(claude);
    const sibling = await machine.session(repo.worktree('billing'));
    await sibling.edit('src/auth.ts', numberedLines(100, { 40: 'their new line' }));
    const { requests } = await agent.run(claude.runi('runi_why', { path: 'src/auth.ts' }));
    expect(requests[0]).not.toContain('their new line');
    expect(requests[1]).toMatch(/-line 40.{1,20}\+their new line/);
  });

  test("builds on a sibling's uncommitted work through runi_sync, and is told the all-clear", async () => {
    const args = (prompt, resume) => [
      ...claude.args(prompt, resume),
      '--allowedTools=mcp__runi__runi_sync',
    ];
    const { agent, machine, repo } = await alone({ ...claude, args });
    repo.git('switch', '-qc', 'mine');
    const sibling = await machine.session(repo.worktree('billing'));
    await sibling.edit('README.md', 'theirs\n');
    const { requests } = await agent.run(
      claude.shell('echo mine > README.md'),
      claude.runi('runi_sync', { onto: 'billing' }),
      claude.runi('runi_sync', { onto: 'billing', action: 'edit' }),
      claude.shell('echo theirs and mine > README.md'),
      claude.runi('runi_sync', { action: 'continue' }),
      claude.runi('runi_check'),
    );

    expect(requests[2]).toContain('Nothing has changed');
    expect(requests[5]).toContain('Synced with');
    expect(requests[6]).toContain('No conflict seen, but this branch carries borrowed work');
    expect(repo.git('diff', '-U0')).toMatch(/^-theirs\n\+theirs and mine$/m);
    expect(sibling.repo.git('status', '--short')).toContain('M README.md');
    expect(await sibling.prompt()).toContain('Hand-off: mine has begun to build on your work');
  });

  test("does not hold a person's edit after a command that was refused", async () => {
    const args = (prompt) => ['-p', prompt, '--permission-mode', 'default'];
    const { agent, repo, held } = await alone({ ...claude, args });
    await agent.run(claude.shell('npm publish'), async () => {
      repo.write('src/db.ts', 'by hand\n');
      await expect.poll(held).toEqual(['manual src/db.ts']);
    });
  });

  test("with hooks off, its edits are the manual session's and its status call answers", async () => {
    const hooksOff = ['--settings', '{"disableAllHooks":true}'];
    const client = { ...claude, args: (prompt) => [...claude.args(prompt, false), ...hooksOff] };
    const { agent, repo, ours, theirs, untilConflict } = await withTeammate(client);
    const { requests } = await agent.run(
      claude.write(repo.path(SHARED), 'ours'),
      untilConflict,
      claude.runi('runi_team_status'),
    );
    expect(await ours()).toMatchObject([{ agent: 'manual', files: [{ path: SHARED }] }]);
    expect(requests.at(-1)).toContain((await theirs()).id);
  });
});

import { describe, expect, test } from 'vitest';
import { numberedLines } from '../support/world.js';
import { claude } from './clients.js';
import { alone, SHARED, WARNING, withTeammate } from './stage.js';
import { testClient } from './suite.js';

describe.skipIf(!claude.program)('the real Claude Code', () => {
  testClient(claude);

  test('is warned once in a session that stays open, and again after /clear', async () => {
    const { agent, repo, untilConflict } = await withTeammate(claude);
    const streaming = ['--input-format=stream-json', '--output-format=stream-json', '--verbose'];
    const { stdin, output, exited } = agent.start([
      '-p',
      '--permission-mode=acceptEdits',
      ...streaming,
    ]);
    const results = () => output().split('"type":"result"').length;
    const say = async (content) => {
      const before = results();
      stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`);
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

  test("gets a sibling worktree's diff from runi_why, with no question asked", async () => {
    const { agent, machine, repo } = await alone(claude);
    const sibling = await machine.session(repo.worktree('billing'));
    await sibling.edit('src/auth.ts', numberedLines(100, { 40: 'their new line' }));
    const { requests } = await agent.run(claude.runi('runi_why', { path: 'src/auth.ts' }));
    expect(requests[0]).not.toContain('their new line');
    expect(requests[1]).toMatch(/-line 40.{1,20}\+their new line/);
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

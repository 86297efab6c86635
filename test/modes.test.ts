import { describe, expect, test } from 'vitest';
import { filesUnder } from './support/hooks.js';
import { settle, useLocalPair, useLocalWorktrees } from './support/in-process.js';
import { claim, useTwoWorktrees } from './support/pair.js';
import { numberedLines } from './support/world.js';

const AUTH = 'src/auth.ts';
const contextOf = (output) => output.hookSpecificOutput?.additionalContext ?? '';

async function read({ session, repo }, path, fields = {}) {
  const call = { tool_name: 'Read', tool_input: { file_path: repo.path(path) } };
  return contextOf(await session.hook('PostToolUse', { ...call, ...fields }));
}

/** Sends the events around a shell command, and lets `effect` be what the command did. */
async function shell({ session, machine, repo }, command, effect = () => {}, fields = {}) {
  const call = { tool_name: 'Bash', tool_input: { command }, ...fields };
  await session.hook('PreToolUse', call);
  effect();
  // A loaded machine must not miss the hook's short wait for the scan.
  await machine.status(repo);
  return contextOf(await session.hook('PostToolUse', call));
}

const collide = (worker, fields = {}) =>
  shell(worker, 'sed -i', () => worker.repo.write(AUTH, numberedLines(100, { 40: 'b' })), fields);

/** The first session holds lines 40 and 41, and the second has done nothing yet. */
async function useScene(settings = {}, useWorktrees = useLocalWorktrees) {
  const scene = await useWorktrees();
  for (const [key, value] of Object.entries(settings)) {
    await scene.machine.call('config', { key, value });
  }
  await scene.first.session.edit(AUTH, numberedLines(100, { 40: 'a', 41: 'a' }));
  await scene.machine.status(scene.first.repo);
  return scene;
}

describe('under autonomous', () => {
  const autonomous = { mode: 'autonomous' };

  test('the first prompt is briefed, with what it names first and nothing that is ignored', async () => {
    const { machine, first, second } = await useScene(autonomous);
    await first.session.shell('mkdir lib; for n in $(seq 100); do echo $n > lib/part$n.ts; done');
    await claim(first, 'docs/**');
    second.repo.write('.runi-ignore', 'lib/part7.ts\n');
    await machine.status(second.repo);

    const task = `${'Take care. '.repeat(50)}Mend part7.ts and \`part83.ts\`.`;
    const briefing = await second.session.prompt(task);

    expect(briefing.length).toBeLessThanOrEqual(600);
    expect(briefing.match(/"\w+\/.*?"/g).slice(0, 2)).toEqual(['"lib/part83.ts"', '"docs/**"']);
    expect(briefing).not.toContain('part7.ts');
    expect(await second.session.prompt()).toBe('');
    await second.session.hook('SessionStart', { source: 'compact' });
    expect(await second.session.prompt()).toContain('docs/**');
  });

  test('a read is noted once to each model, with the lines, and uses up no warning', async () => {
    const { first, second } = await useScene(autonomous);
    await claim(first, 'docs/**');

    expect(await read(second, AUTH)).toMatch(/HELD "src\/auth.ts".* lines 40-41,/);
    expect(await read(second, AUTH)).toBe('');
    expect(await read(second, AUTH, { agent_id: 'helper' })).toContain('HELD');
    expect(await read(first, AUTH)).toBe('');
    expect(await shell(second, `cd docs && grep ${'x'.repeat(5000)} a.md`)).toContain(
      'CLAIMED "docs/a.md"',
    );
    expect(await read(second, 'docs/b.md')).toBe('');
    expect(await collide(second)).toContain('CONFLICT "src/auth.ts"');
    expect(await second.session.hook('Stop')).toEqual({});
  });

  test('reading 200 files that nobody holds, or one that is ignored or muted, adds no text', async () => {
    const { machine, first, second } = await useScene(autonomous);
    await first.session.edit('src/db.ts', 'first\n');
    await machine.call('mute', { cwd: second.repo.root, target: 'src/db.ts' });
    second.repo.write('.runi-ignore', `${AUTH}\n`);
    await machine.status(second.repo);
    const free = Array.from({ length: 200 }, (_, index) => `src/free${index}.ts`);

    for (const path of [...free, AUTH, 'src/db.ts']) expect(await read(second, path)).toBe('');
  });

  test('a message, and work whose session has ended, are told within the turn', async () => {
    const { machine, first, second } = await useScene(autonomous);
    await first.session.end();
    const { sessions } = await machine.status(second.repo);
    await machine.call('send', { cwd: first.repo.root, to: sessions[0].id, text: 'Mine.' });

    expect(await read(second, AUTH)).toContain('unmerged work');
    expect(await collide(second)).toMatch(/CONFLICT.*MESSAGE/s);
  });

  test("a subagent hears of its own conflict once, which uses up nothing of its parent's", async () => {
    const { second } = await useScene(autonomous);
    const helper = { agent_id: 'helper' };

    expect(await collide(second, helper)).toContain('CONFLICT');
    expect(await shell(second, 'true', undefined, helper)).toBe('');
    expect(await shell(second, 'true')).toContain('CONFLICT');
  });

  test('news that missed its hook comes with the next tool, whichever that is', async () => {
    const { second } = await useScene(autonomous);
    second.session.takesAnswer = () => false;
    expect(await collide(second)).toBe('');
    second.session.takesAnswer = () => true;

    expect(contextOf(await second.session.hook('PostToolBatch'))).toContain('CONFLICT');
    expect(await second.session.hook('PostToolBatch')).toEqual({});
  });

  test("a note gives only lines that are shared, and says when they are not the reader's", async () => {
    const { ana, bo } = await useLocalPair();
    await bo.machine.call('config', { key: 'mode', value: 'autonomous' });
    await ana.session.edit(AUTH, numberedLines(100, { 40: 'a' }));
    await ana.session.edit('src/db.ts', numberedLines(100, { 40: 'a' }));
    await bo.session.edit(AUTH, `first\n${numberedLines(100)}`);
    await settle(ana, bo);
    expect(await read(bo, AUTH)).toContain('changed line 40 of their base version,');

    await ana.machine.call('share', { lines: false });
    await settle(ana, bo);
    expect(await read(bo, 'src/db.ts')).toContain('ana (claude, "main") changed it,');
  });

  test("neither the person's own edits nor the work that a session goes on with is noted", async () => {
    const { machine, first } = await useScene(autonomous);
    await first.session.end();
    first.repo.write('src/db.ts', 'by hand\n');
    await settle(first);
    const next = { ...first, session: await machine.session(first.repo) };

    expect(await next.session.prompt()).toBe('');
    expect(await read(next, AUTH)).toBe('');
    expect(await read(next, 'src/db.ts')).toBe('');
  });

  test('a briefing that found no daemon comes with the next tool, and no text waits on disk', async () => {
    const { machine, second } = await useScene(autonomous, useTwoWorktrees);
    await machine.killDaemon();

    expect(await second.session.prompt('A private task')).toBe('');
    expect(JSON.stringify(filesUnder(`${machine.home}/.runi`))).not.toContain('private task');
    await machine.status(second.repo);
    expect(await read(second, 'README.md')).toContain(AUTH);
  });
});

test('edit-notes alone follows a shell command, and notes no read', async () => {
  const { second } = await useScene({ 'edit-notes': 'on' });

  expect(await second.session.prompt()).toBe('');
  expect(await read(second, AUTH)).toBe('');
  expect(await collide(second)).toContain('CONFLICT');
});

describe('under the default', () => {
  test('the model hears nothing within a turn, and the person hears once at its end', async () => {
    const { second } = await useScene();

    expect(await second.session.prompt(`Mend ${AUTH}`)).toBe('');
    expect(await read(second, AUTH)).toBe('');
    expect(await collide(second)).toBe('');
    await settle(second);
    expect(await second.session.hook('Stop')).toEqual({
      systemMessage: expect.stringMatching(/^Runi: conflict in "src\/auth.ts".*$/),
    });
    expect(await second.session.hook('Stop')).toEqual({});
    expect(await second.session.prompt()).toContain('CONFLICT');
  });

  test('doctor counts the sessions that ended on a conflict untold, until that is fixed', async () => {
    const { machine, first, second } = await useScene({}, useTwoWorktrees);
    const doctor = async () => (await machine.runi(['doctor'], first.repo.root)).stdout;
    await collide(second);
    await settle(second);
    await first.session.prompt();

    await second.session.end();
    await first.session.end();

    expect(await doctor()).toMatch(/1 session ended on a conflict.*runi config mode autonomous/s);
    await machine.call('config', { key: 'stop-check', value: 'on' });
    expect(await doctor()).not.toContain('ended on a conflict');
  });
});

describe('under stop-check', () => {
  const stopCheck = { 'stop-check': 'on' };

  test('a conflict with a finished session keeps a turn going once, even after compaction', async () => {
    const { machine, first, second } = await useScene(stopCheck);
    const { session, repo } = second;
    await first.session.end();
    await collide(second);
    await settle(second);

    expect(await session.hook('StopFailure')).toEqual({});
    expect(await session.hook('Stop', { stop_hook_active: true })).toEqual({});
    expect(await session.hook('Stop')).toMatchObject({
      decision: 'block',
      reason: expect.stringMatching(/CONFLICT "src\/auth.ts".*Before you finish/s),
    });
    expect((await machine.status(repo)).sessions).toMatchObject([{ state: 'working' }]);
    expect(await session.prompt()).toBe('');
    await session.hook('Stop', { stop_hook_active: true });
    await session.hook('SessionStart', { source: 'compact' });
    expect(await session.hook('Stop')).toEqual({});

    await session.hook('StopFailure');
    expect((await machine.status(repo)).sessions).toMatchObject([{ state: 'idle' }]);
  });

  test('a break is told with the old and the new signature', async () => {
    const parse = (parameters) => `export function parse(${parameters}) {\n  return 1;\n}\n`;
    const { machine, first, second } = await useLocalWorktrees({ [AUTH]: parse('text: string') });
    await machine.call('config', { key: 'stop-check', value: 'on' });
    await first.session.edit(AUTH, parse('text: string, key: string'));
    await second.session.edit('src/api.ts', "import { parse } from './auth.js';\nparse('a');\n");
    await settle(first, second);

    const { reason } = await second.session.hook('Stop');
    expect(reason).toMatch(/BREAKS .* from ".*text.*" to ".*text.*key.*"/);
  });
});

test("a session's task is its opening request, until /clear", async () => {
  const { machine, first } = await useLocalWorktrees();
  await machine.call('share', { prompts: true });
  const tasks = async () =>
    (await machine.status(first.repo)).sessions.flatMap((s) => s.prompt ?? []);

  await first.session.prompt('Mend the login');
  await first.session.prompt('yes');
  expect(await tasks()).toEqual(['Mend the login']);

  await first.session.hook('SessionEnd', { reason: 'clear' });
  first.session.id = 'after-clear';
  await first.session.hook('SessionStart', { source: 'clear' });
  await first.session.prompt('Add billing');
  expect(await tasks()).toEqual(['Add billing']);
});

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { Client as NextClient } from '@modelcontextprotocol/client';
import { StdioClientTransport as NextTransport } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, test } from 'vitest';
import { scriptedPayload } from '../agents/script.js';
import { outsider, push } from './support/forecast.js';
import { soloMachine } from './support/hooks.js';
import { useLocalTeam, useLocalWorld } from './support/in-process.js';
import { lengths } from './support/lengths.js';
import { CLI, run } from './support/run.js';
import { useWorld } from './support/use-world.js';
import { numberedLines } from './support/world.js';

/** A model reads the list in every session. */
const LIST_LENGTH_IN_0_2 = 3_947;

const serverIn = (repo) => ({
  command: process.execPath,
  args: [CLI, 'mcp'],
  cwd: repo.root,
  env: repo.env,
});

async function connect(repo, name = 'test-client', roots = undefined) {
  const client = new Client({ name, version: '1' }, { capabilities: roots && { roots: {} } });
  if (roots) {
    const listed = roots.map((root) => ({ uri: pathToFileURL(root).href }));
    client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: listed }));
  }
  await client.connect(new StdioClientTransport(serverIn(repo)));
  onTestFinished(() => client.close());
  const use = async (tool, values = {}, _meta = undefined) => {
    const result = await client.callTool({ name: tool, arguments: values, _meta });
    return { text: result.content[0].text, data: result.structuredContent, failed: result.isError };
  };
  return { client, use };
}

const trackedAlone = () => useLocalWorld().member('ana');

/** A session whose agent is this process, which is also the parent of the MCP server. */
async function editAsThisProcess(
  machine,
  repo,
  { agent = 'claude', session },
  path,
  content = 'new\n',
) {
  repo.write(path, content);
  const step = { type: 'edit-end', path: repo.path(path) };
  const input = JSON.stringify(scriptedPayload({ agent, session, cwd: repo.root }, step));
  await run(join(machine.home, '.runi/bin/runi'), ['hook', agent], {
    cwd: repo.root,
    env: repo.env,
    input,
  });
}

const filesOfSelf = ({ data }) =>
  data.sessions.filter(({ self }) => self).flatMap(({ files }) => files.map(({ path }) => path));

test('lists its tools and names the first in its instructions, without starting a daemon', async () => {
  const world = useWorld();
  const machine = world.machine('ana');
  const { client } = await connect(machine.clone(world.origin()));
  expect(client.getInstructions()).toContain('runi_team_status');
  const { tools } = await client.listTools();
  await expect(`${JSON.stringify(tools, null, 2)}\n`).toMatchFileSnapshot(
    'fixtures/mcp-tools.json',
  );
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(['runi_try', 'runi_sync']));
  expect(JSON.stringify(tools).length).toBeLessThanOrEqual(1.25 * LIST_LENGTH_IN_0_2);
  for (const { description, inputSchema } of tools) {
    expect(description).toMatch(/Call it /);
    expect(inputSchema.properties.cwd).toMatchObject({ type: 'string' });
  }
  expect(machine.daemonPid).toBeUndefined();
});

test("marks the caller, and gives its conflict with a teammate's session first", async () => {
  const { ana, bo } = await useLocalTeam();
  const theirs = await bo.machine.session(bo.repo);
  await theirs.edit('src/auth.ts', numberedLines(100, { 40: 'bo' }));
  await theirs.edit('src/db.ts', numberedLines(100, { 1: 'bo' }));
  await editAsThisProcess(
    ana.machine,
    ana.repo,
    { session: 'one' },
    'src/auth.ts',
    numberedLines(100, { 40: 'ana' }),
  );
  const { use } = await connect(ana.repo);

  await expect
    .poll(async () => (await use('runi_team_status')).text)
    .toMatch(/CONFLICT.*src\/db\.ts/s);
  const status = await use('runi_team_status');
  const teammate = status.data.sessions.find(({ member }) => member === 'bo');
  expect(filesOfSelf(status)).toEqual(['src/auth.ts']);
  expect(status.data.overlaps).toMatchObject([{ path: 'src/auth.ts', kind: 'conflict' }]);
  expect(status.text).toContain(
    `your lines 40: you, ${teammate.id} (bo, claude, "main"); ${teammate.id} started first.`,
  );
  expect(status.text).toContain('Look at their change,');

  const narrowed = await use('runi_team_status', { paths: ['src/db.ts'] });
  expect(narrowed.text).toContain('holds "src/db.ts"');
  expect(narrowed.text).not.toContain('src/auth.ts');
});

test('names a pushed branch that changes a path, before any edit here', async () => {
  const { ana, world, origin } = await useLocalTeam();
  push(outsider(world, origin), 'fix', { 'src/auth.ts': 'theirs', 'src/.env': 'x', 'b.ts': 'b' });
  ana.repo.git('fetch', '-q');
  const { use } = await connect(ana.repo);
  const { text } = await use('runi_team_status', { paths: ['src'] });
  expect(text).toMatch(/^Pushed branches that change files there:\n.* \("fix"\): "src\/auth.ts"$/m);
});

test('claims, is refused with a witness, releases and sends', async () => {
  const { ana, bo } = await useLocalTeam();
  const theirs = await bo.machine.session(bo.repo);
  await bo.machine.call('claim', {
    cwd: bo.repo.root,
    caller: { session: theirs.id },
    patterns: ['src/bar/*.ts'],
  });
  await editAsThisProcess(ana.machine, ana.repo, { session: 'one' }, 'a.ts');
  const { use } = await connect(ana.repo);

  const refused = await use('runi_claim', { patterns: ['src/*/foo.ts'] });
  expect(refused.data).toMatchObject({
    granted: false,
    conflicts: [{ witness: 'src/bar/foo.ts', member: 'bo' }],
  });
  expect(refused.text).toContain('both cover "src/bar/foo.ts"');
  expect(refused.failed).toBeFalsy();

  expect((await use('runi_claim', { patterns: ['docs'], note: 'manual' })).data.granted).toBe(true);
  const { sessions } = (await use('runi_team_status')).data;
  expect(sessions.find(({ self }) => self).claims).toMatchObject([
    { pattern: 'docs', note: 'manual' },
  ]);
  expect((await use('runi_release')).data.released).toEqual(['docs']);

  expect((await use('runi_send', { to: 'bo', text: 'bar is yours' })).failed).toBeFalsy();
  await expect.poll(() => theirs.prompt()).toContain('bar is yours');
});

test('tells two sessions in one directory apart by their processes', async () => {
  const { machine, repo } = await trackedAlone();
  await editAsThisProcess(machine, repo, { session: 'one' }, 'mine.ts');
  await (await machine.session(repo)).edit('theirs.ts', 'new\n');
  const status = await (await connect(repo)).use('runi_team_status');
  expect(status.data.sessions).toHaveLength(2);
  expect(filesOfSelf(status)).toEqual(['mine.ts']);
});

test('marks nobody where one process has two sessions, unless the call names one', async () => {
  const { machine, repo } = await trackedAlone();
  await editAsThisProcess(machine, repo, { agent: 'codex', session: 'one' }, 'one.ts');
  await editAsThisProcess(machine, repo, { agent: 'codex', session: 'two' }, 'two.ts');
  const { use } = await connect(repo);

  const unnamed = await use('runi_team_status');
  expect(unnamed.data.sessions.map(({ self }) => self)).toEqual([undefined, undefined]);
  expect(unnamed.text).toContain('cannot tell which');
  expect(filesOfSelf(await use('runi_team_status', {}, { sessionId: 'one' }))).toEqual(['one.ts']);
  expect(filesOfSelf(await use('runi_team_status', {}, { sessionId: 'two' }))).toEqual(['two.ts']);
});

test('answers for where the caller works now, and says where it cannot tell', async () => {
  const { machine, repo } = await trackedAlone();
  const [entered, helpers] = [repo.worktree('entered'), repo.worktree('helpers')];
  const { use } = await connect(repo);
  const session = await machine.session(repo);
  const place = async (values = {}, meta = { sessionId: session.id }) =>
    (await use('runi_check', values, meta)).text.split('\n').at(-1);
  const named = ({ root }) => `Worktree: "${root}".`;

  expect(await place({}, {})).toContain(`${named(repo)} Runi cannot tell`);
  await session.hook('PostToolBatch', { cwd: entered.root });
  expect(await place()).toBe(named(entered));
  expect(await place({ cwd: helpers.path('src') })).toBe(named(helpers));
  expect(await place({ cwd: 'nowhere' })).toMatch(/nowhere" is no directory. Fix: /);

  // Hooks of version 0.2 do not announce a call.
  const helper = { cwd: helpers.root, agent_id: 'a1', agent_type: 'general-purpose' };
  await session.hook('SubagentStart', helper);
  expect(await place()).toMatch(/entered"\. Runi cannot tell.*helpers"\. .* pass cwd/);
  expect(await use('runi_sync', {}, { sessionId: session.id })).toMatchObject({
    failed: true,
    text: expect.stringContaining('does not guess'),
  });
  const call = { tool_name: 'mcp__runi__runi_check', tool_use_id: 't1' };
  await session.hook('PreToolUse', { ...helper, ...call });
  expect(await place({}, { 'claudecode/toolUseId': 't1' })).toBe(named(helpers));
  await session.hook('SubagentStop', helper);
  expect(await place()).toBe(named(entered));
});

test('runs no sync for an argument that it does not know', async () => {
  const { repo } = await trackedAlone();
  const { client } = await connect(repo);
  expect(await client.callTool({ name: 'runi_sync', arguments: { dryRun: true } })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('dryRun') }],
  });
});

test('serves a client that has no hooks, as the manual session', async () => {
  const { repo } = await trackedAlone();
  const { use } = await connect(repo);
  await use('runi_team_status');
  repo.write('src/auth.ts', 'edited\n');
  await use('runi_claim', { patterns: ['docs'] });
  expect((await use('runi_team_status')).data.sessions).toMatchObject([
    { agent: 'manual', files: [{ path: 'src/auth.ts' }], claims: [{ pattern: 'docs' }] },
  ]);
});

test.each(lengths(60, 200))(
  'stays short for a model with %i sessions, and complete for a program%s',
  async (count) => {
    const { machine, repo } = await trackedAlone();
    for (let index = 0; index < count; index++) {
      await editAsThisProcess(
        machine,
        repo,
        { agent: 'codex', session: `s${index}` },
        `src/part-${index % (count / 2)}.ts`,
        `${index}\n`,
      );
    }
    const ask = async (name) =>
      (await connect(repo, name)).use('runi_team_status', {}, { sessionId: 's7' });

    const forProgram = await ask('test-client');
    expect(forProgram.data.sessions.filter(({ agent }) => agent === 'codex')).toHaveLength(count);
    expect(forProgram.text).toMatch(/Yours, worst first:\nSAME-CHECKOUT "src\/part-7.ts"/);
    expect(forProgram.text.length).toBeLessThan(6_000);

    const forModel = await ask('claude-code');
    expect(forModel.data).toEqual({ summary: forModel.text, shortened: true });
  },
  200_000,
);

test('returns failures as results, and outlives its daemon', async () => {
  const { machine, repo } = await soloMachine(useWorld());
  const { use } = await connect(repo);
  for (const [tool, values, cause] of [
    ['runi_claim', { patterns: ['../outside'] }, /leaves the repository.*Fix: /],
    ['runi_claim', { patterns: 'src' }, /patterns/],
    ['runi_send', { to: 'nobody', text: 'hello' }, /nobody/],
  ]) {
    expect(await use(tool, values)).toMatchObject({
      failed: true,
      text: expect.stringMatching(cause),
    });
  }

  await machine.killDaemon();
  expect((await use('runi_team_status')).data.repository.tracked).toBe(true);
});

test('answers the next generation of the client library', async () => {
  const { repo } = await trackedAlone();
  const client = new NextClient(
    { name: 'next', version: '1' },
    { versionNegotiation: { mode: 'auto' } },
  );
  await client.connect(new NextTransport(serverIn(repo)));
  onTestFinished(() => client.close());
  const result = await client.callTool({ name: 'runi_team_status', arguments: {} });
  expect(result.structuredContent).toMatchObject({ relay: 'none', repository: { tracked: true } });
});

test('survives a garbled line, refuses server/discover, and exits when its input closes', async () => {
  const { machine, repo } = await soloMachine(useWorld());
  await machine.killDaemon();
  const { command, args, ...options } = serverIn(repo);
  const server = spawn(command, args, options);
  onTestFinished(() => server.kill('SIGKILL'));
  const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const ask = async (method, params) => {
    server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`);
    return JSON.parse((await lines.next()).value);
  };

  server.stdin.write('{ not JSON\n');
  expect((await ask('server/discover', {})).error.code).toBe(-32601);
  // The daemon that this call starts must not keep the server alive.
  expect((await ask('tools/call', { name: 'runi_team_status' })).result.isError).toBeUndefined();
  server.stdin.end();
  expect(await once(server, 'exit')).toEqual([0, null]);
});

test("started outside a repository, it acts in the session's worktree, or else in a root", async () => {
  const { machine, repo } = await trackedAlone();
  const outside = { root: machine.home, env: machine.env };
  const withRoots = await connect(outside, 'test-client', [machine.home, repo.root]);
  const withoutRoots = await connect(outside);

  expect((await withoutRoots.use('runi_team_status')).text).toContain('not in a git repository');
  expect((await withRoots.use('runi_team_status')).data.repository.tracked).toBe(true);

  const billing = repo.worktree('billing');
  await editAsThisProcess(machine, billing, { session: 'mine' }, 'src/auth.ts');
  for (const { use } of [withoutRoots, withRoots]) {
    const status = await use('runi_team_status', { paths: [billing.path('src')] });
    expect(filesOfSelf(status)).toEqual(['src/auth.ts']);
  }
});

import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { createProgram } from '../cli/program.js';
import { DIST, VERSION } from '../shared/node/install.js';
import { SETTINGS } from '../shared/settings.js';
import { CLI, run } from './support/run.js';
import { useWorld } from './support/use-world.js';

test('help opens with examples, and --version is the version', async () => {
  const machine = useWorld().machine('ana');
  expect(await machine.runi(['--help'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Examples:\n {2}runi demo/),
  });
  expect(await machine.runi(['--version'])).toEqual({
    code: 0,
    stdout: `${VERSION}\n`,
    stderr: '',
  });
});

test.each([
  [[], /Usage: runi/],
  [['stauts'], /unknown command.*Did you mean status/s],
  [['status', '--jsno'], /unknown option/],
  [['status', 'extra'], /too many arguments/],
  [['claim'], /missing required argument/],
  [['claim', 'src', '--ttl', 'soon'], /not a length of time.*\nFix: /],
  [['share', '--prompts', 'maybe'], /on, off/],
  [['config', 'colour'], /guard, edit-notes, unmerged, inbox/],
  [['log', '--limit', '0'], /whole number/],
  [['members', 'remove'], /missing required argument/],
  [['track', '--local', '--workspace', 'acme'], /cannot be used with/],
  [['overlap', '../outside', 'src'], /leaves the repository.*\nFix: /],
  [['overlap', '', 'src'], /empty/],
])('wrong usage exits 2, with no stack and no daemon: runi %j', async (args, complaint) => {
  const machine = useWorld().machine('ana');
  const { code, stdout, stderr } = await machine.runi(args);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatch(complaint);
  expect(stderr).not.toMatch(/^ +at .*:\d+/m);
  expect(machine.daemonPid).toBeUndefined();
});

test('overlap names the witness and exits 1, without a daemon or a repository', async () => {
  const machine = useWorld().machine('ana');
  const meeting = ['overlap', 'src/*/foo.ts', 'src/bar/*.ts'];
  expect(await machine.runi(meeting)).toMatchObject({
    code: 1,
    stdout: 'Overlap: both cover src/bar/foo.ts\n',
  });
  expect(JSON.parse((await machine.runi([...meeting, '--json'])).stdout)).toEqual({
    overlap: true,
    witness: 'src/bar/foo.ts',
  });

  const apart = await machine.runi(['overlap', 'src', 'docs', '--json']);
  expect([apart.code, JSON.parse(apart.stdout)]).toEqual([0, { overlap: false, witness: null }]);
  expect(machine.daemonPid).toBeUndefined();
});

test('a reader that has left is no failure', async () => {
  const world = useWorld();
  const child = world.spawn(process.execPath, [CLI, 'overlap', 'a', 'b']);
  child.stdout.destroy();
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
});

test('start-up loads no library but those that parse and colour', () => {
  const libraries = new Set();
  const files = new Set([
    './cli.cjs',
    ...readdirSync(DIST).filter((name) => name.startsWith('program-')),
  ]);
  for (const file of files) {
    const source = readFileSync(join(DIST, file), 'utf8');
    for (const [, name] of source.matchAll(/^(?:(?:const|let) \S+ = )?require\("(.+)"\);$/gm)) {
      if (name.startsWith('.')) files.add(name);
      else if (!isBuiltin(name)) libraries.add(name);
    }
    // The bundler heads each module with its path.
    for (const [, name] of source.matchAll(/^\/\/ .*node_modules\/((?:@[^/]+\/)?[^/]+)/gm)) {
      libraries.add(name);
    }
  }
  expect([...libraries].sort()).toEqual(['commander', 'picocolors']);
});

test('bundled libraries come with their licences', () => {
  const notices = readFileSync(join(DIST, 'LICENSES.txt'), 'utf8');
  expect(notices).toMatch(/^== commander \S+ \(MIT\) ==\n\n[^=]*Permission is hereby granted/m);
});

test('npm start runs setup in a repository given relative to where npm was run', async () => {
  const world = useWorld();
  const machine = world.machine('ana');
  machine.clone(world.origin(), 'my api');
  const options = { cwd: world.root, env: { ...machine.env, INIT_CWD: machine.home } };
  const start = (...args) => run(process.execPath, [join(DIST, 'start.cjs'), ...args], options);

  expect(await start('missing')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(join(machine.home, 'missing')),
  });
  expect(await start('my api', '--yes', '--agent', 'claude')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`echo 'export PATH="$HOME/.runi/bin:$PATH"' >> ~/.profile`),
  });
  expect((await machine.call('repos', {})).repositories).toHaveLength(1);
});

test('the reference has a row for every command, with all of its flags, and every setting', () => {
  const page = readFileSync('docs/commands.md', 'utf8');
  const rows = page.split('\n').filter((line) => line.startsWith('| `runi '));
  const missing = [];
  const visit = (command, name) => {
    const row = rows.find((line) => new RegExp(`^\\| \`${name}(?: [^a-z]|\`)`).test(line));
    if (!row && command.commands.length === 0) missing.push(name);
    for (const { long, hidden } of command.options) {
      if (!hidden && !new RegExp(`${long}(?![\\w-])`).test(row ?? ''))
        missing.push(`${name} ${long}`);
    }
    for (const child of command.commands) visit(child, `${name} ${child.name()}`);
  };
  for (const command of createProgram().commands) visit(command, `runi ${command.name()}`);
  for (const [key, values] of Object.entries(SETTINGS)) {
    const row = page.split('\n').find((line) => line.startsWith(`| \`${key}\``)) ?? '';
    missing.push(
      ...values.filter((value) => !row.includes(`\`${value}\``)).map((value) => `${key} ${value}`),
    );
  }
  expect(missing).toEqual([]);
});

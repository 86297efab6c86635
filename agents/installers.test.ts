import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readHook } from './adapters.js';
import { INSTALLERS } from './installers.js';

function scratch(name, homeName = 'home') {
  const root = fs.mkdtempSync(join(tmpdir(), 'runi-'));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  const home = join(root, homeName);
  fs.mkdirSync(home);
  const installer = INSTALLERS.find((candidate) => candidate.name === name);
  const context = { home, env: {}, launcher: join(home, '.runi/bin/runi'), mode: 'prompt' };
  const write = (path, text) => {
    fs.mkdirSync(dirname(join(home, path)), { recursive: true });
    fs.writeFileSync(join(home, path), text, { mode: 0o755 });
  };
  const read = (path) => fs.readFileSync(join(home, path), 'utf8');
  const apply = (action, changes = {}) => {
    for (const { path, after } of installer[action]({ ...context, ...changes })) {
      if (after === null) fs.rmSync(path);
      else write(relative(home, path), after);
    }
  };
  const files = () => {
    const paths = fs.readdirSync(home, { recursive: true });
    const plain = paths.filter((path) => fs.statSync(join(home, path)).isFile());
    return Object.fromEntries(plain.map((path) => [path, read(path)]));
  };
  return { installer, context, write, read, apply, files };
}

/** Setup, setup again, uninstall. */
function expectRoundTrip({ installer, context, apply, files }) {
  const before = files();
  apply('install');
  expect(installer.inspect(context).registered).toBe(true);
  expect(installer.install(context)).toEqual([]);
  const installed = files();
  apply('uninstall');
  expect(files()).toEqual(before);
  expect(installer.uninstall(context)).toEqual([]);
  return installed;
}

const JSON_FILES = [
  ['claude', '.claude/settings.json'],
  ['claude', '.claude.json'],
  ['codex', '.codex/hooks.json'],
  ['gemini', '.gemini/settings.json'],
  ['copilot', '.copilot/mcp-config.json'],
  ['opencode', '.config/opencode/opencode.json'],
  ['opencode', '.config/opencode/opencode.jsonc'],
  ['cursor', '.cursor/hooks.json'],
  ['cursor', '.cursor/mcp.json'],
];

const OWN = {
  theme: 'тёмная',
  hooks: { Stop: [{ hooks: [{ command: 'runi hook claude' }] }], stop: [{ command: 'say' }] },
  permissions: { allow: ['mcp__runi__runi_claim', 'Read'] },
  mcpServers: { other: { command: 'other' } },
  mcp: { other: { command: ['other'] } },
};
const PRETTY = `${JSON.stringify(OWN, null, 2)}\n`;
const COMMENTED =
  '// top\n{\n\t"a": 1, // one\n\t"hooks": { /* none */ },\n\t"b": 2 // two\n} // end';

const JSON_TEXTS = {
  'no content': '',
  'only a byte-order mark': '\uFEFF',
  'only comments': '// nothing yet',
  'an empty object': '{}',
  'only a version': '{ "version": 1 }\n',
  'empty sections': '{\n  "hooks": {"Stop": [ ]},\n  "permissions": {},\n  "mcpServers": {\n  }\n}',
  'one line': JSON.stringify(OWN),
  'its own entries': PRETTY,
  'CRLF and a byte-order mark': `\uFEFF${PRETTY.replaceAll('\n', '\r\n')}`,
  comments: COMMENTED,
  'comments and CRLF': COMMENTED.replaceAll('\n', '\r\n'),
  'trailing commas': '{\n  "hooks": {\n    "Stop": [{},],\n  },\n}\n',
  'a key twice': '{"hooks": {"a": []}, "hooks": {"b": []}}',
};

describe.each(JSON_FILES)('%s: %s', (name, path) => {
  test.each(Object.entries(JSON_TEXTS))('with %s comes back byte for byte', (_, text) => {
    const home = scratch(name);
    home.write(path, text);
    const installed = expectRoundTrip(home)[path];
    expect(installed).toContain(home.context.launcher);
    for (const comment of text.match(/\/\/ \w+|\/\*.*\*\//g) ?? []) {
      expect(installed).toContain(comment);
    }
    if (text.includes('\r\n')) expect(installed).not.toMatch(/[^\r]\n/);
  });

  test('that is broken is named with its line', () => {
    const { installer, context, write } = scratch(name);
    write(path, '{\n  "key": "secret"\n  "b": 1\n}');
    const message = `${join(context.home, path)}, line 3: not valid JSON (comma expected).`;
    expect(() => installer.install(context)).toThrow(message);
    expect(installer.inspect(context).problems).toMatchObject([{ message }]);
  });
});

describe.each(INSTALLERS.map(({ name }) => name))('%s', (name) => {
  test('leaves no file in a home that had none', () => {
    const home = scratch(name);
    expect(home.installer.isInstalled(home.context)).toBe(false);
    expectRoundTrip(home);
    expect(home.installer.isInstalled(home.context)).toBe(true);
  });

  test('registers a command that runs from an awkward home, and survives a missing launcher', () => {
    const home = scratch(name, `o'neil "$HOME" \`x\` é`);
    expectRoundTrip(home);
    home.apply('install');
    const { command, payload } = home.installer.inspect(home.context).probe;
    const runHook = () => execFileSync('sh', ['-c', command], { encoding: 'utf8', env: {} });
    expect(runHook()).toBe(home.installer.name === 'cursor' ? '{}\n' : '');
    home.write('.runi/bin/runi', '#!/bin/sh\necho "$@"');
    const [verb, agent, event] = runHook().trim().split(' ');
    expect(verb).toBe('hook');
    const expected = { agent: name, session: 'runi-doctor', type: 'stop' };
    expect(readHook(agent, event, payload).event).toMatchObject(expected);
  });

  test('follows a change of mode there and back, but only once it is set up', () => {
    const { installer, context, apply, files } = scratch(name);
    const autonomous = { ...context, mode: 'autonomous' };
    expect(installer.updateHooks(autonomous)).toEqual([]);
    apply('install');
    const before = files();
    // Codex reads through the shell, so its hooks stay as they were trusted.
    expect(installer.install(autonomous)).toHaveLength(name === 'codex' ? 0 : 1);
    apply('updateHooks', autonomous);
    expect(installer.install(autonomous)).toEqual([]);
    apply('updateHooks');
    expect(files()).toEqual(before);
  });

  test('replaces the entries of a home that has moved', () => {
    const { installer, context, apply, files } = scratch(name);
    apply('install', { launcher: '/old home/.runi/bin/runi' });
    expect(installer.inspect(context).problems[0].message).toContain('out of date');
    apply('install');
    expect(JSON.stringify(files())).not.toContain('/old home');
    apply('uninstall');
    expect(files()).toEqual({});
  });
});

test.each([
  ['gemini', '.gemini/settings.json', '"runi": {', '"excludeTools": ["runi_why"],', /"runi_why"/],
  ['opencode', '.config/opencode/opencode.json', '"runi": {', '"enabled": false,', /false/],
  ['codex', '.codex/config.toml', '[mcp_servers.runi]', '\nenabled = false', /enabled = false/],
])('%s: what the user turned off stays off in a home that moved', (name, path, at, added, kept) => {
  const { apply, read, write, files } = scratch(name);
  apply('install', { launcher: '/old home/.runi/bin/runi' });
  write(path, read(path).replace(at, at + added));
  apply('install');
  expect(read(path)).not.toContain('/old home');
  expect(read(path)).toMatch(kept);
  apply('uninstall');
  expect(files()).toEqual({});
});

test.each([
  ['claude', 'CLAUDE_CONFIG_DIR', ['settings.json', '.claude.json']],
  ['codex', 'CODEX_HOME', ['hooks.json', 'config.toml']],
  ['gemini', 'GEMINI_CLI_HOME', ['.gemini/settings.json', '.gemini/policies/runi.toml']],
  ['copilot', 'COPILOT_HOME', ['hooks/runi.json', 'mcp-config.json']],
  ['opencode', 'XDG_CONFIG_HOME', ['opencode/plugins/runi.js', 'opencode/opencode.json']],
  ['opencode', 'OPENCODE_CONFIG_DIR', ['plugins/runi.js', 'opencode.json']],
])('%s honours %s', (name, variable, paths) => {
  const { installer, context } = scratch(name);
  const folder = join(context.home, 'elsewhere');
  const changes = installer.install({ ...context, env: { [variable]: folder } });
  expect(changes.map(({ path }) => relative(folder, path))).toEqual(paths);
});

test('any settings, in any layout, keep their meaning and come back byte for byte', () => {
  const home = scratch('claude');
  const list = fc.array(fc.jsonValue({ maxDepth: 2 }), { maxLength: 2 });
  const some = (fields) => fc.record(fields, { requiredKeys: [] });
  const settings = some({
    a: list,
    hooks: some({ Stop: list }),
    permissions: some({ allow: list }),
  });
  const gap = fc.constantFrom('', '', ' ', '\n', '\r\n  ', '/* , } */', ' // ] ,\n');
  const property = fc.property(settings, fc.infiniteStream(gap), (value, gaps) => {
    const tokens = /"(?:\\.|[^"\\])*"|[{}[\],:]/g;
    const text = JSON.stringify(value).replace(tokens, (token) => gaps.next().value + token);
    home.write('.claude/settings.json', text);
    const installed = parse(expectRoundTrip(home)['.claude/settings.json']);
    const original = parse(text);
    expect(installed.a).toEqual(original.a);
    expect(installed.hooks.Stop.slice(0, -1)).toEqual(original.hooks?.Stop ?? []);
    expect(installed.permissions.allow.slice(0, -5)).toEqual(original.permissions?.allow ?? []);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

describe("Claude Code's status line", () => {
  const statusLineOf = ({ read }) => JSON.parse(read('.claude/settings.json')).statusLine;

  test('is added when asked for, follows a home that moved, and goes at uninstall', () => {
    const home = scratch('claude');
    home.apply('install');
    expect(statusLineOf(home)).toBeUndefined();
    home.apply('install', { statusLine: true, launcher: '/old home/.runi/bin/runi' });
    home.apply('install');
    expect(statusLineOf(home).command).toBe(`${home.context.launcher} statusline`);
    home.apply('uninstall');
    expect(home.files()).toEqual({});
  });

  test.each(['mine.sh', 'date; ~/.runi/bin/runi statusline', '~/.runi/bin/runi statusline'])(
    'stays %j',
    (command) => {
      const home = scratch('claude');
      home.write('.claude/settings.json', JSON.stringify({ statusLine: { command } }));
      home.apply('install', { statusLine: true });
      expect(statusLineOf(home)).toEqual({ command });
      home.apply('uninstall');
      expect(statusLineOf(home)).toEqual({ command });
    },
  );
});

describe('what the user does in between', () => {
  const rule = (tool, end) => `\n[[rule]]\nmcpName = "runi"\ntoolName = "${tool}"\n${end}\n`;
  const ALLOW = 'decision = "allow"\npriority = 0';
  test.each([
    ['an added rule', '', rule('runi_send', 'decision = "deny"\npriority = 100')],
    ['a changed rule', rule('runi_why', ALLOW), rule('runi_why', 'decision = "deny"')],
    ['an added key', rule('runi_why', ALLOW), rule('runi_why', `${ALLOW}\n\n# Mine\nmodes = []`)],
  ])("stays in Gemini CLI's policy: %s", (_, old, own) => {
    const { installer, context, apply, read, write } = scratch('gemini');
    const path = '.gemini/policies/runi.toml';
    apply('install');
    write(path, (read(path).replace(old, '') + own).replaceAll('\n', '\r\n'));
    expect([...installer.install(context), ...installer.updateHooks(context)]).toEqual([]);
    apply('uninstall');
    expect(read(path)).toBe(own.replaceAll('\n', '\r\n'));
  });

  test.each(['install', 'uninstall'])(
    "is not outranked by 0.2's Gemini policy after an %s",
    (action) => {
      const { apply, read, write, files } = scratch('gemini');
      const path = '.gemini/policies/runi.toml';
      apply('install');
      const expected = action === 'install' ? files() : {};
      write(path, read(path).replaceAll('priority = 0', 'priority = 100'));
      apply(action);
      expect(files()).toEqual(expected);
    },
  );

  test("stays, even inside Runi's group of hooks", () => {
    const { installer, context, apply, read, write } = scratch('claude');
    apply('install');
    const settings = JSON.parse(read('.claude/settings.json'));
    settings.hooks.Stop[0].hooks.push({ command: 'say' });
    settings.permissions.allow.push('Read');
    write('.claude/settings.json', JSON.stringify(settings));
    expect(installer.install(context)).toEqual([]);
    apply('uninstall');
    expect(JSON.parse(read('.claude/settings.json'))).toEqual({
      hooks: { Stop: [{ hooks: [{ command: 'say' }] }] },
      permissions: { allow: ['Read'] },
    });
  });

  test('stays in config.toml, less what Codex noted about the server', () => {
    const { apply, read, write } = scratch('codex');
    write('.codex/config.toml', 'model = "m"\n');
    apply('install');
    const added = '[mcp_servers.runi.env]\nA = "1"\n# mine\n[projects."/repo"]\ntrust = 1\n';
    write('.codex/config.toml', read('.codex/config.toml') + added);
    apply('uninstall');
    expect(read('.codex/config.toml')).toBe('model = "m"\n# mine\n[projects."/repo"]\ntrust = 1\n');
  });
});

const TOML = '# mine\nmodel = "m" # why\n\n[mcp_servers.other]\ncommand = "other"\n';

test.each([
  '',
  '\n',
  '\uFEFF',
  '# only a comment',
  TOML,
  TOML.trim(),
  `# mixed\r\n${TOML}`,
  `${TOML}\n\n`,
  `\uFEFF${TOML.replaceAll('\n', '\r\n')}`,
  '[mcp_servers.runi]\ncommand = "runi"\nargs = ["mcp"]\n',
])('config.toml holding %j comes back byte for byte', (text) => {
  const home = scratch('codex');
  home.write('.codex/config.toml', text);
  expect(expectRoundTrip(home)['.codex/config.toml']).toContain('[mcp_servers.runi]');
});

test("a server named runi that the user registered stays the user's", () => {
  const home = scratch('claude');
  const text = '{"mcpServers": {"runi": {"command": "npx", "args": ["runi", "mcp"]}}}';
  home.write('.claude.json', text);
  expect(expectRoundTrip(home)['.claude.json']).toBe(text);
});

test.each([
  ['claude', '.claude/settings.json', '{\n"hooks": []}', /line 2: "hooks" should hold an object/],
  ['claude', '.claude/settings.json', '[]', /line 1: the file should hold an object/],
  ['claude', '.claude/settings.json', Buffer.from('\uFEFF{}', 'utf16le'), /is not UTF-8/],
  ['codex', '.codex/config.toml', 'a = 1\nkey = secret', /config.toml, line 2: not valid TOML/],
  ['codex', '.codex/config.toml', 'mcp_servers = { a = {} }', /cannot add its MCP server/],
  ['opencode', '.config/opencode/plugins/runi.js', 'export {}', /is in the way/],
])('%s refuses %s holding %j', (name, path, text, cause) => {
  const { installer, context, write } = scratch(name);
  write(path, text);
  expect(() => installer.install(context)).toThrow(cause);
  expect(() => installer.install(context)).not.toThrow(/secret/);
  expect(installer.uninstall(context)).toEqual([]);
});

test.each([
  ['claude', '.claude/settings.json', '{"disableAllHooks": true}', /turns every hook off/],
  ['claude', '.claude/settings.json', '{} // note', /has comments/],
  ['gemini', '.gemini/settings.json', '\uFEFF{}', /has a byte-order mark/],
  ['gemini', '.gemini/settings.json', '{"a": 1,} // note', /has a trailing comma/],
  ['codex', '.codex/config.toml', '', /not trusted yet/],
  ['codex', '.codex/config.toml', '[features]\nhooks = false', /every hook turned off/],
])('%s reports %s holding %j', (name, path, text, cause) => {
  const { installer, context, write, apply } = scratch(name);
  write(path, text);
  apply('install');
  expect(installer.inspect(context).problems).toMatchObject([
    { message: expect.stringMatching(cause) },
  ]);
});

describe('on Windows', () => {
  const launcher = String.raw`C:\Users\Ana O'Neil\.runi\bin\runi.cjs`;
  const line = String.raw`node 'C:\Users\Ana O''Neil\.runi\bin\runi.cjs' hook`;

  test.each(INSTALLERS)('$name is set up once, and left as it was', ({ name }) => {
    const machine = scratch(name);
    machine.context.launcher = launcher;

    expect(Object.values(expectRoundTrip(machine)).join()).not.toContain('/dev/null');
  });

  test.each([
    [
      'claude',
      '.claude/settings.json',
      'Stop',
      { command: 'node', args: [launcher, 'hook', 'claude'] },
    ],
    ['codex', '.codex/hooks.json', 'Stop', { command: `${line} codex; exit 0` }],
    [
      'copilot',
      '.copilot/hooks/runi.json',
      'agentStop',
      { powershell: `${line} copilot agentStop; exit 0` },
    ],
    ['cursor', '.cursor/hooks.json', 'stop', { command: `${line} cursor` }],
  ])("%s's hook replaces one that was written for sh", (name, path, event, handler) => {
    const { apply, read } = scratch(name);
    apply('install', { launcher: launcher.replace('.cjs', '') });

    apply('install', { launcher });

    const entries = parse(read(path)).hooks[event];
    expect(entries.flatMap((entry) => entry.hooks ?? entry)).toMatchObject([handler]);
  });
});

test("a string in Codex's settings that looks like Runi's table stays text", () => {
  const { apply, read, write } = scratch('codex');
  const text = 'notes = """\n[mcp_servers.runi]\nis where it goes\n"""\n';
  write('.codex/config.toml', text);
  apply('install');
  apply('uninstall');
  expect(read('.codex/config.toml')).toBe(text);
});

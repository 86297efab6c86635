import { readdirSync, readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { RuniError } from '../shared/errors.js';
import { EXPECTED } from '../test/fixtures/payloads/expected.js';
import { readHook } from './adapters.js';

const PAYLOADS = join(import.meta.dirname, '../test/fixtures/payloads');

/** A captured payload, with the event name and the fields that its hook or plugin adds. */
function captured(agent, name) {
  const payload = JSON.parse(readFileSync(join(PAYLOADS, agent, `${name}.json`), 'utf8'));
  if (agent === 'copilot') return { agent, name, payload, eventName: name.split('.')[0] };
  if (agent !== 'opencode') return { agent, name, payload, eventName: undefined };
  const eventName = payload.type ?? name.split('.').slice(0, 3).join('.');
  return { agent, name, payload: { directory: '/repo', ...payload }, eventName };
}

function read(agent, name, changes = {}, registeredAs = agent) {
  const { eventName, payload } = captured(agent, name);
  return readHook(registeredAs, eventName, { ...payload, ...changes });
}

function summary(event) {
  if (!event) return 'ignored';
  const { type, source, opening, call, endsShell, cleared, subagent, hears } = event;
  const paths = type === 'read' ? event.reads : event.paths;
  const what = [type, source, opening, paths?.join(' ') ?? call, endsShell && `ends ${endsShell}`];
  const happening = [...what, cleared && 'cleared'].filter(Boolean).join(' ');
  return [happening, subagent && 'subagent', hears && 'hears'].filter(Boolean).join(', ');
}

const CAPTURED = Object.keys(EXPECTED).flatMap((agent) =>
  readdirSync(join(PAYLOADS, agent))
    .filter((file) => !file.startsWith('mcp.'))
    .map((file) => captured(agent, file.replace(/\.json$/, ''))),
);

test.each(CAPTURED)('$agent $name', ({ agent, name, payload }) => {
  const event = read(agent, name)?.event;
  expect(summary(event)).toBe(EXPECTED[agent][name]);
  if (!event) return;
  const { parentAgentId, session_id, sessionId, input, properties } = payload;
  const session = parentAgentId ?? session_id ?? sessionId ?? (input ?? properties).sessionID;
  expect(event).toMatchObject({ agent, session });
  expect(read(agent, name, { addedByNewerClient: { a: 1 } })?.event).toEqual(event);
});

describe("a client that runs Claude Code's hooks", () => {
  const borrowed = CAPTURED.filter(({ payload }) => payload.hook_event_name);

  test('is known from its payload', () => {
    for (const { agent, name } of borrowed) {
      expect(read(agent, name, {}, 'claude')?.event, name).toEqual(read(agent, name)?.event);
    }
  });

  test('is answered in its own dialect', () => {
    const hook = read('copilot', 'UserPromptSubmit.claude-format', {}, 'claude');
    expect(hook.reply({ context: 'c', line: 'l' })).toEqual({ additionalContext: 'c' });
  });

  test('is not seen in a Claude Code payload that has fewer or more fields', () => {
    for (const changes of [{ transcript_path: undefined }, { timestamp: '2026-01-01' }]) {
      expect(read('claude', 'UserPromptSubmit', changes).event.agent).toBe('claude');
    }
  });
});

describe('answers', () => {
  const denied = { permissionDecision: 'deny', permissionDecisionReason: 'no' };
  const nested = (hookEventName, fields) => ({
    systemMessage: 'l',
    hookSpecificOutput: { hookEventName, ...fields },
  });

  test.each([
    ['claude', 'UserPromptSubmit', nested('UserPromptSubmit', { additionalContext: 'c' })],
    ['claude', 'PreToolUse.Edit', nested('PreToolUse', { additionalContext: 'c' })],
    ['codex', 'UserPromptSubmit', nested('UserPromptSubmit', { additionalContext: 'c' })],
    ['gemini', 'BeforeAgent', nested('BeforeAgent', { additionalContext: 'c' })],
    ['copilot', 'preToolUse.edit', { additionalContext: 'c' }],
    ['opencode', 'chat.message', { context: 'c', line: 'l' }],
  ])('%s %s warns without a permission decision', (agent, name, printed) => {
    expect(read(agent, name).reply({ context: 'c', line: 'l' })).toStrictEqual(printed);
    expect(read(agent, name).reply({})).toBeUndefined();
  });

  test.each([
    ['claude', 'PreToolUse.Edit', nested('PreToolUse', denied)],
    ['codex', 'PreToolUse.apply_patch', nested('PreToolUse', denied)],
    ['gemini', 'BeforeTool.replace', { systemMessage: 'l', decision: 'deny', reason: 'no' }],
    ['copilot', 'preToolUse.edit', denied],
    ['opencode', 'tool.execute.before.edit', { line: 'l', deny: 'no' }],
  ])('%s %s denies', (agent, name, printed) => {
    expect(read(agent, name).reply({ deny: 'no', line: 'l' })).toStrictEqual(printed);
  });

  test.each(['runi_team_status', 'runi_claim', 'runi_send'])(
    'Copilot is left to decide on %s itself',
    (tool) => {
      const hook = read('copilot', 'preToolUse.mcp', { toolName: `runi-${tool}` });
      expect(hook.reply({})).toBeUndefined();
    },
  );
});

describe('edits', () => {
  test.each([
    ['claude', 'PostToolUse.Edit', { hook_event_name: 'PostToolUseFailure' }],
    ['codex', 'PostToolUse.apply_patch', { tool_response: 'Exit code: 1\nFailed' }],
    ['codex', 'PostToolUse.apply_patch', { tool_target_is_remote: true }],
    ['gemini', 'AfterTool.replace', { tool_response: { error: { message: 'not found' } } }],
    ['copilot', 'postToolUse.edit', { toolResult: { resultType: 'denied' } }],
    ['copilot', 'PostToolUse.Write.claude-format', { tool_result: { result_type: 'failure' } }],
  ])('%s %s with %j holds nothing', (agent, name, changes) => {
    expect(read(agent, name, changes)).toBeUndefined();
  });

  test.each(['file_path', 'notebook_path', 'path'])('%s is relative to cwd', (field) => {
    const changes = { cwd: '/repo/src', tool_input: { [field]: '../a b.ipynb' } };
    expect(read('claude', 'PreToolUse.Edit', changes).event.paths).toEqual(['/repo/a b.ipynb']);
  });

  test('a patch with CRLF names its files, and not those that its content quotes', () => {
    const command = '*** Begin Patch\r\n*** Add File: é 1.md\r\n+*** Add File: no\r\n*** End Patch';
    const { event } = read('codex', 'PreToolUse.apply_patch', { tool_input: { command } });
    expect(event.paths).toEqual(['/repo/é 1.md']);
  });
});

test.each([
  ['cat src/a.ts b.ts', ['/repo/src/a.ts', '/repo/b.ts']],
  [`nl -ba 'src/a b.ts' | head`, ['/repo/src/a b.ts']],
  ['cd src && cat "a.ts"; cat ../é\\ 1.md', ['/repo/src/a.ts', '/repo/é 1.md']],
  ['cat /elsewhere/a.ts > copy.ts', ['/elsewhere/a.ts']],
  ['cat > new.ts <<EOF\ncat quoted.ts\nEOF', []],
  ['sed -i.bak s/a/b/ a.ts', []],
  ['npm test src/a.ts && echo "x; cat b.ts"', []],
])('the shell command %j reads %j', (command, reads) => {
  expect(read('codex', 'PostToolUse.Bash', { tool_input: { command } }).event.reads).toEqual(reads);
});

test('a prompt keeps only its opening', () => {
  const opening = (prompt) => read('claude', 'UserPromptSubmit', { prompt }).event.opening;
  expect(opening('x'.repeat(5_000))).toBe('x'.repeat(200));
  expect(opening('<div> is\nbroken')).toBe('<div> is broken');
});

describe('bad input', () => {
  test.each([
    ['aider', {}, /knows no agent "aider"/],
    ['claude', ['secret'], /not a JSON object/],
    ['claude', { prompt: 'secret' }, /event name/],
    ['claude', { hook_event_name: 'Stop', session_id: 7, cwd: '/secret' }, /session id/],
    ['claude', { hook_event_name: 'Stop', session_id: 's', cwd: 'secret' }, /working directory/],
  ])('%s %j is refused', (agent, payload, cause) => {
    expect(() => readHook(agent, undefined, payload)).toThrow(cause);
    expect(() => readHook(agent, undefined, payload)).not.toThrow(/secret/);
  });

  test('an unknown event is ignored', () => {
    for (const agent of [...Object.keys(EXPECTED), 'cursor']) {
      expect(readHook(agent, 'constructor', {})).toBeUndefined();
    }
  });

  test('any value in any field gives a sound event, silence or a clear error', () => {
    const damage = [fc.constantFrom(...CAPTURED), fc.nat(), fc.nat(), fc.jsonValue()] as const;
    let events = 0;
    const property = fc.property(...damage, (sample, outer, inner, value) => {
      const payload = structuredClone(sample.payload);
      const pick = (object, index) => Object.keys(object)[index % Object.keys(object).length];
      const key = pick(payload, outer);
      if (typeof payload[key] === 'object' && payload[key] && inner % 2) {
        payload[key][pick(payload[key], inner >> 1)] = value;
      } else payload[key] = value;
      let hook: ReturnType<typeof readHook>;
      try {
        hook = readHook(sample.agent, sample.eventName, payload);
      } catch (error) {
        expect(error).toBeInstanceOf(RuniError);
      }
      if (!hook) return;
      events++;
      expect(hook.event.session).toMatch(/./s);
      expect([hook.event.cwd, ...(hook.event.paths ?? [])].every(isAbsolute)).toBe(true);
    });
    fc.assert(property, { seed: 1, numRuns: 5_000 });
    expect(events).toBeGreaterThan(1_000);
  });
});

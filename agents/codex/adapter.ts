import type { Adapter } from '../adapter.js';
import { envelopeReader } from '../common/envelope.js';
import { patchTargets } from '../common/patch.js';
import {
  editOf,
  idOf,
  objectOf,
  type Payload,
  type Phase,
  promptOf,
  shellOf,
  startOf,
  stopOf,
  textOf,
} from '../common/payload.js';
import type { Happening } from '../events.js';

export const RUNI_TOOL_PREFIX = 'mcp__runi__';
const FAILED = /^Exit code: [^0]/;
const TRANSCRIPT = /[/\\]rollout-[\dT-]{19}-[\w-]{36}\.jsonl$/;
const HEARING_EVENTS = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse'];

function patch(phase: Phase, payload: Payload): Happening | undefined {
  // A patch sent through the shell is the last that is heard of that shell command.
  const shell = idOf(payload.parent_tool_use_id);
  if (payload.tool_target_is_remote === true || FAILED.test(textOf(payload.tool_response))) {
    return shell ? shellOf('end', { call: shell }) : undefined;
  }
  const edit = editOf(phase, {
    tool: 'apply_patch',
    targets: patchTargets(objectOf(payload.tool_input).command),
    cwd: payload.cwd,
    call: payload.tool_use_id,
  });
  return edit && { ...edit, endsShell: shell };
}

function toolCall(phase: Phase, payload: Payload): Happening | undefined {
  const { cwd, tool_use_id: call, tool_input: input } = payload;
  const tool = textOf(payload.tool_name);
  if (tool === 'apply_patch') return patch(phase, payload);
  if (tool === 'Bash') return shellOf(phase, { call, input, cwd });
  const isRuniCall = phase === 'start' && tool.startsWith(RUNI_TOOL_PREFIX);
  return isRuniCall ? { type: 'activity', call: idOf(call) } : undefined;
}

function happeningOf(name: string, payload: Payload): Happening | undefined {
  switch (name) {
    case 'SessionStart':
      return startOf(payload.source);
    case 'UserPromptSubmit':
      return promptOf(payload.prompt, payload.agent_id);
    case 'PreToolUse':
      return toolCall('start', payload);
    case 'PostToolUse':
      return toolCall('end', payload);
    case 'Stop':
      return stopOf(payload);
    case 'SubagentStop':
    case 'Interrupt':
      return { type: 'stop' };
    case 'SessionEnd':
      return { type: 'end', cleared: false };
    default:
      return undefined;
  }
}

export const codex: Adapter = {
  name: 'codex',
  wrote: (payload: Payload): boolean => TRANSCRIPT.test(textOf(payload.transcript_path)),
  read: envelopeReader({ agent: 'codex', happeningOf, hearing: HEARING_EVENTS }),
};

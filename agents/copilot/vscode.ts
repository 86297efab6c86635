/** Copilot in VS Code runs both Copilot CLI's hooks and Claude Code's, and ignores matchers. */
import type { Hook } from '../adapter.js';
import { envelopeReader } from '../common/envelope.js';
import { patchTargets } from '../common/patch.js';
import {
  editOf,
  listOf,
  objectOf,
  type Payload,
  type Phase,
  promptOf,
  readOf,
  shellOf,
  targetOf,
  textOf,
} from '../common/payload.js';
import type { Happening } from '../events.js';

const EDIT_TOOLS = [
  'create_file',
  'replace_string_in_file',
  'multi_replace_string_in_file',
  'insert_edit_into_file',
  'edit_notebook_file',
  'apply_patch',
];
const HEARING_EVENTS = ['SessionStart', 'PreToolUse', 'PostToolUse'];

function toolCall(phase: Phase, payload: Payload): Happening | undefined {
  const { cwd, tool_use_id: call } = payload;
  const tool = textOf(payload.tool_name);
  const input = objectOf(payload.tool_input);
  if (tool === 'run_in_terminal') return shellOf(phase, { call, input, cwd });
  if (tool === 'read_file') return readOf(phase, input, cwd);
  if (!EDIT_TOOLS.includes(tool)) return undefined;
  const files = [input, ...listOf(input.replacements)].flatMap(targetOf);
  return editOf(phase, { tool, targets: [...files, ...patchTargets(input.input)], cwd, call });
}

function happeningOf(name: string, payload: Payload): Happening | undefined {
  switch (name) {
    case 'SessionStart':
      return { type: 'start', source: 'new' };
    case 'UserPromptSubmit':
      return promptOf(payload.prompt);
    case 'PreToolUse':
      return toolCall('start', payload);
    case 'PostToolUse':
      return toolCall('end', payload);
    case 'PreCompact':
      return { type: 'compact' };
    case 'Stop':
      return { type: 'stop' };
    default:
      return undefined;
  }
}

export function isFromVsCode(payload: Payload): boolean {
  if (payload.hookEventName) return true;
  return textOf(payload.transcript_path).toLowerCase().includes('github.copilot-chat');
}

const read = envelopeReader({ agent: 'copilot', happeningOf, hearing: HEARING_EVENTS });

/** Versions differ in how they spell the session's id and the event's name. */
export function readVsCode(payload: Payload): Hook | undefined {
  const hook = read({ session_id: payload.sessionId, ...payload }, textOf(payload.hookEventName));
  return hook && { ...hook, event: { ...hook.event, endsSilently: true } };
}
